import pytest

from mini_ecs import World


@pytest.fixture
def world():
    return World()
