"""The pytest plugin. It adds one fixture, and changes nothing for tests that do not ask for it."""

from collections.abc import Iterator

import pytest

from mini_ecs.testing._harness import Harness


@pytest.fixture
def ecs() -> Iterator[Harness]:
    """A `mini_ecs.testing.Harness`: a fresh scope, world and loop, closed after the test."""
    with Harness() as harness:
        yield harness
