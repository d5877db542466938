"""A model's file, as whichever estimator it is."""

import json
import os

from ._classifier import GenBoostClassifier
from ._native import Model
from ._regressor import GenBoostRegressor
from ._results import Path


def load(path: Path) -> GenBoostClassifier | GenBoostRegressor:
    """Reads a model of a table, from an estimator's `save` or from the command."""
    model = Model.load(os.path.abspath(path))
    if json.loads(model.layout())["classes"]:
        return GenBoostClassifier._of(model)
    return GenBoostRegressor._of(model)
