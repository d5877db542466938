"""What is asked of a fitted model, whether it predicts classes or numbers."""

import json
import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin, is_classifier

from . import _native
from ._fitting import Fitting, Layout
from ._messages import count, share, warned
from ._results import Certificate, Explanation, Path, Reason, Report, certificate

if TYPE_CHECKING:
    from typing_extensions import Self


class Estimator(TransformerMixin, Fitting):
    calibration_: dict[str, Any]

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's label or number. A frame's columns match by name."""
        return self._predictions(self._answer(X))

    def predict_or_abstain(
        self, X: Any, max_error: float, delta: float = 0.05
    ) -> np.ma.MaskedArray:
        """The predictions, with those masked that the model is not sure enough of.

        With probability `1 - delta`, at most a share `max_error` of the others are wrong. A label
        is the likeliest, whatever the threshold. The model must be calibrated.
        """
        answers = self._answer(X, max_error=share("max_error", max_error), delta=delta)
        return np.ma.MaskedArray(self._predictions(answers), mask=~answers["answered"])

    def explain(self, X: Any, reasons: int = 3) -> list[Explanation]:
        """For each row, so many columns that move its score most."""
        answers = self._answer(X, reasons=count("reasons", reasons))
        found = zip(self._explained(answers), json.loads(answers["explanations"]), strict=True)
        return [
            Explanation(label, **own | {"reasons": [Reason(**each) for each in own["reasons"]]})
            for label, own in found
        ]

    def transform(self, X: Any, round: int | None = None) -> NDArray[np.float32]:
        """The features φ(x) of the blend's leading network, after the round that it predicts with.

        A blend that kept only trees gives its scores, and warns.
        """
        wanted = None if round is None else count("round", round)
        return warned(self._fitted().embed(self._features(X), wanted))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the columns of `transform`."""
        width = self._fitted().embedded_width()
        return np.array([f"phi_{number + 1}" for number in range(width)], dtype=object)

    def calibrate(
        self,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        tolerance: float | None = None,
        delta: float = 0.05,
        assume_independent: bool = False,
    ) -> "Self":
        """Readies the model for sets, intervals and abstention, on rows that the fit never saw.

        A number is wrong if it is missed by more than `tolerance`. What a few levels would cost is
        then in `calibration_`.
        """
        model, table = self._fitted(), self._labelled(X, y, groups)
        self._model, found = warned(model.calibrated(table, delta, tolerance, assume_independent))
        self.calibration_ = json.loads(found)
        return self

    def certify(
        self,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        tolerance: float | None = None,
        delta: float = 0.05,
        assume_independent: bool = False,
    ) -> Certificate:
        """Bounds the share of new rows that the model gets wrong, with rows that it never saw.

        A number is wrong if it is missed by more than `tolerance`. Rows that seem to include
        training rows or groups are refused, unless you `assume_independent`.
        """
        model, table = self._fitted(), self._labelled(X, y, groups)
        if tolerance is None and not hasattr(self, "classes_"):
            raise ValueError(
                "the model predicts a number: give tolerance, the largest miss that is not wrong"
            )
        return certificate(*warned(model.certify(table, delta, tolerance, assume_independent)))

    def evaluate(self, X: Any, y: Any, *, groups: Any = None) -> dict[str, Any]:
        """The figures of `genboost evaluate --json`, with their intervals and baselines."""
        return dict(json.loads(warned(self._fitted().evaluate(self._labelled(X, y, groups)))))

    def report(self, X: Any, y: Any, *, groups: Any = None) -> Report:
        """Those figures with plots, the columns' effects, and the slices with the most errors."""
        model, table = self._fitted(), self._labelled(X, y, groups)
        figures, page = warned(model.report(table, type(self).__name__))
        return Report(json.loads(figures), page)

    def importance(self, X: Any, y: Any) -> dict[str, float]:
        """How much the log loss or the RMSE rises when each column is shuffled, the most first."""
        return dict(warned(self._fitted().importance(self._labelled(X, y, None))))

    def summary(self) -> dict[str, Any]:
        """What `genboost inspect --json` prints: the columns, the blend and each round's scores."""
        return dict(json.loads(self._fitted().summary()))

    def save(self, path: Path) -> None:
        """Writes the command's model file.

        `PATH.rows` goes beside it, to detect leaks with. That is as private as the data.
        """
        self._fitted().save(os.fspath(path))

    @classmethod
    def load(cls, path: Path) -> "Self":
        """Reads a model of this kind, from `save` or from the command."""
        return cls._of(_native.Model.load(os.path.abspath(path)))

    def to_onnx(self, path: Path | None = None) -> bytes:
        """The model as an ONNX graph, which is also written to any `path`."""
        graph = self._fitted().to_onnx()
        if path is not None:
            _native.write_whole(path, graph)
        return graph

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.sparse = inputs.allow_nan = inputs.string = inputs.categorical = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    @classmethod
    def _of(cls, model: _native.Model) -> "Self":
        found = json.loads(model.layout())
        columns, notes = found["columns"], json.loads(found["annotation"] or "{}")
        if columns is None:
            raise ValueError("the model reads images, which only the command gives it")
        if bool(found["classes"]) != is_classifier(cls()):
            kind = "classes" if found["classes"] else "a number"
            raise ValueError(f"the model predicts {kind}, so it is no {cls.__name__}")
        options = json.loads(model.summary())["options"]
        options["random_state"] = options.pop("seed")
        estimator = cls(**notes.get("parameters", {}) | options)
        beside = columns["target"], columns["weight"]
        features = notes.get("features") or [n for n in columns["names"] if n not in beside]
        estimator._adopt(model, Layout(features, columns["has_header"], *beside, columns["group"]))
        if columns["has_header"]:
            estimator.feature_names_in_ = np.array(features, dtype=object)
        estimator._restore_target(found["classes"], notes)
        return estimator

    def _restore_target(self, classes: list[str], notes: dict[str, Any]) -> None:
        """The counterpart of `_adopt_target`, for a model from a file."""

    def _answer(self, X: Any, **questions: Any) -> dict[str, Any]:
        return warned(self._fitted().answer(self._features(X), **questions))

    def _predictions(self, answers: dict[str, Any]) -> NDArray[Any]:
        return np.ravel(answers["numbers"])

    def _explained(self, answers: dict[str, Any]) -> list[Any]:
        """The label that each row's explanation is for."""
        return list(answers["explained"])
