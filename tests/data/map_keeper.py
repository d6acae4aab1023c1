"""A tiny game whose component holds library objects that have had more fields since 0.1.0.

`fixtures/replay_v1_library.json` holds 65 steps of it. Play it in `fixtures`, since 0.1.0 counted a
map's path.
"""

from dataclasses import dataclass

from mini_ecs import Fixed, InputState, Systems, World
from mini_ecs.data import Config
from mini_ecs.pygame import Camera
from mini_ecs.tiled import TiledMap, load_map

CONFIG = Config()


class Lens(Camera):
    pass


@dataclass
class Level:
    map: TiledMap
    config: Config
    lens: Lens
    input: InputState


def pan(ctx):
    ctx.world.query(Level).single().lens.x += 1


def build():
    tiled_map = load_map("room.tmx")
    world = World()
    world.spawn(Level(tiled_map, CONFIG, Lens((8, 8)), InputState()))
    loop = CONFIG.loop(world)
    Systems[Fixed].add_update(pan)
    return loop
