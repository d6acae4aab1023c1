"""What `mini-ecs play match` runs: every system, in its phase and in its order."""

from mini_ecs import Base, Entity, Fixed, Late, Systems, World, on_event, reactive
from mini_ecs.cli import Game, Launch, Session, Status
from mini_ecs.data import Config, Window
from mini_ecs.pygame import Assets
from mini_match import rules, view
from mini_match.board import Board, Cell, Gem, deal
from mini_match.rules import Action, Cleared, Restarted, Score


def start(launch: Launch) -> Session:
    world = World()
    deal(world, launch.seed)
    world.set_unique(Score())
    loop = launch.config.loop(world)

    Systems[Fixed].set_data(Board(world))
    Systems[Fixed].add_update(rules.clear_group, run_if=rules.clicked)
    Systems[Fixed].add_update(
        on_event(Cleared, rules.keep_score),
        on_event(Restarted, rules.restart),
        reactive(world.query(Cell).having(Gem), rules.fall_and_refill),
    )

    stage = view.Stage()
    Systems[Base].set_data(stage)
    Systems[Base].add_update(
        reactive(world.query(Entity, Cell, Gem | None), view.follow_pieces),
        reactive(world.query(Score), view.write_label),
    )

    Systems[Late].set_data(stage)
    Systems[Late].set_data(launch.screen)
    Systems[Late].add_update(view.draw)

    def status() -> Status:
        score = world.unique(Score)
        return Status(score.outcome, score.points)

    return Session(loop, status)


GAME = Game(
    name="match",
    summary="Gemfall: click groups of gems away. Reactive systems and an index drive it.",
    config=Config(
        window=Window(title="Gemfall", size=(336, 216)), bindings={Action.CLICK: "mouse left"}
    ),
    start=start,
    demos=[Assets(__name__).path("demo.json")],
)
