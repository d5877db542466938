"""What predict.py runs in processes of their own: making its tables, and pandas with CatBoost."""

import sys
from collections.abc import Callable

from jobs import missing_peer

try:
    import numpy as np
    import pandas as pd
    from catboost import CatBoostClassifier
except ModuleNotFoundError as error:
    sys.exit(missing_peer(error))

# The levels of each column of categories.
LEVELS = {"plan": 3, "channel": 5, "region": 12, "carrier": 30, "product": 200, "shop": 1000}
MEASURES = 10
COUNTS = 4


def orders(rows: str, seed: str, path: str, labels_path: str | None = None) -> None:
    """Writes 14 columns of numbers and 6 of categories. The labels go with them, or to a file."""
    size, rng, world = int(rows), np.random.default_rng(int(seed)), np.random.default_rng(99)
    z = rng.standard_normal((MEASURES, size))
    frame = pd.DataFrame({f"measure_{i}": (z[i] * 10 ** (i % 3)).round(4) for i in range(MEASURES)})
    frame["measure_9"] = frame["measure_9"].mask(rng.random(size) < 0.05)
    for i in range(COUNTS):
        frame[f"count_{i}"] = rng.poisson(3 * 6**i, size)
    odds = z[0] - z[1] * z[2] + np.sin(2 * z[3]) + (z[4] > 0.5) + 0.3 * (frame["count_0"] - 3)
    for name, levels in LEVELS.items():
        codes = (levels * rng.random(size) ** 2).astype(int)
        frame[name] = np.array([f"{name}-{level}" for level in range(levels)])[codes]
        odds += world.normal(0, 0.5, levels)[codes]
    late = pd.Series(np.where(odds + rng.logistic(size=size) > 0, "yes", "no"), name="late")
    if labels_path:
        late.to_csv(labels_path, index=False)
    else:
        frame["late"] = late
    frame.to_csv(path, index=False)


def pixels(path: str) -> None:
    """Writes a table of MNIST's shape, in which a fifth of the pixels have ink, most in the middle."""
    rng, side = np.random.default_rng(0), np.hanning(28)
    chance = 0.85 * np.outer(side, side).ravel()
    shape = (60_000, chance.size)
    ink = rng.integers(1, 256, shape, np.uint8) * (rng.random(shape, np.float32) < chance)
    frame = pd.DataFrame(ink).add_prefix("pixel")
    frame.insert(0, "label", rng.integers(0, 10, len(frame)))
    frame.to_csv(path, index=False)


def read(path: str) -> pd.DataFrame:
    return pd.read_csv(path, dtype=dict.fromkeys(LEVELS, "category"))


def fit(threads: str, path: str, model_path: str) -> None:
    frame = read(path)
    model = CatBoostClassifier(
        thread_count=int(threads), cat_features=list(LEVELS), verbose=0, allow_writing_files=False
    )
    model.fit(frame.drop(columns="late"), frame["late"]).save_model(model_path)


def predict(threads: str, model_path: str, path: str, out: str, *flags: str) -> None:
    model = CatBoostClassifier().load_model(model_path)
    chances = model.predict_proba(read(path), thread_count=int(threads))
    answers = pd.DataFrame({"prediction": model.classes_[chances.argmax(axis=1)]})
    if "--proba" in flags:
        # As many digits as genboost writes.
        answers[list(model.classes_)] = chances.astype(np.float32)
    answers.to_csv(out, index=False)


if __name__ == "__main__":
    JOBS: list[Callable[..., None]] = [orders, pixels, fit, predict]
    {job.__name__: job for job in JOBS}[sys.argv[1]](*sys.argv[2:])
