"""What the benchmarks share. Each fit runs in a process of its own, one after another."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
MIB = 1 << 20

# The paper's recipe, spelt out so that both sides read the same numbers.
RECIPE: Json = {
    "method": "dense",
    "batch_size": 64,
    "optimizer": {"sgd": {"momentum": 0.9}},
    "learning_rate": 0.01,
    "weight_decay": 1e-4,
    "schedule": "constant",
    "step": {"constant": 1.0},
}


def parser(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"cargo xtask bench {name}", description=description)
    parser.add_argument("--program", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--threads", type=int, default=2, help="on each side (default: 2)")
    return parser


class Jobs:
    """Runs our program and the PyTorch peer on the same exported rows."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.program: str = arguments.program
        self.threads: int = arguments.threads
        self.folder = tempfile.TemporaryDirectory(prefix="genboost-bench-")

    def export(self, dataset: str, train_rows: int, test_rows: int = 5000) -> Json:
        job = {"dataset": dataset, "train_rows": train_rows, "test_rows": test_rows}
        return answer([self.program], {"export": job | {"folder": self.folder.name}})

    def peak(self) -> Json:
        return answer([self.program], {"peak": {"threads": self.threads}})

    def ours(self, data: Json, settings: Json, **options: Any) -> Json:
        return answer([self.program], {"fit": self.fit(data, settings) | options})

    def pytorch(self, data: Json, settings: Json, **options: Any) -> Json:
        peer = Path(__file__).with_name(f"{settings.get('block', 'dense')}_pytorch.py")
        return answer([sys.executable, str(peer)], self.fit(data, settings) | options)

    def fit(self, data: Json, settings: Json) -> Json:
        return {"data": data, "settings": RECIPE | settings, "threads": self.threads}


def answer(command: list[str], job: Json) -> Json:
    """The program's answer to the job, with the most memory that it held as `peak_bytes`."""
    process = subprocess.Popen([*command, json.dumps(job)], stdout=subprocess.PIPE)
    assert process.stdout
    with process.stdout:
        output = process.stdout.read()
    _, peak_bytes = wait_for(process, Path(command[-1]).name)
    return json.loads(output) | {"peak_bytes": peak_bytes}


def wait_for(process: subprocess.Popen[bytes], name: str) -> tuple[float, int]:
    """Its seconds of processor time, and the most bytes that it held. A failure ends the script."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{name} ended with status {process.returncode}")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit


def missing_peer(error: ModuleNotFoundError) -> str:
    return (
        f"{error}. Run `pip install --target target/peers -r benchmarks/tables-requirements.txt`,"
        " then this again with PYTHONPATH=target/peers."
    )


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(columns)
    row("---" for _ in columns)


def row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def times(ratio: float) -> str:
    return f"{ratio:.1f}x"
