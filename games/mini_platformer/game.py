"""What `mini-ecs play platformer` runs."""

from mini_ecs import Loop, World
from mini_ecs.cli import Game, Launch, Session, Status
from mini_platformer.actions import CONTROLS
from mini_platformer.demos import demo_for
from mini_platformer.files import LEVELS
from mini_platformer.level import load_level
from mini_platformer.progress import Progress
from mini_platformer.schedule import add_simulation, add_view
from mini_platformer.tuning import Tuning


def start(launch: Launch) -> Session:
    """Build a world from a level, and a loop to run it."""
    world = World()
    level = load_level(world, launch.level or LEVELS[0])
    loop = Loop(world)
    add_simulation(level, Tuning())
    add_view(level, launch.screen, sound=not launch.headless)

    def status() -> Status:
        progress = world.unique(Progress)
        return Status("won" if progress.won else "playing", score=progress.coins)

    return Session(loop, status)


GAME = Game(
    title="Foxtrail",
    summary="Run, jump and climb walls through three levels drawn in Tiled.",
    size=(384, 216),  # a fifth of 1920 x 1080
    controls=CONTROLS,
    start=start,
    levels=LEVELS,
    demo=demo_for,
)
