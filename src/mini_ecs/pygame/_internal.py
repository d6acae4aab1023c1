"""What the library's other packages need from `pygame`, and users do not."""

# mypy: implicit-reexport

from mini_ecs.pygame._app import App
from mini_ecs.pygame._assets import asset_folders, image_named, name_of_image
from mini_ecs.pygame._panel import (
    ACCENT,
    ALERT,
    BACKGROUND,
    BAR,
    DIM,
    HEADING,
    HOVER,
    TEXT,
    Row,
    draw_button,
)
from mini_ecs.pygame._window import INVISIBLE_DRIVERS
from mini_ecs.pygame.inspector._inspector import Inspector
from mini_ecs.pygame.inspector._shapes import View, center_of


def inspector_of(app: App) -> Inspector | None:
    """Return the app's inspector, if `App.inspect` has given it one."""
    return app._inspected[0] if app._inspected else None
