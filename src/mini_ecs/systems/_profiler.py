"""Timing systems, and writing what was measured as a trace."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike

from mini_ecs.systems._batch import CONDITION
from mini_ecs.systems._fuse import Call
from mini_ecs.systems._scope import Scope, probe
from mini_ecs.systems._tags import SystemsType
from mini_ecs.world import Subscription


@dataclass(frozen=True, slots=True)
class Timing:
    """How long one system took over `calls` updates: `total` and `worst` are in seconds."""

    tag: type[SystemsType]
    name: str
    calls: int
    total: float
    worst: float

    @property
    def mean(self) -> float:
        """The seconds that an average call took."""
        return self.total / self.calls


@dataclass(slots=True)
class _Tally:
    calls: int = 0
    total: float = 0.0
    worst: float = 0.0


class Profiler:
    """Times each system of the scopes that it watches. Unwatched systems pay nothing.

    `clock` returns seconds. The trace keeps the last `trace_limit` calls; the default is about
    two minutes of 30 systems at 60 frames a second. Totals cover every call.
    """

    def __init__(
        self, *, clock: Callable[[], float] = time.perf_counter, trace_limit: int = 200_000
    ) -> None:
        if trace_limit < 0:
            raise ValueError(f"Profiler: trace_limit must be 0 or more, not {trace_limit}.")
        self._clock = clock
        self._tallies: dict[tuple[type[SystemsType], str], _Tally] = {}
        self._trace: deque[tuple[type[SystemsType], str, float, float]] = deque(maxlen=trace_limit)

    def watch(self, scope: Scope) -> Subscription:
        """Time the present and future systems of `scope`, such as `loop.scope`, until cancelled."""
        if not isinstance(scope, Scope):
            raise TypeError(f"Profiler.watch: {scope!r} is not a scope. Pass loop.scope.")
        if self._timed in scope._probes:
            raise ValueError("Profiler.watch: it already watches this scope. Watch it once.")
        return probe(scope, self._timed)

    def timings(self) -> list[Timing]:
        """Return the timing of each system that has run since `reset`, the largest total first."""
        timings = [
            Timing(tag, name, tally.calls, tally.total, tally.worst)
            for (tag, name), tally in self._tallies.items()
            if tally.calls
        ]
        return sorted(timings, key=lambda timing: -timing.total)

    def reset(self) -> None:
        """Forget what was measured, and go on measuring."""
        self._trace.clear()
        for tally in self._tallies.values():
            tally.calls, tally.total, tally.worst = 0, 0.0, 0.0

    def report(self, count: int = 10) -> str:
        """Return a table of the slowest systems: ten by default, which fit any terminal."""
        lines = [f"{'total ms':>10} {'mean ms':>9} {'worst ms':>9} {'calls':>7}  system"]
        lines += [
            f"{each.total * 1e3:10.2f} {each.mean * 1e3:9.3f} {each.worst * 1e3:9.3f} "
            f"{each.calls:7}  {each.tag.__name__}: {each.name}"
            for each in self.timings()[:count]
        ]
        return "\n".join(lines)

    def write_trace(self, path: str | PathLike[str]) -> None:
        """Write the calls in Chrome's trace event format, which Perfetto opens."""
        origin = min((start for _, _, start, _ in self._trace), default=0.0)
        events = [
            {
                "name": name,
                "cat": tag.__name__,
                "ph": "X",  # a complete event, with its start and duration in microseconds
                "ts": round((start - origin) * 1e6, 3),
                "dur": round(seconds * 1e6, 3),
                "pid": 1,
                "tid": 1,
            }
            for tag, name, start, seconds in self._trace
        ]
        import json  # here, since every game imports this module

        with open(path, "w", encoding="utf-8") as file:
            json.dump({"traceEvents": events}, file)

    def _timed(self, tag: type[SystemsType], name: str, call: Call) -> Call:
        if name.partition(" of ")[0] == CONDITION:
            return call
        clock, trace = self._clock, self._trace
        tally = self._tallies.setdefault((tag, name), _Tally())

        def timed(ctx: object) -> None:
            start = clock()
            try:
                call(ctx)
            finally:
                seconds = clock() - start
                tally.calls += 1
                tally.total += seconds
                tally.worst = max(tally.worst, seconds)
                trace.append((tag, name, start, seconds))

        return timed
