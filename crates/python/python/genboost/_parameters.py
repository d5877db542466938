"""The estimators' parameters, and what the library makes of them."""

import json
import numbers
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sklearn.base import BaseEstimator

from ._messages import count, to_json
from ._native import Table
from ._resources import Seed, seed
from ._rows import Rows, Selection

DESCRIPTION = """
    Parameters
    ----------
    Each is the flag of `genboost fit` that has its name. None leaves a choice to the recipe.

    effort : "fast", "normal" or "best"
        The time that the tuned recipe spends on accuracy.
    recipe : "tuned" or "paper"
        A blend of networks and trees, or one network with the paper's settings.
    method, update : str
        How a network is boosted, such as "dense" and "gradient". Either leaves the trees out.
    width, rounds, epochs, batch_size : int
        The networks' size and training.
    validation : float
        The share of the rows that chooses the rounds, unless `fit` is given `X_val`.
    time_limit : float
        Seconds after which the fit ends with the best model so far.
    memory : int or str
        The bytes to train within, or a size such as "4GB".
    precision : "auto", "f32" or "bf16"
        The arithmetic of training.
    categorical, numeric, text, ignore : list of names, or of positions from 0
        Columns to read in that way, whatever they look like.
    time : name or position
        A column of dates or numbers. The fit then validates on later rows than it trains on.
    missing : list
        More values that stand for none, such as -999.
    day_first : bool
        Whether the text 01/02/2024 is the first of February.
    decimal : "." or ","
        The decimal mark of numbers that come as text.
    n_jobs : int
        The threads. By default, every core.
    random_state : int, RandomState or None
        The command's `--seed`. None draws one.
    verbose : bool
        Whether to print each round's scores on standard error.
"""


@dataclass(kw_only=True, eq=False, repr=False)
class Parameters(BaseEstimator):
    effort: str = "normal"
    recipe: str = "tuned"
    method: str | None = None
    update: str | None = None
    width: int | None = None
    rounds: int | None = None
    epochs: int | None = None
    batch_size: int | None = None
    validation: float | None = None
    time_limit: float | None = None
    memory: int | str | None = None
    precision: str = "auto"
    categorical: Selection = None
    numeric: Selection = None
    text: Selection = None
    ignore: Selection = None
    time: str | int | None = None
    missing: str | float | Sequence[str | float] | None = None
    day_first: bool | None = None
    decimal: str | None = None
    n_jobs: int | None = None
    random_state: Seed = 0
    verbose: int = False

    def _choices(self, rows: Rows) -> dict[str, Any]:
        sizes = {name: getattr(self, name) for name in ("width", "rounds", "epochs", "batch_size")}
        options = {
            **{name: getattr(self, name) for name in ("effort", "recipe", "method", "update")},
            **{name: count(name, size) for name, size in sizes.items() if size is not None},
            "seed": seed(self.random_state),
        }
        time = rows.find(self.time)
        if len(time) > 1:
            raise ValueError(f"time must name one column, not {time}")
        roles = ("categorical", "numeric", "text", "ignore")
        return {
            **{role: rows.find(getattr(self, role)) for role in roles},
            "options": options,
            "time": time[0] if time else None,
            "validation": self.validation,
            "time_limit": self.time_limit,
            "memory": None if self.memory is None else str(self.memory),
            "precision": self.precision,
        }

    def _stored_parameters(self) -> dict[str, Any]:
        """Those that a model's file keeps: all that JSON can hold, and that are not of the machine."""
        stored = {}
        for name, value in self.get_params().items():
            if name not in ("n_jobs", "memory", "verbose"):
                with suppress(ValueError):
                    stored[name] = json.loads(to_json(value))
        return stored

    def _empty_table(self, rows: int, has_header: bool) -> Table:
        missing: Any = () if self.missing is None else self.missing
        words = [missing] if isinstance(missing, str | numbers.Number) else missing
        return Table(rows, has_header, list(map(str, words)), self.day_first, self.decimal)
