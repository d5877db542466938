"""The estimator of numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from ._estimator import Estimator
from ._messages import share
from ._parameters import DESCRIPTION


class GenBoostRegressor(RegressorMixin, Estimator):
    __doc__ = f"""Predicts a number from a table, by a blend of boosted networks and trees.

    Columns may hold numbers, categories, dates or text, and have missing values. Predictions stay
    within the range of the training rows.
    {DESCRIPTION}"""

    def predict_interval(self, X: Any, coverage: float = 0.95) -> NDArray[np.float64]:
        """Each row's lower and upper end, between which the truth lies with that probability.

        That holds on average over new rows. The model must be calibrated.
        """
        answers = self._answer(X, coverage=share("coverage", coverage))
        return np.reshape(answers["intervals"], (-1, 2))
