"""Measures peak memory against depth, and what a memory limit costs, on Simulation 3."""

import sys

from jobs import MIB, Jobs, Json, heading, parser, row

WIDTH = 1024
DEPTH = 10
TEST_ROWS = 64


class Meter:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs = jobs
        self.within_limits = True
        tiny = jobs.ours(jobs.export("sim3", 64, TEST_ROWS), {"rounds": 1, "width": 1, "epochs": 1})
        # The program and its libraries, libtorch above all.
        self.at_rest = tiny["peak_bytes"]

    def fit(self, data: Json, method: str, rounds: int, **options: int) -> Json:
        settings = {"method": method, "rounds": rounds, "width": WIDTH, "epochs": 1}
        # Ten untrained stages on top of each other diverge at the usual rate.
        result = self.jobs.ours(data, settings | {"learning_rate": 1e-4}, **options)
        result["mib"] = (result["peak_bytes"] - self.at_rest) // MIB
        if "memory" in options and "needed" not in result:
            self.within_limits &= result["mib"] * MIB <= options["memory"]
        return result

    def limit(self, data: Json, rounds: int, layers: float) -> int:
        """The least memory that a `dense` fit accepts, and room for this many layers."""
        needed = self.fit(data, "dense", rounds, memory=0)["needed"]
        return needed + int(layers * data["rows"] * WIDTH * 4)


def by_depth(meter: Meter) -> None:
    data = meter.jobs.export("sim3", 8192, TEST_ROWS)
    heading(
        f"Peak MiB with {data['rows']:,} rows at width {WIDTH}",
        *["Depth", "`end-to-end`", "`std`", "`dense`", "`dense` at its least limit (the limit)"],
    )
    for depth in (2, 5, DEPTH):
        free = [meter.fit(data, method, depth)["mib"] for method in ("end-to-end", "std", "dense")]
        limit = meter.limit(data, depth, 0)
        least = meter.fit(data, "dense", depth, memory=limit)
        row([depth, *free, f"{least['mib']} ({limit // MIB})"])


def epochs(meter: Meter) -> None:
    data = meter.jobs.export("sim3", 16_384, TEST_ROWS)
    heading(f"One epoch at depth {DEPTH} with {data['rows']:,} rows", "Fit", "Seconds", "Peak MiB")
    limit = meter.limit(data, DEPTH, 1.5)
    fits: list[tuple[str, str, dict[str, int]]] = [
        ("`end-to-end`", "end-to-end", {}),
        ("`dense`, every layer kept", "dense", {}),
        (f"`dense`, one layer kept (limit {limit // MIB} MiB)", "dense", {"memory": limit}),
    ]
    for name, method, options in fits:
        result = meter.fit(data, method, DEPTH, **options)
        row([name, f"{result['steps_seconds'][-1]:.2f}", result["mib"]])


def by_rows(meter: Meter) -> None:
    heading(f"Three `dense` rounds of one epoch at width {WIDTH}", "Rows", "Seconds", "Peak MiB")
    for rows in (15_000, 150_000):
        result = meter.fit(meter.jobs.export("sim3", rows, TEST_ROWS), "dense", 3)
        row([f"{rows:,}", f"{result['seconds']:.2f}", result["mib"]])


def million(meter: Meter, whole: bool) -> None:
    data, limit = meter.jobs.export("sim3", 1_000_000, TEST_ROWS), 8_000_000_000
    heading(f"{DEPTH} `dense` rounds on a million rows in 8 GB", "Run", "Limit MiB", "Peak MiB")
    stop = {} if whole else {"stop_in_round": 2}
    result = meter.fit(data, "dense", DEPTH, memory=limit, **stop)
    row(["one epoch a round" if whole else "ended in round 2", limit // MIB, result["mib"]])


def main() -> None:
    options = parser("memory", __doc__)
    options.add_argument("--only", choices=["depth", "epochs", "rows", "million"])
    options.add_argument("--whole", action="store_true", help="finish the million-row fit")
    arguments = options.parse_args()
    meter = Meter(Jobs(arguments))
    print(f"Peaks leave out the {meter.at_rest // MIB} MiB that the program takes with no rows.")
    for name, part in [("depth", by_depth), ("epochs", epochs), ("rows", by_rows)]:
        if arguments.only in (None, name):
            part(meter)
    if arguments.only in (None, "million"):
        million(meter, arguments.whole)
    if not meter.within_limits:
        sys.exit("a fit took more memory than its limit")


if __name__ == "__main__":
    main()
