"""Writes pytorch_reference.json: a few full-batch steps of each method, in plain PyTorch.

Run `cargo xtask python crates/models/tests/models/pytorch_reference.py` to make it again.
Starting weights and rows come from a formula, which pytorch.rs repeats.
"""

import json
from pathlib import Path

import torch
import torch.nn.functional as F

ROWS, INPUTS, CLASSES = 7, 3, 3
IMAGE = (5, 6)
METHODS = ["additive", "std", "dense", "cmplx", "hybrid", "end-to-end"]
CONV = {"block": "conv", "head_pool": 2, "growth": 1}
BASE = {
    "rounds": 3,
    "width": 5,
    "epochs": 4,
    "learning_rate": 0.05,
    "weight_decay": 0.01,
    "step": {"constant": 1.0},
}
CASES = [
    *({"method": m} for m in METHODS),
    {"method": "cmplx", "growth": -1},
    {"method": "dense", "step": {"decaying": {"scale": 0.8, "power": 0.7}}},
    {"method": "dense", "optimizer": {"adamw": {"beta1": 0.9, "beta2": 0.95}}},
    {"method": "std", "label_smoothing": 0.1},
    {"method": "std", "loss": "exponential"},
    *(CONV | {"method": m} for m in METHODS),
    *(CONV | {"method": m, "pool": True} for m in ["cmplx", "hybrid"]),
]


def wave(rows, columns, phase):
    index = torch.arange(rows * columns, dtype=torch.float64)
    return (0.5 * torch.sin(phase + index * index)).float().view(rows, columns)


def linear(outputs, inputs, phase):
    weight, bias = wave(outputs, inputs, phase), wave(1, outputs, phase + 0.5)[0]
    return [weight.clone().requires_grad_(), bias.clone().requires_grad_()]


def fit_to(features, width, size):
    """Pads or cuts the features or channels, and max-pools images down to `size`."""
    if features.dim() == 2:
        return F.pad(features, (0, width - features.shape[1]))
    while features.shape[2:] != size:
        features = F.max_pool2d(features, 2, ceil_mode=True)
    return F.pad(features, (0, 0, 0, 0, 0, width - features.shape[1]))


class Layer:
    """A dense or convolutional layer with its ReLU."""

    def __init__(self, case, outputs, inputs, phase):
        if "block" not in case:
            self.norm, self.parameters = None, linear(outputs, inputs, phase)
            return
        kernels = wave(outputs, 9 * inputs, phase).view(outputs, 3, 3, inputs).permute(0, 3, 1, 2)
        # No momentum is an even average, which the engine also takes over its first ten steps.
        self.norm = torch.nn.BatchNorm2d(outputs, momentum=None)
        self.parameters = [kernels.contiguous().requires_grad_(), *self.norm.parameters()]

    def __call__(self, z, training):
        if self.norm is None:
            return F.relu(F.linear(z, *self.parameters))
        return F.relu(self.norm.train(training)(F.conv2d(z, self.parameters[0], padding=1)))


class Block:
    """Round t's transformer, from the features of the rounds before it."""

    def __init__(self, case, t):
        method = case["method"]
        growth = case.get("growth", case["width"] // 5) if method in ("cmplx", "hybrid") else 0
        self.width = case["width"] + growth * (t - 1)
        self.halvings = t - 1 if case.get("pool") else 0
        self.size = tuple(-(-side // 2**self.halvings) for side in IMAGE)
        decay = case["step"].get("decaying", {"scale": 1.0, "power": 0.0})
        self.eta = decay["scale"] * t ** -decay["power"]
        reads_x = t == 1 or method in ("additive", "dense", "hybrid")
        reads_phi = t > 1 and method != "additive"
        self.h = Layer(case, self.width, INPUTS, t) if reads_x else None
        self.g = Layer(case, self.width, self.width - growth, t + 10) if reads_phi else None
        self.weights = [p for layer in (self.h, self.g) if layer for p in layer.parameters]
        mixes = reads_x and reads_phi
        self.alpha = [torch.tensor([0.0] * (t - 2) + [1.0], requires_grad=True)] if mixes else []

    def __call__(self, x, earlier, training):
        phi = fit_to(earlier[-1], self.width, self.size) if earlier else 0
        if self.h:
            phi = phi + self.eta * self.h(fit_to(x, INPUTS, self.size), training)
        if self.g:
            fitted = [fit_to(f, earlier[-1].shape[1], self.size) for f in earlier]
            z = fitted[-1]
            if self.alpha:
                z = sum(a * f for a, f in zip(self.alpha[0], fitted, strict=True))
            phi = phi + self.eta * self.g(z, training)
        return phi

    def head_input(self, phi):
        if phi.dim() == 2:
            return phi
        return F.avg_pool2d(phi, 1 if self.halvings else 2).permute(0, 2, 3, 1).flatten(1)


def risk(case, scores, y):
    if case.get("loss") == "exponential":
        return (scores - scores[torch.arange(ROWS), y, None]).exp().sum(1).mean().log()
    return F.cross_entropy(scores, y, label_smoothing=case.get("label_smoothing", 0.0))


def scores_by_round(case):
    x, y = 4 * wave(ROWS, INPUTS, 0), torch.arange(ROWS) % CLASSES
    if "block" in case:
        pixels = wave(ROWS, IMAGE[0] * IMAGE[1] * INPUTS, 0)
        x = 4 * pixels.view(ROWS, *IMAGE, INPUTS).permute(0, 3, 1, 2).contiguous()
    blocks = [Block(case, t) for t in range(1, case["rounds"] + 1)]
    rounds = [blocks] if case["method"] == "end-to-end" else [[block] for block in blocks]
    frozen, result = [], []
    for trained in rounds:
        last = trained[-1]
        head = linear(CLASSES, last.head_input(fit_to(x, last.width, last.size)).shape[1], 20)
        groups = [
            {"params": head + [p for block in trained for p in block.weights]},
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
                layers.append(block(x, layers, training=step < case["epochs"]))
            scores = F.linear(last.head_input(layers[-1]), *head)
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
