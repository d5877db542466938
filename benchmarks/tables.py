"""`genboost fit` against XGBoost, LightGBM, CatBoost and RealMLP, each with its defaults.

Prints a Markdown table for classes and one for numbers. The packages that it needs are in
tables-requirements.txt.
"""

import argparse
import json
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, geometric_mean, median

from jobs import heading, missing_peer, row

try:
    import numpy as np
    from table_learners import PEERS, Stopwatch, run_genboost, run_peer
    from table_sources import Table, own_table, packaged_tables
except ModuleNotFoundError as error:
    sys.exit(missing_peer(error))

LEARNERS = ["genboost", *PEERS]

# What each learner scored on a table: its loss, any accuracy in percent, and its seconds.
Figures = dict[str, dict[str, float]]


def judge(table: Table, predicted: np.ndarray, stopwatch: Stopwatch) -> dict[str, float]:
    truth = table.target[table.test]
    seconds = {"wall": stopwatch.wall, "processor": stopwatch.processor}
    if not table.has_classes:
        return seconds | {"loss": float(np.sqrt(np.mean((predicted.ravel() - truth) ** 2)))}
    of_label = predicted[np.arange(len(truth)), truth]
    return seconds | {
        "loss": float(-np.mean(np.log(np.maximum(of_label, 1e-15)))),
        "accuracy": float(100 * np.mean(predicted.argmax(axis=1) == truth)),
    }


def measure(table: Table, options: argparse.Namespace) -> Figures:
    kept = options.peers
    known = json.loads(kept.read_text()) if kept and kept.exists() else {}
    figures = known.setdefault(f"{table.name} ({table.size()}) on {options.threads} threads", {})
    for peer in PEERS:
        if peer not in figures:
            figures[peer] = judge(table, *run_peer(peer, options.threads, table))
    if kept:
        draft = kept.with_suffix(".draft")
        draft.write_text(json.dumps(known, indent=1))
        draft.replace(kept)
    flags = [f"--threads={options.threads}", f"--effort={options.effort}"]
    return figures | {"genboost": judge(table, *run_genboost(options.program, flags, table))}


def loss_ratio(figures: Figures, peers: list[str]) -> float:
    return figures["genboost"]["loss"] / min(figures[peer]["loss"] for peer in peers)


def accuracies(results: list[Figures]) -> list[str]:
    """Ours and the best peer's, in the mean. Numbers have none."""
    if "accuracy" not in results[0]["genboost"]:
        return []
    ours = fmean(figures["genboost"]["accuracy"] for figures in results)
    best = fmean(max(figures[peer]["accuracy"] for peer in PEERS) for figures in results)
    return [f"{ours:.2f} / {best:.2f}"]


def seconds(results: list[Figures], clock: str) -> str:
    means = (fmean(figures[learner][clock] for figures in results) for learner in LEARNERS)
    return " / ".join(f"{mean:.1f}" for mean in means)


def report(tables: list[Table], options: argparse.Namespace) -> None:
    """Measures tables of one task, and prints their rows."""
    has_classes = tables[0].has_classes
    heading(
        "Classes, by log loss" if has_classes else "Numbers, by root mean squared error",
        "Table",
        "Rows × columns" + ", classes" * has_classes,
        "Ours over the best peer's",
        *LEARNERS,
        *["Accuracy, ours / best peer's"] * has_classes,
        f"Seconds ({options.clock}), in that order",
    )
    results = []
    for table in tables:
        results.append(figures := measure(table, options))
        losses = [f"{figures[learner]['loss']:.4g}" for learner in LEARNERS]
        ratio = f"{loss_ratio(figures, PEERS):.3f}"
        ending = [*accuracies([figures]), seconds([figures], options.clock)]
        row([table.name, table.size(), ratio, *losses, *ending])

    def summarise(name: str, middle: Callable[[list[float]], float], ending: list[str]) -> None:
        best, *by_peer = (
            f"{middle([loss_ratio(figures, peers) for figures in results]):.3f}"
            for peers in [PEERS, *([peer] for peer in PEERS)]
        )
        row([f"**Ours over theirs, {name}**", "", f"**{best}**", "", *by_peer, *ending])

    means = [*accuracies(results), seconds(results, options.clock)]
    summarise("geometric mean", geometric_mean, means)
    # A table that is nearly free of errors can have any ratio, which sways a mean.
    summarise("median", median, [""] * len(means))


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="cargo xtask bench tables", description=__doc__)
    parser.add_argument("--program", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--threads", type=int, default=1, help="for every learner (default 1)")
    parser.add_argument("--effort", choices=["fast", "normal", "best"], default="normal")
    parser.add_argument(
        "--clock",
        choices=["processor", "wall"],
        default="processor",
        help="the seconds to print (default processor, which a busy machine disturbs less)",
    )
    for flag, target in [("--table", "classes"), ("--number-table", "numbers")]:
        parser.add_argument(
            flag,
            nargs="+",
            action="append",
            default=[],
            metavar=("TARGET FILE", "TEST_FILE"),
            help=f"a CSV file of {target}, in place of the packaged tables; may be repeated",
        )
    parser.add_argument(
        "--peers", type=Path, help="a JSON file that keeps the other libraries' figures for reruns"
    )
    options = parser.parse_args()
    if any(len(table) not in (2, 3) for table in options.table + options.number_table):
        parser.error("a table takes a target column, a file and perhaps a test file")
    return options


def main() -> None:
    options = arguments()
    tables = [own_table(True, *table) for table in options.table]
    tables += [own_table(False, *table) for table in options.number_table]
    tables = tables or list(packaged_tables())
    for has_classes in [True, False]:
        if alike := [table for table in tables if table.has_classes == has_classes]:
            report(alike, options)


if __name__ == "__main__":
    main()
