"""Writes pytorch_reference.json: a few full-batch steps of each method, in plain PyTorch.

Run `cargo xtask python crates/models/tests/models/pytorch_reference.py` to make it again.
Starting weights and rows come from a formula, which pytorch.rs repeats.
"""

import json
from pathlib import Path

import torch
import torch.nn.functional as F

ROWS, INPUTS, CLASSES = 7, 3, 3
BASE = {
    "rounds": 3,
    "width": 5,
    "epochs": 4,
    "learning_rate": 0.05,
    "weight_decay": 0.01,
    "step": {"constant": 1.0},
}
CASES = [
    *({"method": m} for m in ["additive", "std", "dense", "cmplx", "hybrid", "end-to-end"]),
    {"method": "cmplx", "growth": -1},
    {"method": "dense", "step": {"decaying": {"scale": 0.8, "power": 0.7}}},
    {"method": "dense", "optimizer": {"adamw": {"beta1": 0.9, "beta2": 0.95}}},
    {"method": "std", "label_smoothing": 0.1},
    {"method": "std", "loss": "exponential"},
]


def wave(rows, columns, phase):
    index = torch.arange(rows * columns, dtype=torch.float64)
    return (0.5 * torch.sin(phase + index * index)).float().view(rows, columns)


def linear(outputs, inputs, phase):
    weight, bias = wave(outputs, inputs, phase), wave(1, outputs, phase + 0.5)[0]
    return [weight.clone().requires_grad_(), bias.clone().requires_grad_()]


def pad(features, width):
    return F.pad(features, (0, width - features.shape[1]))


class Block:
    """Round t's transformer, from the features of the rounds before it."""

    def __init__(self, case, t):
        self.method, self.t = case["method"], t
        growth = case.get("growth", case["width"] // 5) if self.method in ("cmplx", "hybrid") else 0
        self.width = case["width"] + growth * (t - 1)
        decay = case["step"].get("decaying", {"scale": 1.0, "power": 0.0})
        self.eta = decay["scale"] * t ** -decay["power"]
        self.reads_x = t == 1 or self.method in ("additive", "dense", "hybrid")
        self.reads_phi = t > 1 and self.method != "additive"
        self.h = linear(self.width, INPUTS, t) if self.reads_x else []
        self.g = linear(self.width, self.width - growth, t + 10) if self.reads_phi else []
        mixes = self.reads_x and self.reads_phi
        self.alpha = [torch.tensor([0.0] * (t - 2) + [1.0], requires_grad=True)] if mixes else []

    def __call__(self, x, earlier):
        phi = pad(earlier[-1], self.width) if earlier else 0
        if self.reads_x:
            phi = phi + self.eta * F.relu(F.linear(x, *self.h))
        if self.reads_phi:
            z = earlier[-1]
            if self.alpha:
                z = sum(a * pad(f, z.shape[1]) for a, f in zip(self.alpha[0], earlier, strict=True))
            phi = phi + self.eta * F.relu(F.linear(z, *self.g))
        return phi


def risk(case, scores, y):
    if case.get("loss") == "exponential":
        return (scores - scores[torch.arange(ROWS), y, None]).exp().sum(1).mean().log()
    return F.cross_entropy(scores, y, label_smoothing=case.get("label_smoothing", 0.0))


def scores_by_round(case):
    x, y = 4 * wave(ROWS, INPUTS, 0), torch.arange(ROWS) % CLASSES
    blocks = [Block(case, t) for t in range(1, case["rounds"] + 1)]
    rounds = [blocks] if case["method"] == "end-to-end" else [[block] for block in blocks]
    frozen, result = [], []
    for trained in rounds:
        head = linear(CLASSES, trained[-1].width, 20)
        groups = [
            {"params": head + [p for block in trained for p in block.h + block.g]},
            {"params": [p for block in trained for p in block.alpha], "weight_decay": 0.0},
        ]
        options = {"lr": case["learning_rate"], "weight_decay": case["weight_decay"]}
        if "optimizer" in case:
            optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.95), **options)
        else:
            optimizer = torch.optim.SGD(groups, momentum=0.9, **options)
        for step in range(case["epochs"] + 1):
            layers = list(frozen)
            for block in trained:
                layers.append(block(x, layers))
            scores = F.linear(layers[-1], *head)
            if step < case["epochs"]:
                optimizer.zero_grad()
                risk(case, scores, y).backward()
                optimizer.step()
        frozen = [layer.detach() for layer in layers]
        result.append([round(score, 6) for score in scores.flatten().tolist()])
    return result


if __name__ == "__main__":
    cases = [BASE | case for case in CASES]
    lines = [json.dumps({"settings": case, "scores": scores_by_round(case)}) for case in cases]
    Path(__file__).with_suffix(".json").write_text("[\n" + ",\n".join(lines) + "\n]\n")
