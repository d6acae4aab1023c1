"""What `mini-ecs play platformer` runs."""

from pathlib import Path

from mini_ecs import World
from mini_ecs.data import Config, Window
from mini_ecs.game import Game, Launch, Session, Status
from mini_platformer.actions import BINDINGS
from mini_platformer.files import ASSETS, DEMOS, LEVELS
from mini_platformer.level import load_level
from mini_platformer.progress import Progress
from mini_platformer.schedule import add_rules, add_view
from mini_platformer.screens.flow import first_scene
from mini_platformer.tags import View
from mini_platformer.tuning import Tuning
from mini_platformer.view.camera import make_camera


def start(launch: Launch[Tuning]) -> Session:
    """Build a world from a level, and a loop to run it."""
    world = World()
    level = load_level(world, launch.level)
    camera = make_camera(level, launch.screen.get_size())
    loop = launch.loop(world, level.rules(launch.config.tuning), View(camera, level.space))
    add_rules()
    add_view(loop, level, camera)

    def status() -> Status:
        progress = world.unique(Progress)
        return Status("won" if progress.won else "playing", score=progress.coins)

    return Session(loop, status)


GAME = Game(
    name="platformer",
    version="2",
    summary="Foxtrail: run, jump and rewind through four levels drawn in Tiled.",
    icon=ASSETS.path("icon.png"),
    config=Config(
        window=Window(title="Foxtrail", size=(384, 216)),  # a fifth of 1920 x 1080
        bindings=BINDINGS,
        tuning=Tuning(),
    ),
    config_file=Path(__file__).with_name("game.toml"),
    start=start,
    menus=first_scene,
    levels=LEVELS,
    demos=DEMOS,
)
