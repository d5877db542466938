"""Checks the libtorch engine on a GPU against the CPU, then times it beside PyTorch there.

It generates its data. On a host with PyTorch 2.11.0 and no compiler, copy this folder and the
built `bench` program, and run `python3 gpu.py --program PATH`.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from jobs import Jobs, Json, heading, parser, row

ADAM: Json = {"optimizer": {"adamw": {"beta1": 0.9, "beta2": 0.95}}, "learning_rate": 1e-3}
TUNED: Json = ADAM | {"dropout": 0.1, "label_smoothing": 0.1, "normalize": True}
CONV: Json = {"block": "conv", "width": 32, "learning_rate": 0.001}
POOLED: Json = CONV | {"method": "std", "widths": [16, 32, 32], "width": 16, "pool": True}
AUGMENTED: Json = {"shift": 2, "flip": True, "layers": [2], "head_widths": [16]}
METHODS = ["additive", "std", "dense", "cmplx", "hybrid", "reweighted", "end-to-end"]
# A name, the changes to the paper's recipe, and whether to keep to f32.
CHECKS: list[tuple[str, Json, bool]] = [
    *[(method, {"method": method}, True) for method in METHODS],
    ("gradient update", {"update": "gradient"}, True),
    ("exponential loss", {"loss": "exponential"}, True),
    ("AdamW, dropout, smoothing", TUNED, True),
    ("whitened, two layers", {"method": "reweighted", "whiten": True, "layers": [1, 2]}, True),
    ("convolutions", CONV, True),
    ("pooled convolutions", POOLED, True),
    ("shifts, flips, two layers, hidden heads", POOLED | AUGMENTED, True),
    ("convolutions, default precision", CONV, False),
]
IMAGE = [28, 28, 1]
# Of the largest score, after a fit and for the same weights. TF32 would fail the second.
TOLERANCES = {True: (5e-3, 2e-5), False: (5e-2, 5e-2)}
CHECKS_AT_ONCE = 4


def difference(expected: list[float], got: list[float]) -> float:
    return max(abs(a - b) for a, b in zip(expected, got, strict=True)) / max(map(abs, expected))


def check(jobs: Jobs, device: str) -> bool:
    table, images = jobs.export("sim3", 601, 64), jobs.export("convex-generated", 601, 64)

    def run(case: tuple[str, Json, bool]) -> tuple[list[str], bool]:
        name, changes, f32 = case
        settings = {"rounds": 3, "width": 67, "epochs": 1} | changes
        data, image = (images, IMAGE) if "block" in changes else (table, None)
        on_cpu = jobs.ours(data, settings, image=image)
        first, second = (
            jobs.ours(data, settings, image=image, device=device, f32=f32) for _ in range(2)
        )
        gaps = [difference(cpu, first["scores"]) for cpu in (on_cpu["scores"], first["reloaded"])]
        repeats = first["file"] == second["file"]
        passes = repeats and all(a <= b for a, b in zip(gaps, TOLERANCES[f32], strict=True))
        cells = [name, *(f"{gap:.0e}" for gap in gaps), "same" if repeats else "differs"]
        return [*cells, "ok" if passes else "FAILS"], passes

    heading(
        f"3 rounds of 10 steps, {device} against the CPU engine",
        *["Fit", "Scores after a fit on each", "Scores of the saved model", "File, fitted twice", ""],
    )
    with ThreadPoolExecutor(CHECKS_AT_ONCE) as pool:
        results = list(pool.map(run, CHECKS))
    for cells, _ in results:
        row(cells)
    return all(passes for _, passes in results)


def time(jobs: Jobs, device: str, rows: int) -> None:
    def compare(name: str, data: Json, settings: Json, **options: object) -> None:
        settings = {"rounds": 3, "epochs": 1} | settings
        ours = jobs.ours(data, settings, device=device, **options)["seconds"]
        peer = jobs.pytorch(data, settings, device=device, **options)["seconds"]
        row([name, f"{data['rows']:,}", f"{ours:.2f} s", f"{peer:.2f} s", f"{peer / ours:.1f}"])

    heading(f"3 rounds of an epoch on {device}", "Fit", "Rows", "Ours", "PyTorch", "Ratio")
    table, images = jobs.export("sim3", rows), jobs.export("convex-generated", rows // 25, 500)
    for width in (256, 1024):
        compare(f"`dense`, {width} units", table, {"width": width})
    for f32, precision in ((True, "f32"), (False, "each side's default precision")):
        settings = {"method": "std", "block": "conv", "width": 128, "epochs": 8}
        name = f"`std`, 128 channels, 8 epochs, {precision}"
        compare(name, images, settings, image=IMAGE, f32=f32)


def main() -> None:
    options = parser("gpu", __doc__)
    options.add_argument("--device", default="cuda", help="cuda, cuda:N, or cpu to try the script")
    options.add_argument("--rows", type=int, default=200_000, help="in the timed dense fits")
    arguments = options.parse_args()
    # A program that was built elsewhere finds libtorch in this host's PyTorch.
    folders = [str(Path(torch.__file__).with_name("lib")), os.environ.get("LD_LIBRARY_PATH")]
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
    if arguments.device != "cpu":
        print(f"{torch.cuda.get_device_name(arguments.device)}, PyTorch {torch.__version__}")
    jobs = Jobs(arguments)
    agrees = check(jobs, arguments.device)
    time(jobs, arguments.device, arguments.rows)
    if not agrees:
        sys.exit(f"{arguments.device} fails a check")


if __name__ == "__main__":
    main()
