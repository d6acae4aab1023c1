"""Running contenders in turn, and checking that they did the same work."""

import gc
import time
from collections.abc import Callable, Mapping

from benchmarks.common import Case


def race(
    makers: Mapping[str, Callable[[], Case]], rounds: int, *, collecting: bool = True
) -> tuple[dict, dict]:
    """Return each contender's fastest time, and its result.

    Each round sets every contender up afresh and runs it, starting one further on than the round
    before. By default the garbage collector stays on, as it does in a game.
    """
    names = list(makers)
    seconds: dict[str, list[float]] = {name: [] for name in names}
    results = {}
    for turn in range(rounds):
        for name in names[turn % len(names) :] + names[: turn % len(names)]:
            case = makers[name]()
            gc.collect()
            if not collecting:
                gc.disable()
            start = time.perf_counter()
            case.run()
            seconds[name].append(time.perf_counter() - start)
            gc.enable()
            results[name] = case.result()
            del case
    return {name: min(times) for name, times in seconds.items()}, results


def require_equal(title: str, results: Mapping[str, object]) -> None:
    first = next(iter(results.values()))
    if any(result != first for result in results.values()):
        raise AssertionError(f"{title}: the contenders did different work: {results}")
