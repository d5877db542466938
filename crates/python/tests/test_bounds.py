import json

import numpy as np
import pytest
from scipy.stats import beta
from sklearn.linear_model import LinearRegression, LogisticRegression
from support import blobs, command
from xgboost import XGBClassifier

from genboost import bounds

MARGIN = {"loss": 0.05, "classes": 26, "margin": 0.5, "complexity": 0.001, "samples": 10**6}
BOOSTING = {
    **{"rounds": 50, "batch": 10**6, "classes": 3, "edge": 0.9, "slack": 0.01, "scale": 0.5},
    **{"decay": 0.7, "head_norm": 1, "block_norm": 1, "comparator_radius": 1},
    **{"score_complexity": 1e-4, "block_complexity": 1e-4},
}


def clopper_pearson(errors, rows, delta=0.05):
    return pytest.approx(beta.ppf(1 - delta, errors + 1, rows - errors))


@pytest.mark.parametrize(
    ("name", "inputs"),
    [
        ("hold_out", {"errors": 7, "samples": 500, "delta": 0.01}),
        ("margin", MARGIN),
        ("ensemble", MARGIN | {"families": 4}),
        ("boosting", BOOSTING),
    ],
)
def test_the_bounds_are_the_commands(name, inputs):
    arguments = ["bound", name, *(f"--{flag}={value}" for flag, value in inputs.items())]
    arguments = [argument.replace("_", "-") for argument in arguments]
    own, printed = getattr(bounds, name)(**inputs), json.loads(command(*arguments, "--json"))
    assert [each.total for each in own.bounds] == [each["total"] for each in printed["bounds"]]
    assert all(sum(each.terms.values()) == pytest.approx(each.total) for each in own.bounds)
    assert str(own) == command(*arguments).rstrip()


def test_the_linear_bound_is_the_one_that_says_something():
    assert [each.vacuous for each in bounds.margin(**MARGIN).bounds] == [False, True]
    needed = bounds.samples(gap=0.1, classes=26, margin=0.5)
    assert needed["linear"] < needed["quadratic"]


@pytest.mark.parametrize("model", [LogisticRegression(), XGBClassifier(n_estimators=5)])
def test_any_classifier_is_certified(model):
    model.fit(*blobs(30))
    X, y = blobs(2000, seed=1)
    wrong = model.predict(X) != y
    for certificate in [
        bounds.certify(model, X, y),
        bounds.certify_errors(wrong),
        bounds.certify_scores(model.predict_proba(X), y + 3, classes=model.classes_ + 3),
    ]:
        assert (certificate.errors, certificate.rows) == (wrong.sum(), 2000)
        assert certificate.error_bound == clopper_pearson(wrong.sum(), 2000)
    chosen = bounds.certify(model, X, y, candidates=10)
    assert chosen.error_bound == clopper_pearson(wrong.sum(), 2000, 0.005)
    assert np.array_equal(bounds.margins(model.predict_proba(X), y) <= 0, wrong)


def test_a_regressor_needs_a_tolerance():
    X, y = blobs()
    model = LinearRegression().fit(*blobs(seed=1))
    missed = np.sum(np.abs(model.predict(X) - y) > 0.4)
    assert bounds.certify(model, X, y, tolerance=0.4).error_bound == clopper_pearson(missed, 200)
    with pytest.raises(ValueError, match="give tolerance"):
        bounds.certify(model, X, y)


def test_the_bound_for_groups_covers_where_that_for_rows_does_not():
    rng, groups = np.random.default_rng(0), np.arange(1000) // 25
    covered = np.zeros(2)
    for _ in range(200):
        wrong = (rng.random(40) < 0.2)[groups]
        covered += [
            bounds.certify_errors(wrong, groups=own).error_bound >= 0.2 for own in (groups, None)
        ]
    assert covered[0] >= 190 and covered[1] < 160


def test_bad_input():
    for call, message in [
        (lambda: bounds.hold_out(errors=5, samples=2), "errors"),
        (lambda: bounds.hold_out(errors=-1, samples=2), "errors must be"),
        (lambda: bounds.margin(**MARGIN, delta=2), "delta"),
        (lambda: bounds.boosting(**BOOSTING | {"rounds": 10**9}), "at most"),
        (lambda: bounds.certify_errors([]), "rows"),
        (lambda: bounds.certify_errors([0.5]), "True or False"),
        (lambda: bounds.certify_scores([0.2, 0.9], [0, 1]), "a column for each class"),
        (lambda: bounds.certify_scores([[0, 1]], ["cat"]), "not among"),
        (lambda: bounds.certify_scores([[0, np.nan]], [1]), "finite"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
