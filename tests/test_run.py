import pytest

from run import workers


@pytest.mark.parametrize("flags", ["", "-q -x", "tests/world"])
def test_many_tests_use_every_core(flags):
    assert "--numprocesses=auto" in workers(flags.split())


@pytest.mark.parametrize("flags", ["-k despawn", "tests/test_run.py", "a.py::test_b", "--pdb"])
def test_a_few_tests_start_no_workers(flags):
    assert workers(flags.split()) == []
