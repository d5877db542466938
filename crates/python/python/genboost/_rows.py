"""A frame, an array or a sparse matrix, as the columns of a table."""

import numbers
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from . import _columns
from ._columns import is_instance, is_series
from ._native import MAX_COLUMNS, Table

Selection = str | int | Sequence[str | int] | None


class Rows:
    """The `X` of a call. A frame has `labels` for its columns, and anything else has none."""

    def __init__(self, X: Any) -> None:
        self.labels: list[Any] | None = None
        if isinstance(X, np.ndarray):
            X = _unmasked(X)
        elif is_instance(X, "pandas", "DataFrame") or is_instance(X, "polars", "DataFrame"):
            self.labels = list(X.columns)
        elif is_instance(X, "polars", "LazyFrame"):
            raise ValueError("X is a LazyFrame: give X.collect()")
        elif is_instance(X, "pyarrow", "Table"):
            raise ValueError("X is an Arrow table: give X.to_pandas(), or polars.from_arrow(X)")
        elif not sparse.issparse(X):
            X = _array(X)
        if len(X.shape) != 2:
            raise ValueError(
                f"Expected 2D array, got {len(X.shape)}D array instead. Reshape your data with "
                "reshape(-1, 1) if it is one column, or with reshape(1, -1) if it is one row."
            )
        self.X = X
        self.count, self.width = X.shape
        if self.width > MAX_COLUMNS:
            raise ValueError(f"the table has more than the limit of {MAX_COLUMNS} columns")

    def names(self) -> list[str]:
        """Those that the command would find in a file of these rows."""
        if self.labels is None:
            return [f"column_{place + 1}" for place in range(self.width)]
        return [str(label).strip() for label in self.labels]

    def find(self, columns: Selection) -> list[str]:
        """The names of some columns, which are given by name or by position from 0."""
        if columns is None:
            return []
        names = self.names()

        def name(column: Any) -> str:
            if isinstance(column, str):
                return column
            is_position = isinstance(column, numbers.Integral) and not isinstance(column, bool)
            if not is_position or not -self.width <= column < self.width:
                raise ValueError(f"{column!r} is no name or position among {self.width} columns")
            return names[column]

        return [name(column) for column in np.atleast_1d(np.asarray(columns, dtype=object))]

    def take(self, places: Any) -> "Rows":
        return Rows(take(self.X.tocsr() if sparse.issparse(self.X) else self.X, places))

    def add_to(self, table: Table, names: list[str], without: Collection[str] = ()) -> None:
        """Adds the columns under these `names`. Of a frame's, some may be left `without`."""
        X = self.X
        if isinstance(X, np.ndarray) and X.dtype.kind == "f" and not without:
            table.add_floats(names, _columns.floats(X))
        elif sparse.issparse(X):
            if X.dtype.kind == "c":
                raise ValueError("Complex data not supported")
            X = sparse.csc_array(X, dtype=np.float64, copy=True)
            X.check_format()
            X.sum_duplicates()
            X.eliminate_zeros()
            table.add_sparse(names, np.diff(X.indptr).tolist(), X.indices.astype(np.int64), X.data)
        else:
            if self.labels is None:
                columns = X.T
            elif is_instance(X, "polars", "DataFrame"):
                columns = X.get_columns()
            else:
                columns = (series for _, series in X.items())
            for name, column in zip(names, columns, strict=True):
                if name not in without:
                    _columns.add(table, name, column)


def vector(name: str, values: Any, rows: int) -> Any:
    """A series or an array with a value for each of so many `rows`."""
    if not is_series(values):
        values = _unmasked(values) if isinstance(values, np.ndarray) else _array(values)
    if values.shape != (rows,):
        raise ValueError(f"{name} needs one value for each of {rows} rows, not {values.shape}")
    return values


def floats(name: str, values: Any, rows: int) -> Any:
    """The same as floats, of which one may stand for all."""
    try:
        array = np.asarray(_unmasked(values) if np.ma.is_masked(values) else values, np.float64)
    except TypeError as error:
        raise ValueError(f"{name} must be numbers: {error}") from None
    return vector(name, np.full(rows, array) if array.ndim == 0 else array, rows)


def take(values: Any, places: Any) -> Any:
    return values.iloc[places] if hasattr(values, "iloc") else values[places]


def _array(values: Any) -> Any:
    array = np.asarray(values)
    # NumPy would spell out the numbers and the gaps in a list that also has text.
    return np.asarray(values, dtype=object) if array.dtype.kind in "US" else array


def _unmasked(array: Any) -> Any:
    if type(array) is np.ndarray or not np.ma.is_masked(array):
        return np.asarray(array)
    return np.where(array.mask, np.nan if array.dtype.kind == "f" else None, array.data)
