"""What the tests of the pygame layer share."""

import pygame
import pytest

from mini_ecs import Scope


@pytest.fixture(autouse=True)
def _fresh_scope_and_no_window():
    pygame.display.quit()
    with Scope():
        yield
    pygame.display.quit()
    pygame.mixer.quit()
