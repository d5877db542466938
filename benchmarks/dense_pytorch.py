"""The `dense` method in careful PyTorch: frozen features are computed once and kept in one tensor,
batches are indexed from it directly, the optimiser is fused, and no step reads a loss back.

It takes a fit as JSON and answers in JSON, as the `bench` program does.
"""

import json
import sys
import time
import timeit
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear

Json = dict[str, Any]
Layer = tuple[Tensor, Tensor]

# Rows that go through the network together outside training: enough for the products to run at
# full speed, and few enough for the features to stay in the cache.
PIECE_ROWS = 1024
SINGLE_CALLS = 200


def block(inputs: int, width: int, device: str) -> Layer:
    weight = torch.nn.init.xavier_uniform_(torch.empty(width, inputs, device=device))
    return weight.requires_grad_(), torch.zeros(width, device=device, requires_grad=True)


class Round:
    """φ = φ_last + h(x) + g(Σ α_i φ_i), and a head on it. The first round is only h(x)."""

    def __init__(self, earlier: int, data: Json, width: int, device: str) -> None:
        self.h = block(data["columns"], width, device)
        self.g = block(width, width, device) if earlier else None
        self.alpha = (torch.arange(earlier, device=device) == earlier - 1).float().requires_grad_()
        head = torch.nn.Linear(width, data["classes"], device=device)
        self.head = head.weight, head.bias

    def features(self, x: Tensor, earlier: Tensor) -> Tensor:
        fresh = linear(x, *self.h).relu_()
        if self.g is None:
            return fresh
        mixture = (self.alpha @ earlier.flatten(1)).view_as(fresh)
        return (earlier[-1] + fresh).add_(linear(mixture, *self.g).relu_())

    def train(self, x: Tensor, y: Tensor, earlier: Tensor, settings: Json) -> None:
        groups: list[Json] = [{"params": [*self.h, *(self.g or ()), *self.head]}]
        if self.g is not None:
            groups.append({"params": [self.alpha], "weight_decay": 0.0})
        optimizer = torch.optim.SGD(
            groups,
            lr=settings["learning_rate"],
            momentum=settings["optimizer"]["sgd"]["momentum"],
            weight_decay=settings["weight_decay"],
            fused=True,
        )
        for _ in range(settings["epochs"]):
            for rows in torch.randperm(len(x), device=x.device).split(settings["batch_size"]):
                features = self.features(x.index_select(0, rows), earlier.index_select(1, rows))
                loss = cross_entropy(linear(features, *self.head), y.index_select(0, rows))
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()


def fit(x: Tensor, y: Tensor, data: Json, settings: Json) -> tuple[list[Round], float]:
    """The rounds, and the last one's loss on the training rows. Like ours, it scores each round."""
    width, rounds, loss = settings["width"], [], 0.0
    layers = x.new_empty(settings["rounds"], len(x), width)
    for earlier in range(settings["rounds"]):
        new = Round(earlier, data, width, x.device.type)
        new.train(x, y, layers[:earlier], settings)
        with torch.no_grad():
            for start in range(0, len(x), PIECE_ROWS):
                rows = slice(start, start + PIECE_ROWS)
                layers[earlier, rows] = new.features(x[rows], layers[:earlier, rows])
            loss = cross_entropy(linear(layers[earlier], *new.head), y).item()
        rounds.append(new)
    return rounds, loss


@torch.inference_mode()
def scores(rounds: list[Round], x: Tensor) -> Tensor:
    if len(x) > PIECE_ROWS:
        return torch.cat([scores(rounds, piece) for piece in x.split(PIECE_ROWS)])
    layers = x.new_empty(len(rounds), len(x), len(rounds[0].h[1]))
    for earlier, current in enumerate(rounds):
        layers[earlier] = current.features(x, layers[:earlier])
    return linear(layers[-1], *rounds[-1].head)


def read(path: str, columns: int, device: str) -> tuple[Tensor, Tensor]:
    table = torch.from_numpy(np.fromfile(path, dtype="<f4")).view(-1, columns + 1).to(device)
    return table[:, 1:].contiguous(), table[:, 0].long()


def main() -> None:
    job = json.loads(sys.argv[1])
    data, settings, device = job["data"], job["settings"], job.get("device", "cpu")
    torch.set_flush_denormal(True)
    torch.set_num_threads(job["threads"])
    if device.startswith("cuda:"):
        torch.cuda.set_device(device)
    x, y = read(data["train"], data["columns"], device)
    test_x, test_y = read(data["test"], data["columns"], device)

    # PyTorch's first steps import modules and start threads, which is not its arithmetic.
    fit(x[:256], y[:256], data, settings | {"rounds": 2, "epochs": 1})
    torch.manual_seed(0)
    start = time.perf_counter()
    rounds, loss = fit(x, y, data, settings)
    answer = {"seconds": time.perf_counter() - start, "loss": loss, "version": torch.__version__}
    answer["accuracy"] = (scores(rounds, test_x).argmax(1) == test_y).float().mean().item()
    if job.get("predict"):

        def best_seconds(rows: Tensor, calls: int) -> float:
            return min(timeit.repeat(lambda: scores(rounds, rows), number=calls, repeat=3)) / calls

        answer["batch_seconds"] = best_seconds(test_x, 1)
        answer["row_seconds"] = best_seconds(test_x[:1], SINGLE_CALLS)
    print(json.dumps(answer))


if __name__ == "__main__":
    main()
