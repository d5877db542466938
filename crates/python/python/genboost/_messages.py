"""What passes to and from the native module besides the rows."""

import json
import numbers
import sys
import warnings
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

T = TypeVar("T")


class GenBoostWarning(UserWarning):
    """Something about the rows or the model that may be a mistake."""


def warn(message: str) -> None:
    """Warns at the line of the user's own that led here."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").split(".")[0] in ("genboost", "sklearn"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, GenBoostWarning, stacklevel=level)


def warned(outcome: tuple[T, list[str]]) -> T:
    """A native call's result, after its warnings."""
    for message in outcome[1]:
        warn(message)
    return outcome[0]


def listener(verbose: int) -> Callable[[bool, str], None]:
    """Takes the messages of a fit."""

    def tell(is_warning: bool, message: str) -> None:
        if is_warning:
            warn(message)
        elif verbose:
            print(message, file=sys.stderr, flush=True)

    return tell


def to_json(value: Any) -> str:
    """As JSON, with the NumPy values that a parameter search hands out."""

    def plain(other: Any) -> Any:
        if hasattr(other, "tolist"):
            return other.tolist()
        raise ValueError(f"{other!r} cannot be the value of a parameter")

    return json.dumps(value, default=plain, allow_nan=False)


def count(name: str, value: Any, least: int = 1) -> int:
    """A parameter that must be a whole number."""
    if not isinstance(value, numbers.Integral) or not least <= int(value) < 2**64:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def share(name: str, value: Any) -> float:
    """An argument that must lie between 0 and 1."""
    if not isinstance(value, numbers.Real) or not 0 < float(value) < 1:
        raise ValueError(f"{name} must be above 0 and below 1, not {value!r}")
    return float(value)
