"""The cost of showing a 640x360 screen in fullscreen, scaled on the CPU and on the GPU.

Run `python -m benchmarks.window` on a desktop. It takes over the display.
"""

import statistics
import time

import pygame

from mini_ecs.pygame import App

FRAMES, ROUNDS = 20, 3


def present_seconds(gpu: bool) -> list[float]:
    with App("Benchmark", (640, 360), fullscreen=True, fps=None, gpu=gpu) as app:
        if gpu and not app.gpu:
            raise SystemExit("The GPU cannot scale here. help(App.gpu) lists the cases.")
        seconds = []
        for frame in range(FRAMES):
            app.events()
            app.screen.fill((frame, 80, 120))
            start = time.perf_counter()
            app.present()
            seconds.append(time.perf_counter() - start)
        return seconds


def main() -> None:
    times: dict[bool, list[float]] = {False: [], True: []}
    for _ in range(ROUNDS):
        for on_gpu, seconds in times.items():
            seconds += present_seconds(on_gpu)
    cpu, gpu = (statistics.median(seconds) * 1000 for seconds in times.values())
    print(f"pygame-ce {pygame.version.ver}: CPU {cpu:.2f} ms, GPU {gpu:.2f} ms, {cpu / gpu:.2f}x")


if __name__ == "__main__":
    main()
