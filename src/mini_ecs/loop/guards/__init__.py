"""Noticing, while a game plays, what would keep it from rewinding, saving or replaying exactly."""
