import json
import pickle

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from support import blobs

from genboost import Booster, _native

SMALL = {"rounds": 3, "width": 16, "epochs": 10}


def test_it_has_the_librarys_settings_and_defaults():
    library, own = json.loads(_native.default_settings()), Booster().get_params()
    assert own["random_state"] == library.pop("seed")
    assert library.keys() <= own.keys()
    assert all(own[name] in (None, value) for name, value in library.items())


@pytest.mark.parametrize("update", ["exact", "gradient"])
@pytest.mark.parametrize("method", ["additive", "std", "dense", "cmplx", "hybrid"])
def test_each_rounds_scores_are_those_of_its_predictions(method, update):
    (X, y), (X_val, y_val) = blobs(), blobs(seed=1)
    names = np.array(["c", "a", "b"])
    booster = Booster(**SMALL, method=method, update=update)
    booster.fit(X, names[y], X_val=X_val, y_val=names[y_val])
    assert [report["round"] for report in booster.history_] == [1, 2, 3]
    for number, report in enumerate(booster.history_, 1):
        loss = log_loss(names[y_val], booster.predict_proba(X_val, number))
        accuracy = np.mean(booster.predict(X, number) == names[y])
        assert report["validation"]["loss"] == pytest.approx(loss, abs=1e-4)
        assert report["train"]["accuracy"] == pytest.approx(accuracy)
    best = booster.history_[booster.best_round_ - 1]["validation"]["accuracy"]
    assert booster.score(X_val, names[y_val]) == pytest.approx(best) and best > 0.8


@pytest.mark.parametrize("loss", ["squared", {"huber": {"delta": 1}}])
def test_numbers(loss):
    X, _ = blobs(classes=1)
    y = np.tanh(X[:, 1:3])
    assert Booster(**SMALL, loss=loss).fit(X, y).score(X, y) > 0.7
    assert Booster(**SMALL, loss=loss).fit(X, y[:, 0]).predict(X).shape == (200,)


def test_convolutions():
    digits = load_digits()
    booster = Booster(block="conv", rounds=2, width=8, epochs=3, head_pool=2)
    booster.fit(digits.images[:1200] / 16, digits.target[:1200])
    assert booster.score(digits.images[1200:] / 16, digits.target[1200:]) > 0.8
    assert booster.transform(digits.images[:5], round=1).shape == (5, 8 * 8 * 8)
    with pytest.raises(ValueError, match="must have the shape"):
        booster.predict(digits.images.reshape(-1, 4, 16))


def test_it_is_searched_saved_pickled_and_certified(tmp_path):
    X, y = blobs()
    booster = (
        GridSearchCV(Booster(**SMALL), {"method": ["std", "dense"]}, cv=2)
        .fit(X, y + 5)
        .best_estimator_
    )
    booster.save(tmp_path / "network")
    for other in Booster.load(tmp_path / "network"), pickle.loads(pickle.dumps(booster)):
        assert np.array_equal(other.predict(X), booster.predict(X))
        assert (other.history_, other.method) == (booster.history_, booster.method)
    X_new, y_new = blobs(1000, seed=1)
    certificate = booster.certify(X_new, y_new + 5)
    assert certificate.errors == np.sum(booster.predict(X_new) != y_new + 5)
    assert certificate.errors / 1000 < certificate.error_bound < 0.1
    assert len(certificate.details["claims"]) > 1


def test_bad_input():
    X, y = blobs()
    for booster, rows, message in [
        (Booster(method="wide"), X, "wide"),
        (Booster(learning_rate=-1), X, "learning_rate"),
        (Booster(block="conv"), X, "image"),
        (Booster(learning_rate=1e12), X, "diverged"),
        (Booster(), X * np.nan, "NaN"),
    ]:
        with pytest.raises(ValueError, match=message):
            booster.fit(rows, y)
    with pytest.raises(ValueError, match="round 4"):
        Booster(**SMALL).fit(X, y).predict(X, round=4)
