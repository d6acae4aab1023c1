"""Window, input, sprites and sound on pygame-ce. Each piece works alone, in any loop."""

from importlib import import_module
from typing import TYPE_CHECKING

from mini_ecs.pygame import _edition  # noqa: F401  (first, to explain a wrong pygame)

# Type checkers, the docs and PyInstaller read these imports. A run makes each when it needs it.
if TYPE_CHECKING:
    from mini_ecs.pygame._app import App
    from mini_ecs.pygame._assets import Assets
    from mini_ecs.pygame._audio import Audio
    from mini_ecs.pygame._camera import Camera
    from mini_ecs.pygame._clock import FrameClock
    from mini_ecs.pygame._menu import Menu
    from mini_ecs.pygame._particles import draw_particles
    from mini_ecs.pygame._text import PixelFont, draw_text, wrap_text
    from mini_ecs.pygame._text_box import TextBox
    from mini_ecs.pygame.input._bindings import Bindings
    from mini_ecs.pygame.inspector._inspector import show_inspector
    from mini_ecs.pygame.sprites import _saving  # noqa: F401  (the first save or load imports it)
    from mini_ecs.pygame.sprites._animation import Animation, Clip, animate_sprites
    from mini_ecs.pygame.sprites._drawing import draw_sprites
    from mini_ecs.pygame.sprites._placement import drawn_position
    from mini_ecs.pygame.sprites._sprite import PackedSprite, Sprite
    from mini_ecs.pygame.tilemap._renderer import MapRenderer
else:
    _MODULES = {
        "_app": ["App"],
        "_assets": ["Assets"],
        "_audio": ["Audio"],
        "_camera": ["Camera"],
        "_clock": ["FrameClock"],
        "_menu": ["Menu"],
        "_particles": ["draw_particles"],
        "_text": ["PixelFont", "draw_text", "wrap_text"],
        "_text_box": ["TextBox"],
        "input._bindings": ["Bindings"],
        "inspector._inspector": ["show_inspector"],
        "sprites._animation": ["Animation", "Clip", "animate_sprites"],
        "sprites._drawing": ["draw_sprites"],
        "sprites._placement": ["drawn_position"],
        "sprites._sprite": ["PackedSprite", "Sprite"],
        "tilemap._renderer": ["MapRenderer"],
    }

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "Animation",
    "App",
    "Assets",
    "Audio",
    "Bindings",
    "Camera",
    "Clip",
    "FrameClock",
    "MapRenderer",
    "Menu",
    "PackedSprite",
    "PixelFont",
    "Sprite",
    "TextBox",
    "animate_sprites",
    "draw_particles",
    "draw_sprites",
    "draw_text",
    "drawn_position",
    "show_inspector",
    "wrap_text",
]
