"""The Python package beside the command: a million rows, and one row.

Run it where the package, pandas and pyarrow are installed: python benchmarks/binding.py
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jobs import wait_for
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from genboost import GenBoostClassifier

MEGABYTE = 1e6


def table(rows: int) -> Any:
    """26 columns of numbers, 3 of categories, a date, and the label."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({f"x{number}": rng.normal(size=rows) for number in range(26)})
    for levels in 5, 50, 500:
        names = [f"level {level}" for level in range(levels)]
        frame[f"of{levels}"] = pd.Categorical.from_codes(rng.integers(0, levels, rows), names)
    frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D")
    frame["y"] = frame.x0 * frame.x1 + np.sin(frame.x2) + frame.of5.cat.codes % 2 > frame.x3
    return frame


def peak_of(arguments: list[Any]) -> tuple[str, float, float]:
    """What a program prints, its seconds, and the most memory that it held."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, arguments)), stdout=subprocess.PIPE) as child:
        printed = child.stdout.read().decode() if child.stdout else ""
        _, peak_bytes = wait_for(child, str(arguments))
    return printed, time.perf_counter() - start, peak_bytes / MEGABYTE


def resident() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / MEGABYTE


def fit_frame(rows: int) -> None:
    frame = table(rows)
    y, model = frame.pop("y"), GenBoostClassifier(effort="fast")
    found = {"frame": frame.memory_usage(deep=True).sum() / MEGABYTE, "before": resident()}
    found["fit"] = timeit.timeit(lambda: model.fit(frame, y), number=1)
    found["predict"] = timeit.timeit(lambda: model.predict(frame), number=1)
    print(json.dumps(found))


def many_rows(rows: int, folder: Path) -> None:
    program = Path(sys.executable).with_name("genboost")
    file, model = folder / "rows.parquet", folder / "model"
    # A child's peak starts from its parent's size, so this process never holds the rows.
    peak_of([sys.executable, __file__, "--rows", rows, "--write", file])
    printed, _, peak = peak_of([sys.executable, __file__, "--rows", rows, "--child"])
    own = json.loads(printed)
    _, fit, its_peak = peak_of(
        [program, "-q", "fit", file, "--target=y", "--effort=fast", "--out", model]
    )
    _, predict, _ = peak_of(
        [program, "-q", "predict", model, file, "--out", folder / "answers.csv"]
    )
    print(f"{rows} rows, a frame of {own['frame']:.0f} MB")
    print(f"  fit      {own['fit']:6.1f} s in Python, {fit:6.1f} s by the command")
    print(f"  predict  {own['predict']:6.1f} s in Python, {predict:6.1f} s by the command")
    print(
        f"  memory   {peak - own['before']:.0f} MB beyond the frame, {its_peak:.0f} MB by the command"
    )


def one_row() -> None:
    for load in load_iris, load_wine, load_breast_cancer:
        X, y = load(return_X_y=True)
        for effort in "fast", "normal":
            model = GenBoostClassifier(effort=effort).fit(X, y)
            seconds = []
            for row in np.resize(np.arange(len(X)), 3000):
                start = time.perf_counter()
                model.predict(X[row : row + 1])
                seconds.append(time.perf_counter() - start)
            print(f"one row of {load.__name__[5:]}, {effort}: {np.median(seconds) * 1e6:.0f} µs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="0 times only one row")
    parser.add_argument("--write", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.write:
        return table(arguments.rows).to_parquet(arguments.write)
    if arguments.child:
        return fit_frame(arguments.rows)
    one_row()
    if arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            many_rows(arguments.rows, Path(folder))


if __name__ == "__main__":
    main()
