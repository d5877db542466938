"""What a model says of some rows, beyond its predictions."""

import html
import json
import os
from dataclasses import dataclass, field
from typing import Any

from . import _native

Path = str | os.PathLike[str]


@dataclass(frozen=True)
class Certificate:
    """A bound on the share of new rows that a model gets wrong. Printing it gives the statement."""

    error_bound: float
    """The bound, which is false with probability at most `delta`. At 1 it says nothing."""
    delta: float
    errors: int
    rows: int
    statement: str = field(repr=False)
    """What is guaranteed, and on what conditions."""
    details: dict[str, Any] = field(repr=False)
    """Every bound with its terms, and why the others do not apply."""

    def __str__(self) -> str:
        return self.statement


def certificate(figures: str, statement: str) -> Certificate:
    details = json.loads(figures)
    least = min([1.0, *(claim["value"] for claim in details["claims"])])
    return Certificate(
        least, details["delta"], details["errors"], details["rows"], statement, details
    )


@dataclass(frozen=True)
class Reason:
    """What one column adds to a row's score: its Shapley value."""

    column: str
    value: str | None
    """The row's cell, as text."""
    contribution: float


@dataclass(frozen=True)
class Explanation:
    """Why a row has its score: `base`, the contributions and `others` add up to it."""

    label: Any
    """The class that the score is for: that of interest, or else the predicted one."""
    score: float
    """The log-odds of that class, or the predicted number."""
    base: float
    """The mean score of the model's background rows."""
    reasons: list[Reason]
    """The strongest first."""
    others: float


@dataclass(frozen=True, repr=False)
class Report:
    """All that some labelled rows say of a model. A notebook shows its page."""

    figures: dict[str, Any]
    """As from `evaluate`, with the columns' `importance` and `effects`, and the worst `slices`."""
    html: str
    """One page, which has no script and loads nothing."""

    def save(self, path: Path) -> None:
        """Writes the page."""
        _native.write_whole(path, self.html.encode())

    def __repr__(self) -> str:
        return "<genboost report: show it in a notebook, or save() it as a page>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        return (
            f'<iframe sandbox title="genboost report" srcdoc="{html.escape(self.html)}" '
            'style="width: 100%; height: 50em; border: 0; resize: vertical"></iframe>'
        )
