"""Saves of a running game, and of one value. Start reading at `_format.py`."""
