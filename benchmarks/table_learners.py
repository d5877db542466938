"""The learners of `cargo xtask bench tables`. Each predicts a table's test rows."""

import io
import logging
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from table_sources import Table
from xgboost import XGBClassifier, XGBRegressor

PEERS = ["XGBoost", "LightGBM", "CatBoost", "RealMLP"]


def processor_seconds() -> float:
    return sum(os.times()[:4])


class Stopwatch:
    def __enter__(self) -> "Stopwatch":
        self.wall, self.processor = -time.perf_counter(), -processor_seconds()
        return self

    def __exit__(self, *_: object) -> None:
        self.wall += time.perf_counter()
        self.processor += processor_seconds()


def run_genboost(command: str, flags: list[str], table: Table) -> tuple[np.ndarray, Stopwatch]:
    """Its time includes starting, reading the CSV file and writing the model."""
    with tempfile.TemporaryDirectory() as folder:
        train_file, test_file, model = (f"{folder}/{n}" for n in ["train.csv", "test.csv", "model"])
        target = [f"class{label}" for label in table.target] if table.has_classes else table.target
        table.features.assign(target=target).iloc[table.train].to_csv(train_file, index=False)
        table.features.iloc[table.test].to_csv(test_file, index=False)
        run = partial(subprocess.run, capture_output=True, text=True)
        task = "--task=classify" if table.has_classes else "--task=regress"
        with Stopwatch() as stopwatch:
            done = run([command, "fit", train_file, "--target=target", f"--out={model}", task, *flags])
        if done.returncode == 0:
            done = run([command, "predict", model, test_file, *["--proba"] * table.has_classes])
        if done.returncode != 0:
            sys.exit(f"genboost failed on {table.name}:\n{done.stderr}")
    output = pd.read_csv(io.StringIO(done.stdout))
    if not table.has_classes:
        return output["prediction"].to_numpy(), stopwatch
    by_class = output.drop(columns="prediction")
    by_class = by_class.rename(columns=lambda name: int(name.rpartition("class")[2]))
    return by_class.sort_index(axis=1).to_numpy(), stopwatch


def run_peer(name: str, threads: int, table: Table) -> tuple[np.ndarray, Stopwatch]:
    """Each library gets text columns as categories, and handles them in its own way."""
    text = list(table.features.select_dtypes("object").columns)
    features = table.features.fillna(dict.fromkeys(text, "missing"))
    features = features.astype(dict.fromkeys(text, "category"))
    if name == "RealMLP":
        features = without_gaps(features, table.train)
    model = peer(name, threads, table.has_classes, text)
    with Stopwatch() as stopwatch:
        model.fit(features.iloc[table.train], table.target[table.train])
    predict = model.predict_proba if table.has_classes else model.predict
    return predict(features.iloc[table.test]), stopwatch


def peer(name: str, threads: int, has_classes: bool, text: list[str]) -> Any:
    if name == "XGBoost":
        model = XGBClassifier if has_classes else XGBRegressor
        return model(n_jobs=threads, enable_categorical=True)
    if name == "LightGBM":
        return (LGBMClassifier if has_classes else LGBMRegressor)(n_jobs=threads, verbose=-1)
    if name == "CatBoost":
        model = CatBoostClassifier if has_classes else CatBoostRegressor
        return model(thread_count=threads, cat_features=text, verbose=0, allow_writing_files=False)
    # It loads PyTorch, which takes seconds.
    from pytabkit import RealMLP_TD_Classifier, RealMLP_TD_Regressor

    logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
    model = RealMLP_TD_Classifier if has_classes else RealMLP_TD_Regressor
    return model(n_threads=threads, device="cpu", random_state=0)


def without_gaps(features: pd.DataFrame, train: np.ndarray) -> pd.DataFrame:
    """RealMLP refuses missing numbers, so each becomes the training rows' median and a flag."""
    gaps = features.select_dtypes("number").isna()
    gaps = gaps.loc[:, gaps.any()]
    filled = features.fillna(features[gaps.columns].iloc[train].median())
    return filled.join(gaps.astype(float).add_suffix(" is missing"))
