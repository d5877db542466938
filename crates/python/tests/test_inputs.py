import datetime
import decimal
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from support import QUICK, blobs, orders

from genboost import GenBoostClassifier, GenBoostRegressor, GenBoostWarning, load


@pytest.fixture(scope="module")
def fitted():
    frame, late, _ = orders()
    return GenBoostClassifier(**QUICK).fit(frame, late)


def kinds(model):
    return {column["name"]: column["kind"] for column in model.summary()["columns"]}


def test_each_type_of_column_is_read_as_what_it_is(fitted):
    assert list(kinds(fitted).values()) == [
        *["numeric"] * 2,
        *["categorical"] * 3,
        "date",
        "numeric",
    ]
    assert fitted.score(*orders(seed=1)[:2]) > 0.8


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda frame: frame.astype(object),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object).to_numpy(),
        lambda frame: frame.astype(object).to_numpy().tolist(),
        lambda frame: frame.assign(sent=frame.sent.dt.tz_localize("Asia/Kolkata")),
        lambda frame: pl.from_pandas(frame.assign(sent=frame.sent.dt.tz_localize("Asia/Kolkata"))),
        lambda frame: frame.astype({"kilos": "Sparse[float]"}).set_index(frame.index[::-1]),
        lambda frame: frame.assign(kilos=[decimal.Decimal(str(each)) for each in frame.kilos]),
    ],
)
def test_the_same_cells_in_other_containers_give_the_same_model(fitted, convert):
    frame, late, _ = orders()
    model = GenBoostClassifier(**QUICK).fit(convert(frame), late)
    assert np.array_equal(model.predict_proba(convert(frame)), fitted.predict_proba(frame))


def test_columns_match_by_name(fitted):
    frame, late, _ = orders(50, seed=1)
    expected = fitted.predict_proba(frame)
    shuffled = frame[frame.columns[::-1]].assign(late=late, extra=1)
    assert np.array_equal(fitted.predict_proba(shuffled), expected)
    assert np.array_equal(fitted.predict_proba(frame.iloc[[7]]), expected[[7]])
    assert fitted.predict(frame.iloc[:0]).shape == (0,)
    with pytest.raises(ValueError, match='lacks columns that the model needs: "kilos"'):
        fitted.predict(frame.drop(columns="kilos"))
    with pytest.warns(GenBoostWarning, match="matched by position"):
        assert np.array_equal(fitted.predict_proba(frame.to_numpy()), expected)


def test_text_codes_and_lists():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 300)
    words = rng.choice(["the", "a", "parcel", "was", "very", "quite", "box", "lid"], (300, 6))
    frame = pd.DataFrame(
        {
            "review": [
                f"{' '.join(row)} {['awful', 'fine'][own]}"
                for row, own in zip(words, y, strict=True)
            ],
            "depot": pd.Categorical(rng.integers(0, 5, 300)),
            "account": 2**62 + rng.integers(0, 4, 300),
            "opens": [datetime.time(hour) for hour in rng.integers(5, 12, 300)],
            "tags": [[1]] * 300,
        }
    )
    with pytest.warns(GenBoostWarning) as caught:
        model = GenBoostClassifier(**QUICK).fit(frame, y)
    assert any("left out as lists" in str(each.message) for each in caught)
    assert {each.filename for each in caught} == {__file__}
    expected = {
        "review": "text",
        "depot": "categorical",
        "account": "categorical",
        "opens": "numeric",
    }
    assert kinds(model) == expected
    assert model.feature_importances_.argmax() == 0 and len(model.feature_importances_) == 5


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        lambda X: X.astype(">f8"),
        lambda X: X.astype(np.float32),
        lambda X: X.astype(np.int16),
        lambda X: X[::-1].copy()[::-1],
        np.matrix,
        sparse.csr_matrix,
        sparse.coo_array,
    ],
)
def test_arrays_of_any_layout(convert):
    X, y = blobs()
    X = X.round()
    expected = GenBoostClassifier(**QUICK).fit(X, y).predict_proba(X)
    assert np.array_equal(
        GenBoostClassifier(**QUICK).fit(convert(X), y).predict_proba(convert(X)), expected
    )


def test_masked_and_named_values_are_missing():
    X, y = blobs()
    model = GenBoostClassifier(**QUICK, missing=-999).fit(X, y)
    expected = model.predict_proba(np.where(X > 3, np.nan, X))
    assert np.array_equal(model.predict_proba(np.ma.masked_greater(X, 3)), expected)
    assert np.array_equal(model.predict_proba(np.where(X > 3, -999, X)), expected)


def test_a_date_can_stand_for_none_and_a_decimal_comma_is_only_for_text():
    frame, late, _ = orders()
    marked = frame.fillna({"sent": pd.Timestamp("1900-01-01")}).astype({"kilos": object})
    model = GenBoostClassifier(**QUICK, missing="1900-01-01", decimal=",").fit(marked, late)
    assert np.array_equal(model.predict_proba(marked), model.predict_proba(frame))


def test_labels_that_a_file_cannot_hold_keep_their_order(tmp_path):
    X, _ = blobs()
    model = GenBoostClassifier(**QUICK, ignore=[3]).fit(
        X, pd.cut(pd.Series(X[:, 0] + 8), [-9, 9, 11, 99])
    )
    with pytest.warns(GenBoostWarning, match="type Interval"):
        model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert list(loaded.classes_) == list(map(str, model.classes_))
    assert np.array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert loaded.get_params() == model.get_params()
    with pytest.warns(GenBoostWarning, match="matched by position"):
        model.predict(pd.DataFrame(X)[[3, 2, 1, 0]])


def test_a_wide_sparse_matrix_stays_sparse():
    X = sparse.random(1500, 20_000, density=0.002, format="csr", random_state=0)
    y = np.random.default_rng(0).integers(0, 2, 1500)
    X = sparse.hstack([X, y[:, None] * (np.arange(1500)[:, None] % 10 == np.arange(10))]).tocsr()
    model = GenBoostClassifier(**QUICK, memory="200MB").fit(X[:1000], y[:1000])
    assert model.score(X[1000:], y[1000:]) > 0.9
    assert model.feature_importances_.shape == (20_010,)
    assert model.feature_importances_.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    "classes",
    [
        np.array([-1, 7], np.int8),
        np.array([2**60, 2**60 + 1]),
        np.array([False, True]),
        np.array([1.0, 2.0]),
        np.array(["10", "9"]),
        np.array(["EU", "NA"], object),
        np.array([" no", " yes"]),
        np.array([1, 2], "m8[D]"),
        np.array(["2020-01-01", "2021-01-01"], "M8[D]"),
    ],
    ids=str,
)
def test_labels_come_back_in_their_type_and_sorted(classes, tmp_path):
    X, y = blobs(classes=2)
    fitted = GenBoostClassifier(**QUICK).fit(X, classes[y])
    fitted.save(tmp_path / "model")
    for model in fitted, load(tmp_path / "model"):
        assert model.classes_.dtype == model.predict(X).dtype == classes.dtype
        assert list(model.classes_) == list(classes)
        assert np.mean(model.predict(X) == classes[y]) > 0.95
        assert np.mean(model.predict_proba(X).argmax(axis=1) == y) > 0.95


@pytest.mark.parametrize(
    "series",
    [
        lambda y: pd.Series(y, dtype="Int64"),
        lambda y: pd.Series(y, dtype="Int64").astype("category"),
        lambda y: pl.Series(y),
    ],
)
def test_rows_without_a_label_are_left_out(series):
    X, y = blobs()
    with pytest.warns(GenBoostWarning, match="left out 1 row without a label"):
        model = GenBoostClassifier(**QUICK).fit(X, series([None, *y[1:].tolist()]))
    assert model.classes_.dtype == np.int64 and model.summary()["rows"] == 199


def test_weights_groups_and_validation_rows_reach_the_fit():
    X, y = blobs(400, classes=2)
    is_wrong = np.arange(400) % 4 > 0
    model = GenBoostClassifier(**QUICK).fit(X, y ^ is_wrong, sample_weight=~is_wrong)
    assert model.score(X, y) > 0.9

    X_val, y_val = blobs(77, classes=2, seed=1)
    groups = {"groups": np.arange(400) // 5, "X_val": X_val, "y_val": y_val}
    model = GenBoostClassifier(**QUICK).fit(X, y, **groups, groups_val=np.arange(77) + 100)
    assert (model.summary()["held_out_rows"], model.summary()["group_column"]) == (77, "group")
    assert model.predict(X_val).shape == (77,)
    with pytest.raises(ValueError, match="groups that it never saw"):
        model.fit(X, y, **groups, groups_val=np.arange(77))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"effort": "hard"}, "hard"),
        ({"method": 3}, "expected"),
        ({"width": 0}, "width must be"),
        ({"width": 2**40}, "width|memory"),
        ({"rounds": 2.5}, "rounds must be"),
        ({"validation": 1.5}, "validation"),
        ({"time_limit": -1}, "time_limit must be"),
        ({"memory": "lots"}, "memory must be"),
        ({"memory": 1000}, "memory"),
        ({"categorical": ["absent"]}, 'no column "absent"'),
        ({"ignore": [4]}, "no name or position"),
        ({"positive": 9}, 'no class "9"'),
        ({"threshold": 0.5}, "give positive"),
        ({"threshold": 0.5, "min_recall": 0.5}, "only one"),
        ({"costs": 3}, "two numbers"),
        ({"decimal": ";"}, "decimal mark"),
        ({"n_jobs": 0}, "n_jobs must be"),
        ({"random_state": -1}, "random_state must be"),
    ],
    ids=str,
)
def test_bad_parameters_are_value_errors(parameters, message):
    with pytest.raises(ValueError, match=message):
        GenBoostClassifier(**QUICK | parameters).fit(*blobs())


def test_bad_rows_are_value_errors_and_keep_the_old_model():
    X, y = blobs()
    model = GenBoostClassifier(**QUICK).fit(X, y)
    before = model.predict(X)
    for arguments, message in [
        ((X, y[1:]), "one value for each of 200 rows"),
        ((X, np.zeros(200)), "only one class"),
        ((X, X[:, 0]), "continuous"),
        ((X, np.array([1, "a"] * 100, object)), "of one type"),
        ((X, y, -np.ones(200)), "is not a weight"),
        ((X, y, {0: 2}), "must be numbers"),
        ((X[:, :, None], y), "Expected 2D"),
        ((pd.DataFrame(X, columns=list("aabc")), y), 'both named "a"'),
        ((pl.from_numpy(X).lazy(), y), "collect"),
        ((sparse.csr_array((200, 2**20)), y), "limit of 100000 columns"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(*arguments)
    assert np.array_equal(model.predict(X), before)
    with pytest.raises(ValueError, match="is not a finite number"):
        GenBoostRegressor().fit(X, np.where(y == 0, np.inf, y))


def test_clean_rows_give_no_warning_and_no_output(capfd):
    X, y = blobs()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        GenBoostClassifier(**QUICK).fit(X, y).predict(X)
    assert capfd.readouterr() == ("", "")
