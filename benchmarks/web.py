"""The samples in headless Chromium: download size, time to the first frame, and frame rate.

Run it with `MINI_ECS_PYODIDE=FOLDER python -m benchmarks.web [GAME ...]`.
"""

import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import mean, quantiles

from mini_ecs.game._internal import Options, make_runner
from mini_ecs.shipping import build_web, find_project
from tests.web.browser import RUNTIME_VARIABLE, chromium, opened, runtime_folder, samples, wait_for

SECONDS = 15
LATE_MILLISECONDS = 25  # a refresh and a half, at 60 Hz
TIME_FRAMES = """
globalThis.timings = [];
const request = requestAnimationFrame;
globalThis.requestAnimationFrame = (callback) => request((now) => {
  const start = performance.now();
  callback(now);
  if (callback.name == "frame") timings.push([now, performance.now() - start]);
});
"""
COLUMNS = (
    *("Game", "Zip", "Zip with runtime", "First frame", "Frames a second", "Late frames"),
    *("Work a frame", "99th percentile", "Native work a frame"),
)


def native_milliseconds(game):
    """The same stretch of the demo, drawn but not shown."""
    with make_runner(game, Options(demo=True, headless=True, frames=60 * SECONDS)) as runner:
        frames, start = 0, time.perf_counter()
        while runner.running:
            runner.frame(1 / 60)
            frames += 1
        return 1000 * (time.perf_counter() - start) / frames


def measure(browser, name, runtime, folder):
    project = find_project(folder, samples()[name])
    alone = build_web(project, folder).archive.stat().st_size
    build = build_web(project, folder, runtime=runtime)
    viewport = {"width": 1280, "height": 720}
    with opened(browser, build.folder, "?demo", TIME_FRAMES, viewport=viewport) as page:
        wait_for(page, "playing")
        page.mouse.click(5, 5)  # starts the sound, which shares the page's thread
        page.wait_for_timeout(1000 * SECONDS)
        first = page.evaluate("performance.getEntriesByName('first frame')[0].startTime")
        times, work = zip(*page.evaluate("timings")[1:], strict=True)
        assert not page.text_content("#details"), page.text_content("#details")
    gaps = [later - earlier for earlier, later in pairwise(times)]
    return (
        name,
        f"{alone / 1e6:.1f} MB",
        f"{build.archive.stat().st_size / 1e6:.1f} MB",
        f"{first / 1000:.1f} s",
        f"{1000 / mean(gaps):.1f}",
        f"{mean(gap > LATE_MILLISECONDS for gap in gaps):.1%}",
        f"{mean(work):.1f} ms",
        f"{quantiles(work, n=100)[-1]:.1f} ms",
        f"{native_milliseconds(project.game):.1f} ms",
    )


def main():
    runtime = runtime_folder()
    if runtime is None:
        sys.exit(f"Set {RUNTIME_VARIABLE} to a Pyodide folder.")
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        print(f"Chromium {browser.version}\n")
        print("|", " | ".join(COLUMNS), "|")
        print("|---" + "|--:" * (len(COLUMNS) - 1) + "|")
        for name in sys.argv[1:] or samples():
            print("|", " | ".join(measure(browser, name, runtime, Path(folder))), "|", flush=True)


if __name__ == "__main__":
    main()
