"""Run the benchmarks, and print them as Markdown."""

import argparse
import os
import platform
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

os.environ |= {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}

from benchmarks import chart, page, report
from benchmarks.contenders import CONTENDERS, MISSING
from benchmarks.workloads import WORKLOADS

ROOT = Path(__file__).parent.parent
PAGE, CHART = ROOT / "docs/performance.md", ROOT / "docs/images/benchmarks.svg"
OWN_TABLES = {"growth": report.growth, "memory": report.memory_use, "games": report.games}
# Each of these is a module that prints its own table.
MODULES = ["state", "saves", "scripts", "collision", "sprites", "maps", "swarm", "watch", "online"]
if os.environ.get("MINI_ECS_PYODIDE"):
    MODULES.append("web")
SECTIONS = ["peers", *MODULES, *OWN_TABLES]


def main() -> None:
    keys = [workload.key for workload in WORKLOADS]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "only",
        nargs="*",
        help=f"run only sections ({', '.join(SECTIONS)}) or rows of peers ({', '.join(keys)})",
    )
    parser.add_argument(
        "--write", action="store_true", help="put the tables in docs/performance.md, with the chart"
    )
    parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the chart to this file")
    options = parser.parse_args()
    if unknown := [name for name in options.only if name not in SECTIONS + keys]:
        parser.error(f"unknown benchmark {unknown[0]!r}; choose from {', '.join(SECTIONS + keys)}")
    if options.write and set(options.only) & set(keys):
        parser.error("--write takes whole sections; name peers instead of its rows")
    if MISSING:
        print(f"Not installed, so left out: {', '.join(MISSING)}", file=sys.stderr)
    chart_path = options.chart or (CHART if options.write else None)
    for name, text in _run(options.only or SECTIONS, chart_path):
        print(f"{text}\n", flush=True)
        if options.write:
            PAGE.write_text(page.renewed(PAGE.read_text("utf-8"), name, text), "utf-8")


def _run(chosen: list[str], chart_path: Path | None) -> Iterator[tuple[str, str]]:
    """Yield the name and the Markdown of each chosen section."""
    peers = [name for name in ("esper", "tcod-ecs", "keelpy", "microecs") if name in CONTENDERS]
    packages = ", ".join(f"{name} {version(name)}" for name in (*peers, "numpy", "pygame-ce"))
    yield "versions", f"Python {platform.python_version()} on {platform.system()}; {packages}."
    if workloads := [each for each in WORKLOADS if "peers" in chosen or each.key in chosen]:
        measured = report.time_workloads(workloads)
        if chart_path:
            chart_path.write_text(chart.draw(measured), encoding="utf-8")
        yield "peers", report.peers(workloads, measured)
    for name in (each for each in SECTIONS if each in chosen):
        if name in MODULES:
            yield name, _output_of(name)
        elif name in OWN_TABLES:
            yield name, OWN_TABLES[name]()


def _output_of(module: str) -> str:
    """Run a module in a process of its own, so that what others left is not its cost."""
    report.progress(f"benchmarks.{module}")
    command = [sys.executable, "-X", "utf8", "-m", f"benchmarks.{module}"]
    done = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8")
    return done.stdout.strip()


if __name__ == "__main__":
    main()
