"""Each workload runs once, small and untimed, with whichever peers are installed."""

from xml.etree import ElementTree

import pytest

from benchmarks import chart, memory, page, report, samples
from benchmarks.contenders import objects, packed
from benchmarks.growth import PATHS
from benchmarks.timing import require_equal
from benchmarks.workloads import WORKLOADS


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.key)
def test_every_contender_does_the_same_work(workload):
    results = []
    for make in workload.contenders().values():
        case = make(260)
        case.run()
        results.append(case.result())
    assert results == [results[0]] * len(results)
    assert results[0] is not None


def test_different_work_stops_the_benchmark():
    with pytest.raises(AssertionError, match="did different work"):
        require_equal("Move", {"ours": (3, 1.0), "theirs": (3, 1.5)})


@pytest.mark.parametrize("make", [make for _, make, _ in PATHS])
def test_each_growth_path_does_some_work(make):
    case = make(60)
    case.run()
    assert case.result() > 0


def test_the_report_and_the_chart_show_a_loss():
    measured = {"Move": {"mini_ecs": 0.002, "esper": 0.001, "bare loop": 0.004}}
    table = report.peers(WORKLOADS[:1], measured)
    assert table.endswith("| Move | 2.0 ms / pass | **0.50** | bare loop 2.00 |")
    assert "0.50" in ElementTree.fromstring(chart.draw(measured)).itertext()


def test_new_figures_replace_only_their_own_section():
    def text(first, second):
        section = "<!-- figures: {} -->\n\n{}\n\n<!-- end of figures -->\n"
        return section.format("a", first) + section.format("b", second)

    assert page.renewed(text("old", "kept"), "a", "new") == text("new", "kept")
    with pytest.raises(ValueError, match="no place for c"):
        page.renewed(text("old", "kept"), "c", "new")


def test_memory_is_small_and_flat():
    assert 24 <= memory.bytes_per_entity(packed.spawn_many, 100_000) < 40
    assert 96 <= memory.bytes_per_entity(objects.spawn, 2000) < 650
    assert memory.growth_under_churn(5000) < 20_000


def test_the_sample_games_can_be_measured():
    assert [row[0] for row in samples.measure(frames=3)] == [
        "Platformer frame",
        "Checks while playing",
        "Platformer snapshot",
        "Inspector, closed",
        "Asteroids frame",
    ]
