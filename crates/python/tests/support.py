"""Made-up tables, and the installed command."""

import io
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd

QUICK = {"effort": "fast", "epochs": 3, "rounds": 2, "width": 16}
QUICK_FLAGS = [f"--{name}={value}" for name, value in QUICK.items()]
PROGRAM = Path(sys.executable).with_name("genboost")


def command(*arguments, code=0):
    done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done.stderr if code else done.stdout


def predicted(model, file, *flags):
    text = command("predict", model, file, "--verbatim", *flags)
    return pd.read_csv(io.StringIO(text), keep_default_na=False, float_precision="round_trip")


def python(script):
    """What a new interpreter prints."""
    arguments = [sys.executable, "-c", textwrap.dedent(script)]
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def orders(rows=600, seed=0):
    """A frame of every kind of column but text, whether each order was late, and its price."""
    rng = np.random.default_rng(seed)
    seconds = rng.integers(0, 400 * 86400, rows)
    frame = pd.DataFrame(
        {
            "kilos": rng.gamma(2, 3, rows).round(2),
            "boxes": pd.array(rng.integers(1, 9, rows), "Int64"),
            "by": pd.Categorical(rng.choice(["air", "road", "sea"], rows)),
            "town": rng.choice([f"Little Town {number}" for number in range(80)], rows),
            "fragile": pd.array(rng.random(rows) < 0.3, "boolean"),
            "sent": pd.Timestamp("1969-10-01") + pd.to_timedelta(seconds, "s"),
            "packing": pd.to_timedelta(rng.integers(60, 90000, rows), "s"),
        }
    )
    delay = (
        frame.kilos / 4
        + 2 * (frame.by == "sea")
        + 2 * (frame.sent.dt.hour > 15)
        + frame.fragile.astype(float)
        + frame.town.str.endswith(("1", "2", "3"))
        + rng.normal(0, 0.3, rows)
    )
    for name in frame:
        frame[name] = frame[name].mask(rng.random(rows) < 0.04)
    late = pd.Series(np.where(delay > 3.3, "late", "on time"), name="late")
    return frame, late, np.exp(delay / 2).rename("price")


def blobs(rows=200, classes=3, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, classes, rows)
    return rng.normal(size=(rows, 4)) + 4 * np.eye(4)[y], y
