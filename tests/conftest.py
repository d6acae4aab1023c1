"""Makes every test run without a display or a sound card, and the same way each time."""

import os

from hypothesis import settings

# Set outright, so that running the tests on a desktop opens no windows and plays no sounds.
os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["SDL_AUDIODRIVER"] = "dummy"
os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
