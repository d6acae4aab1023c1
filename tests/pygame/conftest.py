"""What the tests of the pygame layer share."""

import pygame
import pytest


@pytest.fixture(autouse=True)
def _no_window():
    pygame.display.quit()
    yield
    pygame.display.quit()
    pygame.mixer.quit()
