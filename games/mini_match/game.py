"""What `mini-ecs play match` runs: every system, in its phase and in its order."""

from mini_ecs import Base, Entity, Systems, World, on_event, reactive
from mini_ecs.data import Config, Window
from mini_ecs.game import Button, Game, Launch, Session, Status
from mini_ecs.motion import Position
from mini_ecs.pygame import Assets, Sprite
from mini_match import art, rules, view
from mini_match.board import Blocker, Cell, Gem, deal
from mini_match.rules import Cleared, Popped, Rules, Score
from mini_match.view import Drawing


def start(launch: Launch) -> Session:
    world = World()
    world.decorate(Gem, Sprite, lambda gem: Sprite(art.gem_image(gem.color)))
    world.decorate(Blocker, Sprite, lambda _: Sprite(art.blocker_image(), layer=1))
    deal(world, launch.seed)
    world.set_unique(Score())
    board = world.query(Entity).index(Cell, lambda cell: cell)
    loop = launch.loop(world, Rules(board), Drawing(launch.screen, launch.bindings))

    Systems[Rules].add_update(rules.click, run_if=lambda ctx: ctx.input.pressed(Button.CLICK))
    Systems[Rules].add_update(
        on_event(Cleared, rules.keep_score),
        reactive(world.query(Cell).having(Gem), rules.fall_and_refill),
        reactive(world.query(Entity, Cell, Position).having(Gem), rules.start_falls),
        after=rules.click,
    )
    Systems[Base].add_update(on_event(Popped, view.show_pop))
    Systems[Drawing].add_update(reactive(world.query(Score), view.write_label), view.draw)
    return Session(loop, lambda: Status(world.unique(Score).outcome, world.unique(Score).points))


GAME = Game(
    name="match",
    version="3",
    summary="Gemfall: click groups of gems away. Reactive systems and an index drive it.",
    config=Config(window=Window(title="Gemfall", size=(336, 216))),
    start=start,
    demos=[Assets(__name__).path("demo.json")],
)
