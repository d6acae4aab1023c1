"""Run the benchmarks, and print them as Markdown."""

import argparse
import os
import platform
import sys
from importlib.metadata import version
from pathlib import Path

os.environ |= {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}

from benchmarks import chart, report
from benchmarks.contenders import CONTENDERS, MISSING
from benchmarks.workloads import WORKLOADS

SECTIONS = ("scaling", "memory", "games")


def main() -> None:
    choices = [*(workload.key for workload in WORKLOADS), *SECTIONS]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("only", nargs="*", help=f"run only these: {', '.join(choices)}")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the chart to this file")
    options = parser.parse_args()
    if unknown := [name for name in options.only if name not in choices]:
        parser.error(f"unknown benchmark {unknown[0]!r}; choose from {', '.join(choices)}")
    chosen = options.only or choices
    workloads = [workload for workload in WORKLOADS if workload.key in chosen]
    if MISSING:
        print(f"Not installed, so left out: {', '.join(MISSING)}", file=sys.stderr)
    peers = [name for name in ("esper", "tcod-ecs", "keelpy", "microecs") if name in CONTENDERS]
    packages = ", ".join(f"{name} {version(name)}" for name in (*peers, "numpy", "pygame-ce"))
    print(f"Python {platform.python_version()} on {platform.system()}; {packages}")

    if measured := report.time_workloads(workloads):
        print(f"\n{report.targets(workloads, measured)}\n\n{report.peers(measured)}", flush=True)
        if options.chart:
            options.chart.write_text(chart.draw(measured), encoding="utf-8")
    if "scaling" in chosen:
        print(f"\n{report.scaling(workloads or WORKLOADS)}", flush=True)
    if "memory" in chosen:
        print(f"\n{report.memory_use()}", flush=True)
    if "games" in chosen:
        print(f"\n{report.games()}")


if __name__ == "__main__":
    main()
