"""How an estimator is fitted, and how it finds its columns in later rows."""

import copy
import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import column_or_1d

from . import _columns, _native
from ._messages import listener, to_json, warn, warned
from ._native import Model, Table
from ._parameters import Parameters
from ._resources import threads
from ._rows import Rows, floats, take, vector

if TYPE_CHECKING:
    from typing_extensions import Self

# The rows that are kept for `feature_importances_`: as many as the library would sample.
SAMPLE_CELLS, SAMPLE_ROWS = 200_000, (200, 5_000)


@dataclass(frozen=True)
class Layout:
    """The names under which a model knows the columns of `X`, and those that came beside it."""

    features: list[str]
    has_header: bool
    target: str
    weight: str | None
    group: str | None


class Fitting(Parameters):
    n_features_in_: int
    feature_names_in_: NDArray[np.object_]
    _model: Model
    _layout: Layout
    _sample: Table

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
        groups_val: Any = None,
    ) -> "Self":
        """Trains on the rows of `X`, which is a frame, an array or a sparse matrix.

        Rows whose `y` is missing are left out. `groups` has a value for each row, or names a
        column of `X`: rows that share one stay on one side of every split. `X_val` and `y_val`
        choose when to stop, in place of a share of `X`, and are never trained on.
        """
        rows = Rows(X)
        _check_size(rows)
        y = self._target(y, rows)
        if (X_val is None) != (y_val is None):
            raise ValueError("X_val and y_val must be given together")
        layout = _layout(rows, y, sample_weight, groups)
        choices = self._choices(rows) | {
            "has_classes": is_classifier(self),
            "target": layout.target,
            "weight": layout.weight,
            "group": layout.group,
        }
        table = self._table(layout, rows, y, sample_weight, groups, is_training=True)
        validation = None
        if X_val is not None:
            given = Rows(X_val)
            targets = self._target(y_val, given)
            validation = self._table(layout, given, targets, sample_weight_val, groups_val)
        sample = self._sampled(layout, rows, y)

        tell = listener(self.verbose)
        model = _native.fit(table, validation, to_json(choices), threads(self.n_jobs), tell)
        notes = {"features": layout.features, "parameters": self._stored_parameters()}
        notes |= self._adopt_target(model, y)
        self._adopt(model.annotated(to_json(notes)), layout)
        if rows.labels is not None and all(isinstance(label, str) for label in rows.labels):
            self.feature_names_in_ = np.array(rows.labels, dtype=object)
        self._sample = sample
        return self

    @cached_property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share of the loss that shuffling adds, in a sample of the training rows.

        It is worked out when it is first read. `importance` measures it on other rows.
        """
        model = self._fitted()
        if "_sample" not in vars(self):
            raise AttributeError(
                "a model's file holds no training rows, and so no feature_importances_; "
                "call importance(X, y)"
            )
        rises = dict(warned(model.importance(copy.copy(self._sample))))
        names = self._layout.features
        shares = [rises.pop(name or f"column_{n}", 0.0) for n, name in enumerate(names, 1)]
        # What is left is that of very many sparse columns, which are shuffled as one.
        is_sparse = np.isin(names, json.loads(model.layout())["columns"]["sparse"])
        shared = sum(rises.values()) * is_sparse / max(is_sparse.sum(), 1)
        positive = np.maximum(shares, 0.0) + np.maximum(shared, 0.0)
        return positive / (positive.sum() or 1.0)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __getstate__(self) -> dict[str, Any]:
        """Pickles get passed on, so the sample of rows gives way to what it was kept for."""
        state = dict(super().__getstate__())
        if state.pop("_sample", None) is not None:
            with suppress(ValueError):
                state["feature_importances_"] = self.feature_importances_
        return state

    def _add_target(self, table: Table, name: str, y: Any) -> None:
        _columns.add(table, name, y)

    def _adopt_target(self, model: Model, y: Any) -> dict[str, Any]:
        """Learns what it must of the target, and returns what of that the model's file keeps."""
        return {}

    def _adopt(self, model: Model, layout: Layout) -> None:
        for outdated in ("feature_names_in_", "feature_importances_", "calibration_", "_sample"):
            self.__dict__.pop(outdated, None)
        self._model, self._layout, self.n_features_in_ = model, layout, len(layout.features)

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            name = type(self).__name__
            raise NotFittedError(f"This {name} instance is not fitted yet. Call 'fit' first.")
        wanted = threads(self.n_jobs)
        if self._model.threads != wanted:
            self._model = self._model.with_threads(wanted)
        return self._model

    def _target(self, y: Any, rows: Rows) -> Any:
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        if len(getattr(y, "shape", ())) == 2 or (isinstance(y, list) and np.ndim(y) == 2):
            y = column_or_1d(y, warn=True)
        return vector("y", y, rows.count)

    def _features(self, X: Any) -> Table:
        return self._table(self._layout, Rows(X))

    def _labelled(self, X: Any, y: Any, groups: Any) -> Table:
        rows = Rows(X)
        return self._table(self._layout, rows, self._target(y, rows), groups=groups)

    def _table(
        self,
        layout: Layout,
        rows: Rows,
        y: Any = None,
        weights: Any = None,
        groups: Any = None,
        is_training: bool = False,
    ) -> Table:
        if weights is not None and layout.weight is None:
            raise ValueError("the validation rows can have weights only if the training rows do")
        if groups is not None and layout.group is None:
            raise ValueError("the model was fitted without groups, so it cannot take any")
        if isinstance(groups, str):
            if groups != layout.group:
                raise ValueError(f"the model's groups are in {layout.group!r}, not in {groups!r}")
            groups = None
        names = layout.features if is_training else self._names(layout, rows)
        beside = ((layout.target, y), (layout.weight, weights), (layout.group, groups))
        replaced = [name for name, values in beside if values is not None and name in names]

        table = self._empty_table(rows.count, layout.has_header or not is_training)
        rows.add_to(table, names, replaced)
        if y is not None:
            self._add_target(table, layout.target, y)
        if weights is not None and layout.weight is not None:
            _columns.add(table, layout.weight, _weights(weights, rows.count))
        if groups is not None and layout.group is not None:
            keys = vector("groups", groups, rows.count)
            if keys.dtype == object:
                # The tuples of several keys are no column of lists to leave out.
                keys = np.array(list(map(_columns.spelled, keys)), dtype=object)
            _columns.add(table, layout.group, keys)
        return table

    def _names(self, layout: Layout, rows: Rows) -> list[str]:
        """The model's names for the columns of later `rows`."""
        if rows.labels is not None and layout.has_header:
            return rows.names()
        if rows.width != len(layout.features):
            raise ValueError(
                f"X has {rows.width} features, but {type(self).__name__} is expecting "
                f"{len(layout.features)} features as input"
            )
        is_named = rows.labels is not None and rows.labels != list(range(rows.width))
        if is_named or "feature_names_in_" in vars(self):
            warn(
                "columns were matched by position, as only one of X and the training rows has names"
            )
        return layout.features

    def _sampled(self, layout: Layout, rows: Rows, y: Any) -> Table:
        size = min(int(np.clip(SAMPLE_CELLS // rows.width, *SAMPLE_ROWS)), rows.count)
        places = np.random.default_rng(0).choice(rows.count, size, replace=False)
        return self._table(layout, rows.take(places), take(y, places), is_training=True)


def _check_size(rows: Rows) -> None:
    shape = (rows.count, rows.width)
    if rows.width == 0:
        raise ValueError(f"Found 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    if rows.count < 2:
        raise ValueError(f"Found {rows.count} sample(s) while a minimum of 2 is required.")


def _layout(rows: Rows, y: Any, weights: Any, groups: Any) -> Layout:
    features = rows.names()
    taken = set(features)

    def name_of(values: Any, usual: str) -> str:
        own = getattr(values, "name", None)
        name = own.strip() if isinstance(own, str) and own.strip() else usual
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    target = name_of(y, "label")
    weight = None if weights is None else name_of(weights, "sample_weight")
    group = groups if groups is None or isinstance(groups, str) else name_of(groups, "group")
    return Layout(features, rows.labels is not None, target, weight, group)


def _weights(weights: Any, rows: int) -> Any:
    values = floats("sample_weight", weights, rows)
    if not values.any():
        raise ValueError("every sample weight is zero")
    return values
