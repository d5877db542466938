"""Checks the libtorch engine on a GPU against the CPU, then times it beside PyTorch there."""

import sys

from jobs import Jobs, Json, against, heading, parser, row

ADAM: Json = {"optimizer": {"adamw": {"beta1": 0.9, "beta2": 0.95}}, "learning_rate": 1e-3}
TUNED: Json = ADAM | {"dropout": 0.1, "label_smoothing": 0.1, "normalize": True}
METHODS = ["additive", "std", "dense", "cmplx", "hybrid", "end-to-end"]
CHECKS: list[tuple[str, Json]] = [
    *[(method, {"method": method}) for method in METHODS],
    ("gradient update", {"update": "gradient"}),
    ("exponential loss", {"loss": "exponential"}),
    ("AdamW, dropout, smoothing", TUNED),
    ("convolutions", {"block": "conv", "width": 16}),
]
# Of the largest score. A GPU sums in another order, and convolves in reduced precision.
TOLERANCE = {"dense": 1e-3, "conv": 5e-2}


def check(jobs: Jobs, device: str) -> bool:
    data, agrees = jobs.export("sim3", 601, 64), True
    heading(f"Scores after 3 rounds of 10 steps, {device} against the CPU", "Fit", "Difference", "")
    for name, changes in CHECKS:
        settings: Json = {"rounds": 3, "width": 67, "epochs": 1} | changes
        block = settings.get("block", "dense")
        image = [4, 4, 2] if block == "conv" else None
        # Dense blocks are checked against the CPU engine, which shares no code with libtorch.
        expected = jobs.ours(data, settings, image=image, device="cpu" if image else None)["scores"]
        got = jobs.ours(data, settings, image=image, device=device)["scores"]
        gaps = [abs(a - b) for a, b in zip(expected, got, strict=True)]
        difference = max(gaps) / max(map(abs, expected))
        agrees &= difference <= TOLERANCE[block]
        row([name, f"{difference:.0e}", "ok" if difference <= TOLERANCE[block] else "too large"])
    return agrees


def time(jobs: Jobs, device: str, rows: int) -> None:
    data = jobs.export("sim3", rows)
    heading(f"3 `dense` rounds of {rows:,} rows on {device}", "Width", "Ours", "PyTorch", "Ratio")
    for width in (256, 1024):
        settings = {"rounds": 3, "width": width, "epochs": 1}
        ours = jobs.ours(data, settings, device=device)["seconds"]
        peer = jobs.pytorch(data, settings, device=device)["seconds"]
        row([width, f"{ours:.2f} s", f"{peer:.2f} s", against(peer / ours, 1.5)])


def main() -> None:
    options = parser("gpu", __doc__)
    options.add_argument("--device", default="cuda", help="cuda, cuda:N, or cpu to try the script")
    options.add_argument("--rows", type=int, default=1_000_000, help="in the timed fits")
    arguments = options.parse_args()
    jobs = Jobs(arguments)
    if not check(jobs, arguments.device):
        sys.exit(f"{arguments.device} disagrees with the CPU")
    time(jobs, arguments.device, arguments.rows)


if __name__ == "__main__":
    main()
