import pytest

from mini_ecs import Scope, World


@pytest.fixture(autouse=True)
def scope():
    with Scope() as scope:
        yield scope


@pytest.fixture
def world():
    return World()
