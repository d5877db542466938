"""Writes reference.json: what scikit-learn and MAPIE make of some made-up scores.

To make it again, run it in a Python that has scikit-learn 1.9 and MAPIE 1.6.
"""

import json
from pathlib import Path

import numpy as np
from mapie.classification import SplitConformalClassifier
from mapie.conformity_scores import ResidualNormalisedScore
from mapie.regression import SplitConformalRegressor
from mapie.risk_control import BinaryClassificationController
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

COVERAGES = [0.5, 0.8, 0.9, 0.953]
rng = np.random.default_rng(0)


class Probabilities(ClassifierMixin, BaseEstimator):
    """A classifier whose rows are their own probabilities."""

    def fit(self, rows, labels=None):
        self.classes_ = np.arange(rows.shape[1])
        self.n_features_in_ = rows.shape[1]
        return self

    def predict_proba(self, rows):
        return np.asarray(rows)

    def predict(self, rows):
        return self.predict_proba(rows).argmax(axis=1)


class Column(RegressorMixin, BaseEstimator):
    """A regressor that answers with one of its columns."""

    def __init__(self, column):
        self.column = column

    def fit(self, rows, numbers=None):
        self.n_features_in_ = rows.shape[1]
        return self

    def predict(self, rows):
        return np.asarray(rows)[:, self.column]


def classes(rows, priors, parts):
    """Probabilities in so many parts, which single precision holds exactly, and their labels."""
    truths = rng.dirichlet(priors, rows)
    counts = np.array([rng.multinomial(parts - len(priors), row) + 1 for row in truths])
    return counts, np.array([rng.choice(len(priors), p=row) for row in truths])


def figures(priors, positive):
    counts, labels = classes(150, priors, 32)
    scores, hot = counts / 32, np.eye(len(priors))[labels]
    ranked = (hot, scores) if positive is None else (hot[:, positive], scores[:, positive])
    shares = np.tile(hot.mean(axis=0), (len(labels), 1))
    return {
        "counts": counts.tolist(),
        "labels": labels.tolist(),
        "positive": positive,
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, scores.argmax(axis=1)),
        "roc_auc": metrics.roc_auc_score(*ranked),
        "average_precision": metrics.average_precision_score(*ranked),
        "brier_score": metrics.brier_score_loss(labels, scores),
        "log_loss": metrics.log_loss(labels, scores),
        "baseline_brier_score": metrics.brier_score_loss(labels, shares),
        "baseline_log_loss": metrics.log_loss(labels, shares),
        "baseline_average_precision": metrics.average_precision_score(
            ranked[0], np.zeros_like(ranked[1])
        ),
    }


def sets():
    counts, labels = classes(260, [0.5, 0.7, 0.3], 1024)
    (old, new), known = np.split(counts / 1024, [200]), labels[:200]

    def fitted(rows):
        model = SplitConformalClassifier(Probabilities().fit(old), COVERAGES, "lac")
        return model.conformalize(old[rows], known[rows]).predict_set(new)[1]

    by_class = np.stack([fitted(known == label)[:, label] for label in range(3)], axis=1)
    return {
        "counts": counts.tolist(),
        "labels": known.tolist(),
        "sets": fitted(known >= 0).astype(int).tolist(),
        "by_class": by_class.astype(int).tolist(),
    }


def intervals():
    rows = np.column_stack([rng.normal(size=130), rng.uniform(0.2, 3, 130)]).round(3)
    truths = (rows[:, 0] + rows[:, 1] * rng.standard_t(4, 130)).round(3)[:120]
    score = ResidualNormalisedScore(Column(1).fit(rows), prefit=True)
    model = SplitConformalRegressor(Column(0).fit(rows), COVERAGES, score)
    ends = model.conformalize(rows[:120], truths).predict_interval(rows[120:])[1]
    return {"rows": rows.tolist(), "truths": truths.tolist(), "ends": ends.tolist()}


def abstention():
    """The precision of "this answer is right" is the accuracy among the answered rows."""
    doubts = rng.beta(0.5, 3, 1200).round(5)
    are_wrong = rng.random(1200) < doubts
    answered = {}
    for most in [0.04, 0.07, 0.1]:
        control = BinaryClassificationController(
            lambda rows: np.column_stack([rows[:, 0], 1 - rows[:, 0]]), "precision", 1 - most, 0.95
        )
        control.calibrate(doubts[:, None], (~are_wrong).astype(int))
        answered[most] = control.predict(doubts[:, None]).mean()
    return {
        "doubts": doubts.tolist(),
        "wrong": are_wrong.astype(int).tolist(),
        "answered": list(answered.items()),
    }


reference = {
    "coverages": COVERAGES,
    "figures": [
        figures([2, 0.5], 1),
        figures([1, 1], 0),
        figures([1, 0.5, 0.7, 0.3], None),
        figures([1, 0.5, 0.7], 2),
    ],
    "sets": sets(),
    "intervals": intervals(),
    "abstention": abstention(),
}
Path(__file__).with_suffix(".json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")
