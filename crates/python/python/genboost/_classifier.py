"""The estimator of classes."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from . import _labels
from ._columns import spelled
from ._estimator import Estimator
from ._messages import share, warn
from ._native import Model, Table
from ._parameters import DESCRIPTION
from ._results import Path
from ._rows import Rows


@dataclass(kw_only=True, eq=False, repr=False)
class GenBoostClassifier(ClassifierMixin, Estimator):
    __doc__ = f"""Predicts a class from a table, by a blend of boosted networks and trees.

    Columns may hold numbers, categories, dates or text, and have missing values. Labels come back
    in the type that they had, and `classes_` has them in order.
    {DESCRIPTION}    positive : label
        The class of interest. Of two, by default the one that says yes, or else the rarer.
    threshold : float
        `predict` answers with that class from this probability on.
    min_precision, min_recall : float
        Or the validation rows choose the threshold, to reach this.
    costs : pair of floats
        Or they choose it for the costs of a false alarm and of a miss.
    """

    positive: Any = None
    threshold: float | None = None
    min_precision: float | None = None
    min_recall: float | None = None
    costs: tuple[float, float] | None = None

    def predict_proba(self, X: Any) -> NDArray[np.float32]:
        """Each row's probability of each of `classes_`."""
        return np.take(self._answer(X)["probabilities"], self._order, axis=1)

    def predict_set(
        self, X: Any, coverage: float = 0.95, per_class: bool = False
    ) -> list[list[Any]]:
        """For each row the labels that cannot be ruled out, the likeliest first.

        On average over new rows, or over those of each class, a set holds the truth with
        probability `coverage`. The model must be calibrated.
        """
        answers = self._answer(X, coverage=share("coverage", coverage), per_class=bool(per_class))
        labels = self._plain_labels()
        return [[labels[place] for place in places] for places in answers["sets"]]

    def save(self, path: Path) -> None:
        """Writes the command's model file, which also keeps the labels' type.

        `PATH.rows` goes beside it, to detect leaks with. That is as private as the data.
        """
        super().save(path)
        _labels.warn_if_changed(self.classes_)

    def _choices(self, rows: Rows) -> dict[str, Any]:
        rules: dict[str, Any] = {
            "given": self.threshold,
            "precision": self.min_precision,
            "recall": self.min_recall,
        }
        if self.costs is not None:
            if np.shape(self.costs) != (2,):
                raise ValueError("costs must be two numbers: that of a false alarm, and of a miss")
            rules["costs"] = {"false_alarm": self.costs[0], "miss": self.costs[1]}
        rule = {name: value for name, value in rules.items() if value is not None}
        if len(rule) > 1:
            raise ValueError("give only one of threshold, min_precision, min_recall and costs")
        positive = None if self.positive is None else spelled(self.positive).strip()
        return super()._choices(rows) | {"positive": positive, "threshold": rule or None}

    def _add_target(self, table: Table, name: str, y: Any) -> None:
        classes, labels = _labels.encode(y)
        table.add_texts(name, _labels.spellings(classes), labels)

    def _adopt_target(self, model: Model, y: Any) -> dict[str, Any]:
        classes, _ = _labels.encode(y)
        places = {spelling: place for place, spelling in enumerate(_labels.spellings(classes))}
        if len(places) < len(classes):
            warn("labels that differ only in the spaces around them were taken as one class")
        kept = [places[own] for own in json.loads(model.layout())["classes"]]
        self._adopt_labels(classes[kept], np.argsort(kept))
        return {"labels": _labels.stored(self._labels), "order": self._order}

    def _restore_target(self, classes: list[str], notes: dict[str, Any]) -> None:
        labels = _labels.restored(notes["labels"]) if notes else _labels.guessed(classes)
        self._adopt_labels(labels, np.array(notes["order"]) if notes else np.argsort(labels))

    def _adopt_labels(self, labels: NDArray[Any], order: NDArray[Any]) -> None:
        """The library orders numerals by their value, but scikit-learn's metrics expect a sort."""
        self._labels, self._order = labels, order
        self.classes_ = labels[self._order]

    def _plain_labels(self) -> list[Any]:
        return list(self._labels) if self._labels.dtype.kind in "Mm" else self._labels.tolist()

    def _predictions(self, answers: dict[str, Any]) -> NDArray[Any]:
        return np.take(self._labels, answers["classes"].view(np.intp))

    def _explained(self, answers: dict[str, Any]) -> list[Any]:
        labels = self._plain_labels()
        return [labels[place] for place in answers["explained"]]
