"""Building a game into a program that runs with no Python installed."""
