"""The platformer's palette, with colours for a lawn, paving and shadows."""

from pathlib import Path

from platformer_art.canvas import PALETTE, Canvas

COLOURS = PALETTE | {
    "1": "#35705a", "2": "#3d7d5e", "3": "#4c9166",  # lawn
    "4": "#5c6580", "5": "#69738c", "6": "#78839a",  # paving
    "_": "#1b152858", "*": "#ffd04a38", "+": "#ffd04a80",  # translucent
}  # fmt: skip


def save(canvas: Canvas, path: Path) -> None:
    canvas.save(path, COLOURS)
