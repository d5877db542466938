"""Times `genboost predict` from file to file beside pandas and CatBoost, one row from a cold
start, and how long a fit takes to read and encode a table of MNIST's size.

Prints Markdown tables. The packages that it needs are in tables-requirements.txt.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from jobs import MIB, heading, parser, row, times, wait_for

TRAINING_ROWS = 20_000
PEER = [sys.executable, str(Path(__file__).with_name("predict_peer.py"))]


@dataclass
class Cost:
    seconds: float
    processor_seconds: float
    peak_bytes: float


def run(*command: object) -> Cost:
    """A child's peak memory counts its parent's, so this process loads neither data nor pandas."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    processor_seconds, peak_bytes = wait_for(process, " ".join(map(str, command)))
    return Cost(time.perf_counter() - start, processor_seconds, peak_bytes)


def median_cost(costs: list[Cost]) -> Cost:
    return Cost(
        median(cost.seconds for cost in costs),
        median(cost.processor_seconds for cost in costs),
        median(cost.peak_bytes for cost in costs),
    )


def accuracy(predictions: Path, labels: Path) -> float:
    with predictions.open() as predicted, labels.open() as true:
        right = [a.split(",")[0].strip() == b.strip() for a, b in zip(predicted, true, strict=True)]
    return 100 * sum(right[1:]) / len(right[1:])


@dataclass
class Bench:
    program: str
    threads: int
    repeats: int
    folder: Path

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        """The file of this name, which `make` writes unless an earlier run left it."""
        path = self.folder / name
        if not path.exists():
            make(path)
        return path

    def orders(self, rows: int, seed: int, *labels: Path) -> Path:
        name = f"orders-{rows}-{seed}.csv"
        return self.made(name, lambda path: run(*PEER, "orders", rows, seed, path, *labels))

    def commands(self, file: Path, out: Path, proba: bool) -> dict[str, list[object]]:
        """Each side's command, with the model that it fits by default."""
        train, threads = self.orders(TRAINING_ROWS, 0), f"--threads={self.threads}"
        fit = [self.program, "fit", train, "--target=late", "--quiet", threads, "--out"]
        ours = self.made("genboost.model", partial(run, *fit))
        theirs = self.made("catboost.model", partial(run, *PEER, "fit", self.threads, train))
        flags = ["--proba"] * proba
        return {
            "genboost": [self.program, "predict", ours, file, "-q", threads, "--out", out, *flags],
            "pandas and CatBoost": [*PEER, "predict", self.threads, theirs, file, out, *flags],
        }

    def compare(self, title: str, rows: int, probas: list[bool]) -> None:
        labels, out = self.folder / f"labels-{rows}.csv", self.folder / "predictions.csv"
        file = self.orders(rows, 1, labels)
        heading(
            f"{title}, {self.threads} threads (median of {self.repeats})",
            *["Program", "Output", "Seconds", "Processor seconds", "Peak MiB", "Accuracy", "Speed"],
        )
        for proba in probas:
            commands = self.commands(file, out, proba)
            runs: dict[str, list[Cost]] = {name: [] for name in commands}
            accuracies = {}
            # In turns, so that a busy spell slows both sides.
            for _ in range(self.repeats):
                for name, command in commands.items():
                    runs[name].append(run(*command))
                    accuracies[name] = f"{accuracy(out, labels):.2f}%" if rows > 1 else ""
                    out.unlink()
            costs = {name: median_cost(costs) for name, costs in runs.items()}
            for name, cost in costs.items():
                speed = times(costs["pandas and CatBoost"].seconds / cost.seconds)
                figures = [f"{cost.seconds:.3f}", f"{cost.processor_seconds:.3f}"]
                peak = round(cost.peak_bytes / MIB)
                output = "probabilities" if proba else "classes"
                row([name, output, *figures, peak, accuracies[name], speed])

    def until_training(self, file: Path, threads: int) -> tuple[float, float]:
        """The seconds after which a fit says that it has read the file, and that it trains."""
        with tempfile.TemporaryDirectory() as folder:
            fit = [self.program, "fit", str(file), "--target=label", f"--out={folder}/model"]
            start, said = time.perf_counter(), {}
            command = [*fit, f"--threads={threads}"]
            with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
                for line in process.stderr or []:
                    said[line.partition(" ")[0]] = time.perf_counter() - start
                    if "Training" in said:
                        process.kill()
                        return said["Read"], said["Training"]
                    if "error:" in said:
                        sys.exit(line)
        sys.exit("the fit ended before it trained")

    def reading(self) -> None:
        file = self.made("pixels.csv", partial(run, *PEER, "pixels"))
        heading(
            f"A fit's start on 60,000 rows of 785 columns, {file.stat().st_size / 1e6:.0f} MB"
            f" (seconds, median of {self.repeats})",
            *["Threads", "Reading", "Typing, encoding and binning", "Together"],
        )
        for threads in sorted({1, os.cpu_count() or 1}):
            runs = [self.until_training(file, threads) for _ in range(self.repeats)]
            read, ready = map(median, zip(*runs, strict=True))
            row([threads, *(f"{seconds:.2f}" for seconds in (read, ready - read, ready))])


def main() -> None:
    options = parser("predict", __doc__)
    options.add_argument("--only", choices=["file", "row", "reading"])
    options.add_argument("--rows", type=int, default=1_000_000, help="(default: a million)")
    options.add_argument("--repeats", type=int, default=3, help="(default: 3)")
    options.add_argument("--keep", type=Path, help="a folder that keeps the files and the models")
    arguments = options.parse_args()
    with tempfile.TemporaryDirectory(prefix="genboost-bench-") as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(arguments.program, arguments.threads, arguments.repeats, folder)
        if arguments.only in (None, "file"):
            title = f"{arguments.rows:,} rows from file to file"
            bench.compare(title, arguments.rows, [False, True])
        if arguments.only in (None, "row"):
            bench.compare("One row from a cold start", 1, [True])
        if arguments.only in (None, "reading"):
            bench.reading()


if __name__ == "__main__":
    main()
