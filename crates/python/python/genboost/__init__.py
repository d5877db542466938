"""Generalized boosting for tables, as scikit-learn estimators.

>>> from genboost import GenBoostClassifier
>>> model = GenBoostClassifier().fit(X, y)
>>> model.predict(X_new)

`Booster` has the paper's own algorithms, and `genboost.bounds` its bounds.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._native import VERSION as __version__

if TYPE_CHECKING:
    from . import bounds
    from ._booster import Booster
    from ._classifier import GenBoostClassifier
    from ._loading import load
    from ._messages import GenBoostWarning
    from ._regressor import GenBoostRegressor
    from ._results import Certificate, Explanation, Reason, Report

__all__ = [
    "Booster",
    "Certificate",
    "Explanation",
    "GenBoostClassifier",
    "GenBoostRegressor",
    "GenBoostWarning",
    "Reason",
    "Report",
    "__version__",
    "bounds",
    "load",
]

_MODULES = {
    "Booster": "_booster",
    "Certificate": "_results",
    "Explanation": "_results",
    "GenBoostClassifier": "_classifier",
    "GenBoostRegressor": "_regressor",
    "GenBoostWarning": "_messages",
    "Reason": "_results",
    "Report": "_results",
    "load": "_loading",
}

if not TYPE_CHECKING:
    # scikit-learn takes a second to import, which the command should not wait for.
    def __getattr__(name: str) -> Any:
        if name == "bounds":
            return import_module(".bounds", __name__)
        if name in _MODULES:
            return getattr(import_module(f".{_MODULES[name]}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
