"""The floor for columns: four arrays."""

import numpy as np

from benchmarks.common import DT, PASSES, Case


def move(size):
    x, y, vx, vy = (np.full(size, value, np.float32) for value in (0, 0, 1, 2))

    def run():
        nonlocal x, y
        for _ in range(PASSES):
            x += vx * DT
            y += vy * DT

    return Case(run, lambda: (size, float(x.sum(dtype=float) + y.sum(dtype=float))))


packed_pass = packed_pass_million = move
