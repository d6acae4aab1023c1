"""Entities to spawn again and again, and the files that describe them."""
