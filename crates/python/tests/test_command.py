"""The package beside the command that it installs."""

import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from support import QUICK, QUICK_FLAGS, blobs, command, orders, predicted

import genboost
from genboost import GenBoostClassifier, GenBoostRegressor, GenBoostWarning


def written(path, frame, *others):
    whole = pd.concat([frame, *others], axis=1)
    whole.to_parquet(path) if path.suffix == ".parquet" else whole.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module", params=[GenBoostClassifier, GenBoostRegressor])
def calibrated(request, tmp_path_factory):
    """A model in Python and its file, with new rows in Python and their file."""
    folder, task = tmp_path_factory.mktemp("model"), 1 + (request.param is GenBoostRegressor)
    train, other, new = ((own[0], own[task]) for own in (orders(seed=seed) for seed in range(3)))
    model = request.param(**QUICK).fit(*train).calibrate(*other, tolerance=[None, 3.0][task - 1])
    model.save(folder / "model")
    return model, folder / "model", new, written(folder / "new.parquet", *new)


def test_the_command_is_installed():
    assert command("--version").split() == ["genboost", genboost.__version__]
    assert "Usage: genboost" in command("fit", code=2)


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_the_same_rows_and_seed_give_the_same_model(ending, tmp_path):
    frame, late, price = orders()
    for estimator, y in (GenBoostClassifier, late), (GenBoostRegressor, price):
        file, out = written(tmp_path / f"rows.{ending}", frame, y), tmp_path / y.name
        command("fit", file, "--target", y.name, "--out", out, "--seed", 5, *QUICK_FLAGS)
        own, loaded = estimator(**QUICK, random_state=5).fit(frame, y), genboost.load(out)
        assert type(loaded) is estimator and loaded.get_params() == own.get_params()
        assert list(loaded.feature_names_in_) == list(frame)
        assert list(own.predict(frame)) == list(loaded.predict(frame))
        assert list(own.predict(frame)) == list(predicted(out, file).prediction)
        assert np.array_equal(own.transform(frame), loaded.transform(frame))


def test_so_do_roles_and_a_threshold(tmp_path):
    frame, late, _ = orders()
    frame = frame.assign(customer=np.arange(600) // 3, day=np.arange(600) // 6)
    weights = pd.Series(np.arange(600) % 3 + 0.5, name="weight")
    file, out = written(tmp_path / "rows.csv", frame, (late == "late"), weights), tmp_path / "model"
    flags = (
        "--group customer --weight weight --time day --categorical boxes --ignore by --costs 1,4"
    )
    command("fit", file, "--target", "late", "--out", out, *flags.split(), *QUICK_FLAGS)
    own = GenBoostClassifier(**QUICK, time="day", categorical=[1], ignore="by", costs=(1, 4))
    own.fit(frame, late == "late", weights, groups="customer")
    loaded = GenBoostClassifier.load(out)
    assert np.array_equal(own.predict_proba(frame), loaded.predict_proba(frame))
    assert loaded.predict(frame).dtype == bool
    assert np.array_equal(own.predict(frame), loaded.predict(frame))
    assert own.summary()["threshold"] == loaded.summary()["threshold"]


def test_guarantees_and_reasons_are_the_commands(calibrated):
    model, path, (X, _), file = calibrated
    lines = command("predict", path, file, "--json", "--coverage", 0.9, "--explain", 2)
    rows = [json.loads(line) for line in lines.splitlines()]
    if hasattr(model, "classes_"):
        assert model.predict_set(X, 0.9) == [row["set"] for row in rows]
    else:
        assert model.predict_interval(X, 0.9).tolist() == [row["interval"] for row in rows]
    for own, row in zip(model.explain(X, 2), rows, strict=True):
        assert (own.label, own.score, own.base) == (row.get("score_of"), row["score"], row["base"])
        found = [(reason.column, reason.contribution) for reason in own.reasons]
        assert found == [(reason["column"], reason["contribution"]) for reason in row["reasons"]]
    answers = model.predict_or_abstain(X, 0.12)
    assert list(answers.mask) == list(predicted(path, file, "--max-error", 0.12).abstained)
    assert 0 < answers.count() < len(X)


def test_figures_and_certificates_are_the_commands(calibrated):
    model, path, (X, y), file = calibrated
    assert model.evaluate(X, y) == json.loads(command("evaluate", path, file, "--json"))
    assert model.summary() == json.loads(command("inspect", path, "--json"))
    tolerance = None if hasattr(model, "classes_") else 3.0
    flags = ["--tolerance", tolerance] if tolerance else []
    own = model.certify(X, y, tolerance=tolerance)
    assert own.details == json.loads(command("certify", path, file, "--json", *flags))
    assert own.error_bound == own.details["error_bound"] > own.errors / own.rows
    assert command("certify", path, file, *flags).startswith(str(own))


def test_a_report_shows_in_a_notebook_and_keeps_text_as_text(tmp_path):
    X, y = blobs()
    frame = pd.DataFrame(X, columns=['"><script>alert(1)</script>', "b", "c", "d"])
    report = GenBoostClassifier(**QUICK).fit(frame[:100], y[:100]).report(frame[100:], y[100:])
    assert report.figures["accuracy"] > 0.9 and "&lt;script&gt;" in report.html
    assert re.fullmatch(
        r'<iframe sandbox[^<>]* srcdoc="[^<>"]*"[^<>]*></iframe>', report._repr_html_()
    )
    report.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8") == report.html


def test_training_rows_are_refused_and_no_pickle_holds_them(tmp_path):
    X, y = blobs()
    model = GenBoostClassifier(**QUICK).fit(X, y)
    model.save(tmp_path / "model")
    for knowing in model, genboost.load(tmp_path / "model"):
        with pytest.raises(ValueError, match="give assume_independent=True"):
            knowing.certify(X, y)
    pickled = pickle.dumps(model)
    assert (tmp_path / "model").read_bytes() in pickled
    assert len(pickled) < (tmp_path / "model").stat().st_size + 1500
    with pytest.warns(GenBoostWarning, match="without its rows' hashes"):
        assert "could not check for leaks" in str(pickle.loads(pickled).certify(X, y))


def test_what_a_model_cannot_answer(tmp_path):
    X, y = blobs()
    model = GenBoostClassifier(**QUICK).fit(X, y)
    with pytest.raises(ValueError, match="call calibrate"):
        model.predict_set(X)
    with pytest.raises(ValueError, match="fitted without groups"):
        model.certify(*blobs(seed=1), groups=np.arange(200) // 2)
    model.save(tmp_path / "model")
    with pytest.raises(ValueError, match="no GenBoostRegressor"):
        GenBoostRegressor.load(tmp_path / "model")
    assert not hasattr(genboost.load(tmp_path / "model"), "feature_importances_")
    with pytest.raises(FileNotFoundError):
        genboost.load(tmp_path / "absent")
    (tmp_path / "cut").write_bytes((tmp_path / "model").read_bytes()[:-9])
    with pytest.raises(ValueError) as caught:
        genboost.load(tmp_path / "cut")
    assert str(caught.value) in command("inspect", tmp_path / "cut", code=1)


def test_the_spelling_of_a_rare_category_is_in_no_file(tmp_path):
    X, y = blobs()
    frame = pd.DataFrame({"x": X[:, 0], "note": ["(7341)", "(7341)", *["(12)", "none"] * 99]})
    model = GenBoostClassifier(**QUICK, categorical="note").fit(frame, y)
    for contents in pickle.dumps(model), model.to_onnx():
        assert b"(12)" in contents and b"7341" not in contents
