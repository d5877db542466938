"""Times whole `dense` fits and their predictions, on the CPU engine and in PyTorch."""

import sys

from jobs import Jobs, Json, heading, parser, row, times

ROUNDS = 5
# Data set, width, training rows and epochs a round. They keep each PyTorch fit under a minute.
FITS = [
    ("letter", 128, 15_000, 20),
    ("letter", 256, 15_000, 15),
    ("letter", 1024, 15_000, 4),
    ("sim3", 128, 30_000, 10),
    ("sim3", 256, 30_000, 7),
    ("sim3", 1024, 15_000, 4),
]
# Narrower blocks are always in f32.
BF16_WIDTH = 512
# The two sides draw different starting weights and batches, and short fits are noisy.
ACCURACY_TOLERANCE = 0.03


def operations(data: Json, width: int, epochs: int) -> int:
    """Twice the multiply-adds in the matrix products of a fit, the zeros that we skip included."""
    by_row = 0
    for number in range(1, ROUNDS + 1):
        blocks = width * (data["columns"] + (width if number > 1 else 0))
        head = width * data["classes"]
        alpha = width * width if number > 2 else 0
        by_row += epochs * (2 * blocks + 3 * head + alpha) + blocks + head
    return 2 * by_row * data["rows"]


def main() -> None:
    options = parser("dense", __doc__)
    options.add_argument("--longer", type=int, default=1, metavar="N", help="N times the epochs")
    options.add_argument("--data", choices=["letter", "sim3"], help="only this data set")
    options.add_argument("--width", type=int, choices=[128, 256, 1024], help="only this width")
    arguments = options.parse_args()
    jobs = Jobs(arguments)
    peak = jobs.peak()
    print(
        f"Peak: {peak['flops'] / 1e9:.0f} GFLOP/s, {jobs.threads} threads, {peak['instructions']}"
    )

    heading(
        f"Whole fits of {ROUNDS} rounds",
        *["Data", "Width", "Rows x epochs", "Ours", "PyTorch", "Ratio", "Share of peak"],
        "Accuracy, ours / PyTorch",
        "Training loss",
    )
    results, rounded = [], []
    for dataset, width, rows, epochs in FITS:
        if arguments.data not in (None, dataset) or arguments.width not in (None, width):
            continue
        data, epochs = jobs.export(dataset, rows), epochs * arguments.longer
        settings = {"rounds": ROUNDS, "width": width, "epochs": epochs}
        ours = jobs.ours(data, settings, predict=True)
        if width >= BF16_WIDTH:
            rounded.append((dataset, width, ours, jobs.ours(data, settings, bf16=True)))
        peer = jobs.pytorch(data, settings, predict=True)
        share = operations(data, width, epochs) / ours["seconds"] / peak["flops"]
        row(
            [dataset, width, f"{data['rows']:,} x {epochs}"]
            + [f"{side['seconds']:.2f} s" for side in (ours, peer)]
            + [times(peer["seconds"] / ours["seconds"])]
            + [f"{share:.0%}", f"{ours['accuracy']:.1%} / {peer['accuracy']:.1%}"]
            + [f"{ours['loss']:.3f} / {peer['loss']:.3f}"]
        )
        results.append((dataset, width, ours, peer))

    heading("The same fits in bf16", "Data", "Width", "bf16", "f32", "Ratio", "Accuracy")
    for dataset, width, f32, bf16 in rounded:
        row(
            [dataset, width, f"{bf16['seconds']:.2f} s", f"{f32['seconds']:.2f} s"]
            + [times(f32["seconds"] / bf16["seconds"])]
            + [f"{bf16['accuracy']:.1%} / {f32['accuracy']:.1%}"]
        )

    heading(
        "Prediction with those models",
        *["Data", "Width", "5,000 rows, ours / PyTorch", "Ratio", "One row", "Ratio"],
    )
    for dataset, width, ours, peer in results:
        cells: list[object] = [dataset, width]
        for key, scale, unit in [("batch_seconds", 1e3, "ms"), ("row_seconds", 1e6, "µs")]:
            cells.append(f"{ours[key] * scale:.1f} / {peer[key] * scale:.1f} {unit}")
            cells.append(times(peer[key] / ours[key]))
        row(cells)

    for dataset, width, ours, peer in results + rounded:
        if abs(ours["accuracy"] - peer["accuracy"]) > ACCURACY_TOLERANCE:
            sys.exit(f"the two sides reach different accuracies on {dataset} at width {width}")


if __name__ == "__main__":
    main()
