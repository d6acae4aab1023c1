"""Makes the platformer's pictures, sounds, levels and demo runs. Not part of the wheel."""

from pathlib import Path

ASSETS = Path(__file__).resolve().parents[1] / "mini_platformer" / "assets"
