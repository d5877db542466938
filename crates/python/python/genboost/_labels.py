"""Labels in the type that the user has them in. The library knows only their spelling."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets

from ._columns import factorize, is_instance, is_missing, spelled
from ._messages import warn

PLAIN = (str, int, float, bool)


def encode(y: Any) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """The classes in order, and each row's place among them, which is -1 if it has no label."""
    if is_instance(y, "pandas", "Series"):
        present, values = y.notna().to_numpy(), y.dropna().to_numpy()
    elif is_instance(y, "polars", "Series"):
        present, values = y.is_not_null().to_numpy(), y.drop_nulls().to_numpy()
    else:
        present, values = np.ones(len(y), bool), y
    if values.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    try:
        if values.dtype == object:
            found, places = factorize(values)
            distinct = np.fromiter(found, object, len(found))
        else:
            distinct, places = np.unique(values, return_inverse=True)
        kept = np.flatnonzero([not is_missing(label) for label in distinct])
        kept = kept[np.argsort(distinct[kept])]
    except TypeError as error:
        raise ValueError(f"the labels must be of one type, which has an order: {error}") from None
    classes = distinct[kept]
    if len(classes) and all(isinstance(label, float | np.floating) for label in classes):
        check_classification_targets(classes.astype(np.float64).repeat(2))
    ranks = np.full(len(distinct), -1)
    ranks[kept] = np.arange(len(kept))
    labels = np.full(len(y), -1, np.int64)
    labels[present] = ranks[places]
    return classes, labels


def spellings(classes: NDArray[Any]) -> list[str]:
    return [spelled(label).strip() for label in classes]


def stored(classes: NDArray[Any]) -> dict[str, Any]:
    """As JSON. A label of any other type than NumPy's and Python's plain ones becomes its text."""
    if classes.dtype.kind in "Mm":
        return {"type": classes.dtype.str, "values": classes.astype(np.int64).tolist()}
    values = [value.item() if isinstance(value, np.generic) else value for value in classes]
    values = [value if type(value) in PLAIN else spelled(value) for value in values]
    return {"type": classes.dtype.str if classes.dtype.kind in "biufSU" else "O", "values": values}


def restored(stored: dict[str, Any]) -> NDArray[Any]:
    return np.array(stored["values"], dtype=stored["type"])


def warn_if_changed(classes: NDArray[Any]) -> None:
    if list(restored(stored(classes))) != list(classes):
        kind = type(classes[0]).__name__
        warn(f"the file cannot hold labels of the type {kind}, so they will be loaded as text")


def guessed(spellings: list[str]) -> NDArray[Any]:
    """The labels of a model that the command fitted, in the plainest type that spells them so."""
    if sorted(map(str.lower, spellings)) == ["false", "true"]:
        return np.array([spelling.lower() == "true" for spelling in spellings])
    for kind in (int, float):
        with suppress(ValueError):
            values = list(map(kind, spellings))
            if list(map(str, values)) == spellings:
                return np.array(values)
    return np.array(spellings, dtype=object)


def places(y: Any, classes: NDArray[Any]) -> NDArray[np.uintp]:
    """Each label's place among the `classes`, where every row must have one."""
    own, labels = encode(y)
    if (labels < 0).any():
        raise ValueError(f"row {np.argmax(labels < 0) + 1} has no label")
    known = {label: place for place, label in enumerate(classes)}
    unknown = [spelled(label) for label in own if label not in known]
    if unknown:
        raise ValueError(f"the labels {unknown[:20]} are not among {spellings(classes)[:20]}")
    return np.array([known[label] for label in own], np.uintp)[labels]
