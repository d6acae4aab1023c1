"""Carrying a run's state from one import of its game to another."""
