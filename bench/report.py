#!/usr/bin/env python3
"""Runs the benchmarks of some areas, prints each case beside its peers, and saves the ratios.

A benchmark is named `CASE/ENGINE`. The engine `rowloom` is ours and any other is a peer, doing the
same work per iteration. A ratio is the peer's wall time over ours, so higher is better for Rowloom.
A peer's benchmark states the ratio that we aim for in a counter named `target`.
"""

import json
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}


def run(build, area):
    """Returns {case: {engine: [run, ...]}}."""
    raw = build / "bench" / f"{area}.json"
    subprocess.run([build / "bin" / f"{area}_bench", f"--benchmark_out={raw}",
                    "--benchmark_repetitions=3"], check=True, stdout=sys.stderr)
    cases = defaultdict(lambda: defaultdict(list))
    for result in json.loads(raw.read_text())["benchmarks"]:
        if result.get("error_occurred"):
            sys.exit(f"{result['name']}: {result['error_message']}")
        if result["run_type"] == "iteration":
            case, engine = result["name"].split("/")[:2]
            cases[case][engine].append(result)
    return cases


def median_seconds(runs):
    return statistics.median(r["real_time"] * SECONDS[r["time_unit"]] for r in runs)


def duration(seconds):
    unit = next((u for u in ("s", "ms", "us") if seconds >= SECONDS[u]), "ns")
    return f"{seconds / SECONDS[unit]:.3g} {unit}"


def main():
    build, areas = Path(sys.argv[1]), sys.argv[2:]
    table = [("area", "case", "rowloom", "peer", "peer's time", "ratio", "target")]
    results = []
    for area in areas:
        for case, engines in run(build, area).items():
            ours = median_seconds(engines.pop("rowloom"))
            if not engines:
                table.append((area, case, duration(ours), "-", "-", "-", "-"))
            for peer, runs in engines.items():
                theirs, target = median_seconds(runs), runs[0].get("target")
                results.append({"area": area, "case": case, "peer": peer,
                                "ratio": round(theirs / ours, 3), "target": target})
                table.append((area, case, duration(ours), peer, duration(theirs),
                              f"{theirs / ours:.2f}x", f"{target:g}x" if target else "-"))
    widths = [max(map(len, column)) for column in zip(*table)]
    for row in table:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip())
    (build / "bench" / "results.json").write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
