"""Print what XGBoost's own Python package predicts on two small problems, as JSON.

    cargo xtask python crates/baselines/scripts/xgboost_reference.py \
        > crates/baselines/tests/fixtures/xgboost.json
"""

import json

import numpy as np
import xgboost

TRAINING_ROWS, TEST_ROWS, FEATURES = 200, 100, 4
TREES, DEPTH, LEARNING_RATE = 12, 3, 0.4


def problem(classes: int) -> dict[str, object]:
    """Noisy labels, so that predictions change with every parameter and from round to round."""
    rng = np.random.default_rng(classes)
    x = rng.integers(-50, 50, size=(TRAINING_ROWS + TEST_ROWS, FEATURES))
    scores = x @ rng.normal(size=(FEATURES, classes))
    y = (scores + rng.normal(scale=50, size=scores.shape)).argmax(axis=1)

    params: dict[str, object] = {"max_depth": DEPTH, "eta": LEARNING_RATE, "nthread": 1}
    if classes == 2:
        params["objective"] = "binary:logistic"
    else:
        params |= {"objective": "multi:softprob", "num_class": classes}
    training = xgboost.DMatrix(x[:TRAINING_ROWS], y[:TRAINING_ROWS])
    booster = xgboost.train(params, training, TREES)

    by_round = []
    for rounds in range(1, TREES + 1):
        chances = booster.predict(xgboost.DMatrix(x[TRAINING_ROWS:]), iteration_range=(0, rounds))
        labels = chances > 0.5 if classes == 2 else chances.argmax(axis=1)
        by_round.append(labels.astype(int).tolist())
    return {
        "x": x[:TRAINING_ROWS].tolist(),
        "y": y[:TRAINING_ROWS].tolist(),
        "test_x": x[TRAINING_ROWS:].tolist(),
        "labels_by_round": by_round,
    }


def main() -> None:
    reference = {
        "version": xgboost.__version__,
        "trees": TREES,
        "depth": DEPTH,
        "learning_rate": LEARNING_RATE,
        "problems": [problem(2), problem(4)],
    }
    print(json.dumps(reference, separators=(",", ":")))


if __name__ == "__main__":
    main()
