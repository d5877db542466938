import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import QUICK, blobs

from genboost import GenBoostClassifier, GenBoostRegressor

OTHER_FOLDS = "copies of a row fall into other folds and batches than one row with their weight"
CANNOT_APPLY = {
    "check_sample_weight_equivalence_on_dense_data": OTHER_FOLDS,
    "check_sample_weight_equivalence_on_sparse_data": OTHER_FOLDS,
}


@parametrize_with_checks(
    [GenBoostClassifier(effort="fast"), GenBoostRegressor(effort="fast")],
    expected_failed_checks=lambda _: CANNOT_APPLY,
)
def test_check_estimator(estimator, check):
    check(estimator)


def test_cross_validation_on_real_tables():
    assert (
        cross_val_score(GenBoostClassifier(effort="fast"), *load_wine(return_X_y=True), cv=3).min()
        > 0.85
    )
    assert (
        cross_val_score(
            GenBoostRegressor(effort="fast"), *load_diabetes(return_X_y=True), cv=3
        ).min()
        > 0.35
    )


def test_a_search_in_two_processes_scores_as_one_does():
    pipeline = make_pipeline(StandardScaler(), GenBoostClassifier(**QUICK, n_jobs=1))
    grid = {"genboostclassifier__width": np.array([8, 16])}
    one, two = (
        GridSearchCV(pipeline, grid, cv=2, scoring="neg_log_loss", n_jobs=jobs).fit(*blobs())
        for jobs in (1, 2)
    )
    assert list(one.cv_results_["mean_test_score"]) == list(two.cv_results_["mean_test_score"])
    assert two.score(*blobs(seed=1)) > -0.3


def test_groups_are_routed_to_the_fit():
    X, y = blobs()
    with config_context(enable_metadata_routing=True):
        model = GenBoostClassifier(**QUICK).set_fit_request(groups=True)
        groups = {"groups": np.arange(200) // 4}
        found = cross_validate(model, X, y, cv=GroupKFold(2), params=groups, return_estimator=True)
    assert [each.summary()["group_column"] for each in found["estimator"]] == ["group"] * 2


def test_a_clone_fits_the_same_model_and_a_pickle_is_it():
    X, y = blobs()
    model = GenBoostClassifier(**QUICK, categorical=[], random_state=3).fit(X, y)
    for other in clone(model).fit(X, y), pickle.loads(pickle.dumps(model)):
        assert np.array_equal(other.predict_proba(X), model.predict_proba(X))
        assert np.array_equal(other.feature_importances_, model.feature_importances_)
    other = clone(model).set_params(random_state=4).fit(X, y)
    assert not np.array_equal(other.predict_proba(X), model.predict_proba(X))


def test_it_serves_a_pipeline_with_features_and_importances():
    X, y = blobs(300, classes=2)
    frame = pd.DataFrame(X, columns=list("abcd"))
    network = GenBoostClassifier(**QUICK, method="dense").set_output(transform="pandas")
    pipeline = make_pipeline(network, LogisticRegression()).fit(frame, y)
    assert pipeline.score(frame, y) > 0.95
    assert list(pipeline[-1].feature_names_in_[:2]) == ["phi_1", "phi_2"]

    selector = SelectFromModel(GenBoostClassifier(effort="fast"), threshold=0.05).fit(frame, y)
    assert list(selector.get_feature_names_out()) == ["a", "b"]
    assert selector.estimator_.feature_importances_.sum() == pytest.approx(1)
