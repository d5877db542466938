"""A fit of our boosted trees beside LightGBM's, with the same settings, binning included.

Every table has two classes, as with more LightGBM grows a tree for each class, and we one for all.
"""

import sys
import time

from jobs import Jobs, Json, answer, heading, missing_peer, parser, row, times

try:
    import lightgbm
    import numpy as np
except ModuleNotFoundError as error:
    sys.exit(missing_peer(error))

# Long and dense, mostly indicators, and wide. The classes are the odd and the even labels.
TABLES = {"sim1": 200_000, "connect4": 54_000, "mnist": 20_000}


def read(data: Json, part: str) -> np.ndarray:
    """The exported rows, with the label in column 0."""
    return np.fromfile(data[part], dtype="<f4").reshape(-1, data["columns"] + 1)


def with_two_classes(data: Json) -> Json:
    for part in ["train", "test"]:
        table = read(data, part)
        table[:, 0] %= 2
        table.tofile(data[part])
    return data | {"classes": 2}


def fit_lightgbm(job: Json) -> Json:
    train, test = read(job["data"], "train"), read(job["data"], "test")
    features, labels = np.ascontiguousarray(train[:, 1:]), train[:, 0].copy()
    settings = {
        "objective": "binary",
        "num_threads": job["threads"],
        "max_depth": job["depth"],
        "num_leaves": 2 ** job["depth"],
        "max_bin": job["bins"],
        "learning_rate": job["step"],
        "lambda_l2": job["ridge"],
        # As ours, which has no least size of a leaf, and places its cuts by a sample of this size.
        "min_data_in_leaf": 0,
        "min_sum_hessian_in_leaf": 1e-9,
        "bin_construct_sample_cnt": 8192,
        "verbose": -1,
    }
    start = time.perf_counter()
    booster = lightgbm.train(settings, lightgbm.Dataset(features, labels), job["trees"])
    seconds = time.perf_counter() - start
    scores = np.asarray(booster.predict(test[:, 1:], raw_score=True))
    loss = np.mean(np.logaddexp(0, np.where(test[:, 0] == 1, -scores, scores)))
    return {"seconds": seconds, "loss": float(loss)}


def main() -> None:
    options = parser("trees", __doc__)
    options.add_argument("--trees", type=int, default=100, help="a multiple of 10 (default: 100)")
    options.add_argument("--depth", type=int, default=6, help="(default: 6)")
    options.add_argument("--bins", type=int, default=255, help="at most 256 (default: 255)")
    options.add_argument("--runs", type=int, default=3, help="the best counts (default: 3)")
    options.add_argument("--table", choices=TABLES, action="append", help="(default: all)")
    arguments = options.parse_args()
    if arguments.trees < 10 or arguments.trees % 10 or arguments.bins > 256 or arguments.runs < 1:
        options.error("give a multiple of 10 trees, at most 256 bins, and at least one run")
    jobs = Jobs(arguments)
    settings = {name: getattr(arguments, name) for name in ["threads", "trees", "depth", "bins"]}
    heading(
        "{trees} trees of depth {depth}, {bins} bins, threads: {threads}".format(**settings),
        *["Data", "Rows × columns", "Ours", "LightGBM", "Ratio", "Held-out loss, ours / LightGBM"],
    )
    for name in arguments.table or TABLES:
        data = with_two_classes(jobs.export(name, TABLES[name], test_rows=10_000))
        job = settings | {"data": data, "step": 0.1, "ridge": 1.0}
        # The sides take turns, so that a busy spell of the machine meets both.
        runs = [
            (answer([jobs.program], {"trees": job}), fit_lightgbm(job))
            for _ in range(arguments.runs)
        ]
        ours, peer = (min(run[side]["seconds"] for run in runs) for side in (0, 1))
        losses = " / ".join(f"{side['loss']:.4f}" for side in runs[0])
        size = f"{data['rows']:,} × {data['columns']}"
        row([name, size, f"{ours:.2f} s", f"{peer:.2f} s", times(peer / ours), losses])


if __name__ == "__main__":
    main()
