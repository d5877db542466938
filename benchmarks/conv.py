"""Times whole `std` fits with convolutional blocks, on both engines and in plain f32 PyTorch."""

import sys

from jobs import Jobs, Json, heading, parser, row, times

ROUNDS = 3
# Data set, the shape of an image, channels, training rows and epochs a round.
FITS = [
    ("fashion-mnist", [28, 28, 1], 32, 4096, 2),
    ("cifar10", [32, 32, 3], 64, 2048, 2),
    ("cifar10", [32, 32, 3], 128, 1024, 2),
]
TEST_ROWS = 2000
# The two sides draw different starting weights and batches, and these fits are very short.
ACCURACY_TOLERANCE = 0.06


def main() -> None:
    jobs = Jobs(parser("conv", __doc__).parse_args())
    heading(
        f"Whole fits of {ROUNDS} rounds",
        *["Data", "Channels", "Rows x epochs", "PyTorch", "CPU engine", "Ratio"],
        *["libtorch engine", "Ratio", "Accuracy, in that order"],
    )
    agree = True
    for dataset, image, width, rows, epochs in FITS:
        data = jobs.export(dataset, rows, TEST_ROWS)
        settings: Json = {"method": "std", "block": "conv", "rounds": ROUNDS, "width": width}
        # At the usual rate, the last few batches would decide the accuracy.
        settings |= {"epochs": epochs, "learning_rate": 0.003}
        peer = jobs.pytorch(data, settings, image=image)
        ours = [jobs.ours(data, settings, image=image, device=device) for device in (None, "cpu")]
        cells = [dataset, width, f"{data['rows']:,} x {epochs}", f"{peer['seconds']:.2f} s"]
        for side in ours:
            agree &= abs(side["accuracy"] - peer["accuracy"]) <= ACCURACY_TOLERANCE
            cells += [f"{side['seconds']:.2f} s", times(peer["seconds"] / side["seconds"])]
        row([*cells, " / ".join(f"{side['accuracy']:.1%}" for side in (peer, *ours))])
    if not agree:
        sys.exit("the two sides reach different accuracies")


if __name__ == "__main__":
    main()
