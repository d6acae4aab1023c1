"""A small, statically typed entity component system and game framework for pygame-ce."""
