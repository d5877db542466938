"""One column of NumPy, pandas or polars, handed to the library in its own type."""

import datetime
import sys
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import Table

NESTED = (tuple, frozenset)
LONG = 10**15


def is_instance(value: Any, library: str, name: str) -> bool:
    """Whether it is of a class of a library, which is not imported just to tell."""
    return isinstance(value, getattr(sys.modules.get(library), name, ()))


def is_series(value: Any) -> bool:
    return is_instance(value, "pandas", "Series") or is_instance(value, "polars", "Series")


def is_missing(value: Any) -> bool:
    # pandas' NA is neither equal nor unequal to itself.
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def spelled(value: Any) -> str:
    """A value as a file would have it."""
    if isinstance(value, str):
        return str.__str__(value)
    if is_missing(value):
        return ""
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        sign = "-" if value.days < 0 else ""
        return f"{sign}{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return str(value)


def factorize(values: Iterable[Any]) -> tuple[list[Any], NDArray[np.int64]]:
    """The distinct values, and each one's place among them."""
    places: dict[Any, int] = {}
    found = np.fromiter((places.setdefault(value, len(places)) for value in values), np.int64)
    return list(places), found


def add(table: Table, name: str, column: Any) -> None:
    """Adds a series or a vector. One of lists or the like is left out, with a warning."""
    if is_instance(column, "pandas", "Series"):
        _add_pandas(table, name, column)
    elif is_instance(column, "polars", "Series"):
        _add_polars(table, name, column)
    else:
        _add_numpy(table, name, column)


def floats(values: NDArray[Any]) -> NDArray[Any]:
    """In a type and a layout that the native module reads, and without a copy if they have one."""
    return np.require(values, np.float32 if values.dtype == np.float32 else np.float64, "A")


def _add_numpy(table: Table, name: str, values: NDArray[Any], missing: Any = None) -> None:
    kind = values.dtype.kind
    if kind == "c":
        raise ValueError(f"Complex data not supported, as in column {name!r}")
    if kind == "f":
        table.add_floats([name], floats(values)[:, None])
    elif kind in "iu":
        whole = np.require(values, np.uint64 if kind == "u" else np.int64, "A")
        table.add_integers(name, whole, np.zeros(len(whole), bool) if missing is None else missing)
    elif kind == "b":
        places = values.astype(np.int64) if missing is None else np.where(missing, -1, values)
        table.add_texts(name, ["false", "true"], places.astype(np.int64, copy=False))
    elif kind == "M":
        table.add_times(name, _seconds(values), None)
    elif kind == "m":
        # Nanoseconds end at 292 years.
        unit, size = ("ns", 1) if values.dtype == "m8[ns]" else ("us", 1000)
        table.add_durations(name, values.astype(f"m8[{unit}]").view(np.int64), size)
    else:
        _add_objects(table, name, values.tolist())


def _seconds(times: NDArray[Any]) -> NDArray[np.int64]:
    return times.astype("M8[s]").view(np.int64)


def _add_objects(table: Table, name: str, values: list[Any]) -> None:
    try:
        distinct, places = factorize(values)
    except TypeError:
        table.skip(name)
        return
    present = [value for value in distinct if not is_missing(value)]
    if present and all(map(_is_measured, present)):
        numbers = np.array([np.nan if is_missing(value) else float(value) for value in distinct])
        _add_numpy(table, name, numbers[places])
    else:
        _add_distinct(table, name, distinct, places)


def _is_measured(value: Any) -> bool:
    """Whether it is a number that loses nothing as a float, as a long code would."""
    if isinstance(value, float | np.floating):
        return True
    is_number = isinstance(value, int | Decimal) and not isinstance(value, bool)
    return is_number and -LONG < value < LONG


def _add_distinct(
    table: Table, name: str, distinct: list[Any], places: NDArray[Any], is_category: bool = False
) -> None:
    if any(isinstance(value, NESTED) for value in distinct):
        return table.skip(name)
    texts = [spelled(value) for value in distinct]
    table.add_texts(name, texts, places.astype(np.int64))
    # Words need no such help, and so are read just as the command reads them.
    if is_category and all(map(_is_numeral, filter(None, texts))):
        table.declare_categories()


def _is_numeral(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _add_pandas(table: Table, name: str, series: Any) -> None:
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        _add_numpy(table, name, series.to_numpy())
    elif dtype.name == "category":
        _add_distinct(table, name, list(dtype.categories), series.cat.codes.to_numpy(), True)
    elif hasattr(dtype, "subtype") and hasattr(dtype, "fill_value"):
        _add_numpy(table, name, series.sparse.to_dense().to_numpy())
    elif dtype.kind == "f":
        _add_numpy(table, name, series.to_numpy(dtype.numpy_dtype, na_value=np.nan))
    elif dtype.kind in "iub":
        values = series.to_numpy(dtype.numpy_dtype, na_value=False if dtype.kind == "b" else 0)
        _add_numpy(table, name, values, series.isna().to_numpy())
    elif getattr(dtype, "tz", None) is not None:
        clock, utc = series.dt.tz_localize(None), series.dt.tz_convert(None)
        table.add_times(name, _seconds(clock.to_numpy()), _seconds(utc.to_numpy()))
    elif dtype.type is str:
        places, distinct = series.factorize()
        table.add_texts(name, distinct.tolist(), places.astype(np.int64))
    else:
        _add_objects(table, name, series.tolist())


def _add_polars(table: Table, name: str, series: Any) -> None:
    polars, dtype = sys.modules["polars"], series.dtype
    if dtype.is_nested():
        table.skip(name)
    elif dtype.is_float() or dtype.is_decimal():
        _add_numpy(table, name, series.cast(polars.Float64).to_numpy())
    elif dtype == polars.Boolean or (dtype.is_integer() and "128" not in str(dtype)):
        values = series.fill_null(strategy="zero").to_numpy()
        _add_numpy(table, name, values, series.is_null().to_numpy())
    elif getattr(dtype, "time_zone", None):
        clock, utc = series.dt.replace_time_zone(None).to_numpy(), series.to_numpy()
        table.add_times(name, _seconds(clock), _seconds(utc))
    elif dtype in (polars.Date, polars.Datetime, polars.Duration):
        _add_numpy(table, name, series.to_numpy())
    elif dtype in (polars.String, polars.Categorical, polars.Enum):
        texts = series.cast(polars.String)
        distinct = texts.drop_nulls().unique()
        places = texts.cast(polars.Enum(distinct)).to_physical().cast(polars.Int64).fill_null(-1)
        _add_distinct(table, name, distinct.to_list(), places.to_numpy(), dtype != polars.String)
    else:
        _add_objects(table, name, series.to_list())
