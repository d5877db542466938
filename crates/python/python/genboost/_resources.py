"""scikit-learn's `n_jobs` and `random_state`, as threads and a seed."""

import numbers
import os

import numpy as np
from sklearn.utils import check_random_state

from ._messages import count

MOST_THREADS = 1024

Seed = int | np.random.RandomState | None


def threads(n_jobs: int | None) -> int | None:
    """None stands for every core."""
    if n_jobs is None or n_jobs == -1:
        return None
    if isinstance(n_jobs, numbers.Integral) and n_jobs < 0:
        return max((os.cpu_count() or 1) + 1 + int(n_jobs), 1)
    return min(count("n_jobs", n_jobs), MOST_THREADS)


def seed(random_state: Seed) -> int:
    if isinstance(random_state, numbers.Integral):
        return count("random_state", random_state, least=0)
    return int(check_random_state(random_state).randint(2**31 - 1))
