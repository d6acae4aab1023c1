"""One night in the garden: its phases, and every system in the order that it runs."""

import random

from mini_ecs import Context, Systems, World, on_event
from mini_ecs.collision import Box
from mini_ecs.data import Config, Window
from mini_ecs.game import Game, Launch, Session, Status
from mini_ecs.pygame import Audio, Camera, MapRenderer
from mini_swarm import heroes, monsters, view
from mini_swarm.arena import ASSETS, Arena, Rules
from mini_swarm.controls import BINDINGS
from mini_swarm.menus import Screens
from mini_swarm.state import SAVES, Arrive, Choose, Flare, Hero, Hit, Night, Sound
from mini_swarm.view import Art, Drawing, Effects


def playing(ctx: Context[Rules]) -> bool:
    return ctx.world.unique(Night).outcome == "playing"


def start(launch: Launch) -> Session:
    world = World()
    arena, art = Arena(world), Art()
    world.set_unique(Night(random.Random(launch.seed)))
    world.spawn(Hero(player=0, devices=[0, 1, 2], health=5), Box(*arena.start, 8, 8))
    camera = Camera(launch.screen.size, bounds=arena.map.box, lag=0.12, zoom=2)
    camera.center_on(*arena.start)
    renderer, lamps = MapRenderer(arena.map), [lamp.center for lamp in arena.map.objects("lamp")]
    screen = launch.screen
    drawing = Drawing(screen, launch.bindings, screen.copy(), art, camera, renderer, lamps)
    loop = launch.loop(world, Rules(arena), Effects(art, camera, Audio(ASSETS)), drawing)
    view.dress(loop, arena.map, renderer, art)

    rules = Systems[Rules]
    rules.add_update(monsters.emerge, every=0.2, run_if=playing)
    rules.add_update(heroes.light_flares, every=3, run_if=playing)
    rules.add_update(
        on_event(Choose, heroes.take_upgrade),
        on_event(Arrive, heroes.welcome),
        heroes.join,
        heroes.run_and_aim,
        heroes.shoot,
        heroes.gather_gems,
        monsters.chase,
        monsters.fly_bolts,
        heroes.get_hurt,
        on_event(Flare, monsters.burn),
        heroes.keep_time,
        run_if=playing,
    )
    Systems[Effects].add_update(
        on_event(Hit, view.show_hit),
        on_event(Flare, view.show_flare),
        on_event(Sound, view.play_sound),
        view.pose_heroes,
        view.follow_heroes,
        view.banish_monsters,
    )
    Systems[Drawing].add_update(view.draw_garden, view.draw_status)
    if launch.player == 2:
        loop.send(Arrive())
    return Session(loop, lambda: Status(world.unique(Night).outcome, world.unique(Night).kills))


GAME = Game(
    name="swarm",
    version="1",
    summary="Dawnwatch: hold off 2,000 monsters until dawn, alone or with a friend.",
    icon=ASSETS.path("icon.png"),
    config=Config(window=Window(title="Dawnwatch", size=(640, 360)), bindings=BINDINGS),
    start=start,
    menus=lambda host: Screens(host).title,
    players=2,
    online=lambda host: Screens(host).play,
    demos=[ASSETS.path("demo.json")],
    saves=SAVES,
)
