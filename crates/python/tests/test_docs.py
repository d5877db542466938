"""The docs' programs, as they are written."""

import re
from pathlib import Path

import numpy as np
import pytest
from support import QUICK, orders

from genboost import GenBoostClassifier

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names_after(page):
    names = {}
    for program in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL):
        exec(program, names)
    return names


def test_the_readme(capsys):
    names_after("README.md")
    assert "With 95% confidence, this model is wrong on at most" in capsys.readouterr().out


def test_the_python_page(capsys):
    assert names_after("docs/python.md")["features"].shape == (72, 64)
    assert "Certified: the error on new rows is at most" in capsys.readouterr().out


def test_the_onnx_page():
    frame, late, _ = orders()
    model = GenBoostClassifier(**QUICK).fit(frame, late)
    model.to_onnx("model.onnx")
    labels, _ = names_after("docs/onnx.md")["run"]("model.onnx", frame)
    assert np.array_equal(labels, model.predict(frame))
