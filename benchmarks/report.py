"""Each section of the report: it measures, and returns a Markdown table."""

import sys
from collections.abc import Iterable, Sequence
from functools import partial

from benchmarks import memory, samples
from benchmarks.contenders import CONTENDERS, packed
from benchmarks.timing import race, require_equal
from benchmarks.workloads import OURS, PACKED, Workload

_LARGEST = 10**6


def _progress(text: str) -> None:
    print(f"  {text} ...", file=sys.stderr, flush=True)


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _time(seconds: float) -> str:
    scale, unit = next(
        (s, u)
        for s, u in ((1, "s"), (1e3, "ms"), (1e6, "µs"), (1e9, "ns"))
        if seconds * s >= 1 or u == "ns"
    )
    return f"{seconds * scale:.{0 if seconds * scale >= 99.95 else 1}f} {unit}"


def _ratio(ratio: float) -> str:
    if ratio < 0.01:
        return f"1/{1 / ratio:.0f}"
    return f"{ratio:.{0 if ratio >= 99.5 else 1 if ratio >= 9.95 else 2}f}"


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def time_workloads(workloads: Sequence[Workload]) -> dict[str, dict[str, float]]:
    """Return the seconds for one unit of each workload, by contender."""
    measured = {}
    for workload in (each for each in workloads if each.targets):
        _progress(workload.title)
        makers = {n: partial(make, workload.size) for n, make in workload.contenders().items()}
        seconds, results = race(makers, workload.rounds)
        require_equal(workload.title, results)
        units = workload.units or workload.size
        measured[workload.title] = {name: each / units for name, each in seconds.items()}
    return measured


def targets(workloads: Sequence[Workload], measured: dict[str, dict[str, float]]) -> str:
    rows = []
    for workload in workloads:
        for ours, rival, target in workload.targets:
            times = measured[workload.title]
            if rival in times:
                ratio = times[rival] / times[ours]
                title = workload.title + (", packed" if ours == PACKED and OURS in times else "")
                time = f"{_time(times[ours])} / {workload.unit}"
                verdict = f"{target:g}: {_verdict(ratio >= target)}"
                rows.append([title, time, rival, _ratio(ratio), verdict])
    return _table(["Workload", "mini_ecs", "Against", "Times as fast", "Target"], rows)


def peers(measured: dict[str, dict[str, float]]) -> str:
    """Every contender, as a multiple of the first of ours."""
    rows = []
    for title, times in measured.items():
        ours, base = next(iter(times.items()))
        others = [f"{name} {_ratio(base / time)}" for name, time in times.items() if name != ours]
        rows.append([title, ours, ", ".join(others)])
    return _table(["Workload", "Speed 1 is", "Speed of the others (above 1, they win)"], rows)


def scaling(workloads: Sequence[Workload]) -> str:
    """How the cost of one operation grows with ten times the entities."""
    rows = []
    for workload in workloads:
        if workload.key in ("dispatch", "packed_pass_million"):  # no entities; the same again
            continue
        _progress(f"{workload.title}, ten times larger")
        small = min(workload.size, _LARGEST // 10)
        ours, packed_ours = (_growth(workload, name, small) for name in (OURS, PACKED))
        uncollected = _growth(workload, OURS, small, collecting=False)
        cells = [_ratio(each) if each else "" for each in (ours, uncollected, packed_ours)]
        verdict = _verdict(max(ours, packed_ours) <= 2)
        rows.append([f"`{workload.key}`", f"{small:,}", *cells, verdict])
    return _table(["Workload", "From", "mini_ecs", "with no GC", "packed", "At most 2"], rows)


def _growth(workload: Workload, name: str, small: int, *, collecting: bool = True) -> float:
    make = workload.contenders().get(name)
    if make is None:
        return 0.0
    makers = {size: partial(make, size) for size in (small, 10 * small)}
    seconds, _ = race(makers, rounds=5, collecting=collecting)
    return seconds[10 * small] / seconds[small] / (10 if workload.work_grows else 1)


def memory_use() -> str:
    _progress("Memory")
    each = {
        name: memory.bytes_per_entity(module.spawn, 20_000)
        for name, module in CONTENDERS.items()
        if hasattr(module, "spawn")
    }
    bulk = memory.bytes_per_entity(packed.spawn_many, _LARGEST)
    growth = memory.growth_under_churn(100_000)
    rivals = ", ".join(f"{name} {size:.0f}" for name, size in each.items() if name != OURS)
    limit = min(each.get("esper", 650), 650)
    rows = [
        [
            "An entity of two objects",
            f"{each[OURS]:.0f} ({rivals})",
            f"under esper: {_verdict(each[OURS] < limit)}",
        ],
        ["An entity of four F32, from spawn_many", f"{bulk:.0f}", f"40: {_verdict(bulk < 40)}"],
        ["Growth over 100,000 frames of churn", str(growth), f"flat: {_verdict(growth < 20_000)}"],
    ]
    return _table(["Memory", "Bytes", "Target"], rows)


def games() -> str:
    _progress("The sample games")
    rows = []
    for title, seconds, target, remark in samples.measure():
        share = seconds / samples.BUDGET
        verdict = f"{target:.0%}: {_verdict(share < target)}" if target else ""
        rows.append([title, _time(seconds), f"{share:.1%}", verdict, remark])
    return _table(["Sample", "Time", "Of a 60 Hz frame", "Target", ""], rows)
