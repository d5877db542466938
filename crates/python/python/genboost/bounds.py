"""Both papers' bounds from numbers, and certificates for any model.

>>> print(genboost.bounds.certify(forest, X_test, y_test))

The rows of a certificate must be drawn independently from the source of new rows, and have had no
part in training or choosing the model. Nothing here can check that.
"""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _labels, _native
from ._columns import factorize, is_missing
from ._messages import count, to_json
from ._results import Certificate, certificate
from ._rows import vector

__all__ = [
    "Bound",
    "Bounds",
    "Certificate",
    "boosting",
    "certify",
    "certify_errors",
    "certify_scores",
    "ensemble",
    "hold_out",
    "margin",
    "margins",
    "samples",
]


@dataclass(frozen=True)
class Bound:
    """One bound, which is the sum of its terms."""

    name: str
    total: float
    terms: dict[str, float]
    vacuous: bool
    """Whether as much is known without any data."""
    derived_here: bool
    """Whether this form was derived for genboost, and so is not peer reviewed."""


@dataclass(frozen=True)
class Bounds:
    """The forms of a bound, each of which is false with probability at most `delta`."""

    bounds: list[Bound]
    unproven: list[dict[str, Any]]
    """Formulas as a paper prints them, where its proof gives another. They guarantee nothing."""
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


def hold_out(*, errors: int, samples: int, delta: float = 0.05) -> Bounds:
    """Clopper and Pearson's bound, from the errors among held-out rows."""
    return _bounds("hold_out", **locals())


def margin(
    *,
    loss: float,
    classes: int,
    margin: float,
    complexity: float,
    samples: int,
    delta: float = 0.05,
) -> Bounds:
    """Theorems 2 and 1 of Kuznetsov, Mohri and Syed, in that order.

    `loss` is the share of the sample whose margin is at most `margin`, which was fixed beforehand.
    `complexity` is the class's expected Rademacher complexity.
    """
    return _bounds("margin", **locals())


def ensemble(
    *,
    loss: float,
    classes: int,
    margin: float,
    complexity: float,
    families: int,
    samples: int,
    delta: float = 0.05,
) -> Bounds:
    """Their Theorem 3, for an ensemble from so many `families`, whether it used them or not.

    `complexity` is the weighted mean over its members.
    """
    return _bounds("ensemble", **locals())


def samples(
    *, gap: float, classes: int, margin: float, complexity_scale: float = 1.0, delta: float = 0.05
) -> dict[str, float]:
    """The samples with which Theorems 2 and 1 add at most `gap`: "linear" and "quadratic".

    The Rademacher complexity is taken as `complexity_scale` over the root of the samples.
    """
    return dict(_ask("samples", **locals())[0])


def boosting(
    *,
    rounds: int,
    batch: int,
    classes: int,
    edge: float,
    slack: float,
    scale: float,
    decay: float,
    head_norm: float,
    block_norm: float,
    comparator_radius: float,
    score_complexity: float,
    block_complexity: float | None = None,
    initial_norm: float = 0.0,
    delta: float = 0.05,
) -> Bounds:
    """Theorem 4.1 of *Generalized Boosting*: the excess cross-entropy after so many `rounds`.

    Each round has a `batch` of rows of its own, and takes the step `scale * t ** -decay`. `edge`
    and `slack` are β and ε of the weak learning condition, and the norms are σ and B. The models
    compared with lie within `comparator_radius`. `score_complexity` is the Rademacher complexity of
    a head on a block. That of the blocks alone adds the forms that go through the paper's lemmas.
    """
    return _bounds("boosting", **locals())


def certify(
    model: Any,
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    tolerance: float | None = None,
    delta: float = 0.05,
    candidates: int = 1,
) -> Certificate:
    """Bounds the share of new rows that any `model` with a `predict` method gets wrong.

    A number is wrong if it is missed by more than `tolerance`. See `certify_errors` for the rest.
    """
    predicted, truths = (np.asarray(each) for each in (model.predict(X), y))
    predicted = vector("the prediction", predicted.reshape(-1), len(truths))
    truths = vector("y", truths.reshape(-1), len(predicted))
    if tolerance is not None:
        if not tolerance >= 0 or not np.isfinite(truths.astype(np.float64)).all():
            raise ValueError("tolerance must be at least 0, and every y a finite number")
        wrong = ~(np.abs(predicted.astype(np.float64) - truths.astype(np.float64)) <= tolerance)
    elif predicted.dtype.kind == "f" and (predicted % 1 != 0).any():
        raise ValueError(
            "the model predicts numbers: give tolerance, the largest miss that is not wrong, "
            "or give scores to certify_scores"
        )
    else:
        classes = _labels.encode(truths)[0]
        labels = _labels.places(truths, classes)
        known = {label: place for place, label in enumerate(classes)}
        answers = np.array([known.get(label, -1) for label in predicted])
        if len(labels) and isinstance(predicted[0], str) != isinstance(classes[0], str):
            raise ValueError(f"the model answers {predicted[0]!r}, and y has {classes[0]!r}")
        wrong = answers != labels
    return certify_errors(wrong, groups=groups, delta=delta, candidates=candidates)


def certify_errors(
    wrong: Any, *, groups: Any = None, delta: float = 0.05, candidates: int = 1
) -> Certificate:
    """The same, from whether each row was answered `wrong`.

    With `groups` it is those that must be independent, and each counts once. If these rows picked
    the model from several, give their number as `candidates`.
    """
    if np.ma.is_masked(wrong):
        raise ValueError("wrong has masked rows, which are no evidence either way")
    wrong = np.asarray(wrong)
    if wrong.ndim != 1 or wrong.dtype.kind not in "biuf" or not np.isin(wrong, (0, 1)).all():
        raise ValueError("wrong must be True or False for each row")
    counts = [(int(wrong.sum()), len(wrong))]
    if groups is not None:
        values = vector("groups", groups, len(wrong))
        _, places = factorize(None if is_missing(group) else group for group in values)
        errors = np.bincount(places, wrong.astype(np.float64)).astype(int)
        counts = list(zip(errors.tolist(), np.bincount(places).tolist(), strict=True))
    among = count("candidates", candidates)
    return certificate(*_native.certify_errors(counts, groups is not None, delta, among))


def certify_scores(
    scores: Any, y: Any, *, classes: Any = None, delta: float = 0.05, candidates: int = 1
) -> Certificate:
    """The same for answering with the highest of `scores`, rows by classes. A tie is an error.

    `classes` are the columns' labels, such as a model's `classes_`. By default they are 0, 1 and
    so on.
    """
    among = count("candidates", candidates)
    return certificate(*_native.certify_scores(*_scored(scores, y, classes), delta, among))


def margins(scores: Any, y: Any, *, classes: Any = None) -> NDArray[np.float64]:
    """Each row's score for its own class, less its highest for another."""
    return _native.margins(*_scored(scores, y, classes))


def _scored(scores: Any, y: Any, classes: Any) -> tuple[NDArray[np.float64], NDArray[np.uintp]]:
    matrix = np.require(scores, np.float64, "A")
    if matrix.ndim != 2:
        raise ValueError(
            "scores need a column for each class: of two, [1 - p, p] for a probability, "
            "or [-s, s] for a score that decides at 0"
        )
    known = np.arange(matrix.shape[1]) if classes is None else np.asarray(classes)
    if known.shape != matrix.shape[1:]:
        raise ValueError(f"classes must name the {matrix.shape[1]} columns of the scores")
    return matrix, _labels.places(vector("y", y, len(matrix)), known)


def _ask(question: str, delta: float, **inputs: Any) -> tuple[dict[str, Any], str]:
    for name in inputs.keys() & {"errors", "samples", "classes", "families", "rounds", "batch"}:
        inputs[name] = count(name, inputs[name], least=0)
    figures, text = _native.bound(to_json({question: inputs}), delta)
    return json.loads(figures), text.rstrip()


def _bounds(question: str, **inputs: Any) -> Bounds:
    figures, text = _ask(question, **inputs)
    bounds = [
        Bound(
            own["name"],
            own["total"],
            {term["name"]: term["value"] for term in own["terms"]},
            own["vacuous"],
            own["derived_here"],
        )
        for own in figures["bounds"]
    ]
    return Bounds(bounds, figures["unproven"], text)
