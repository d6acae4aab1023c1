"""A game's settings, and the file that overrides them."""
