"""Replays under `Game`: versions, saves, and runs that cannot finish."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import pygame
import pytest

from mini_ecs import Base, Fixed, Phase, Systems, World
from mini_ecs.data import SaveFormat, load_replay
from mini_ecs.game import Session, Status
from tests.data import trader, walker
from tests.game.tapper import CONFIG, Action, Tally

SAVES = SaveFormat({"tally": Tally})


def edit(change):
    data = json.loads(Path("run.json").read_text())
    change(data["runs"][0])
    Path("run.json").write_text(json.dumps(data))


@pytest.mark.parametrize(("then", "said"), [("", "no version"), ("1.0", "version '1.0'")])
def test_a_replay_of_another_version_plays_its_input_and_says_so(play, tapper, then, said):
    live = play("tapper --demo --headless --record run.json", version=then)
    tapper.each_step = lambda ctx: ctx.world.spawn()
    assert play("tapper --replay run.json --headless").status == 1
    run = play("tapper --replay run.json --headless", version="2")
    assert (run.status, run.result) == (0, live.result)
    assert f"checksums were not compared: it has {said}, and tapper has version '2'" in run.err


def test_another_versions_tuning_and_phases_count_where_they_still_fit(play, command):
    play("tapper --demo --headless --record run.json")
    edit(lambda run: run.update(tuning={"gone": 1, "worth": 3}))
    edit(lambda run: run["loop"].update(phases=[{"tag": "Fixed", "hz": 30}, {"tag": "Gone"}]))
    assert play("tapper --replay run.json --headless").status == 1
    run = play("tapper --replay run.json --headless --frames 8", version="2")
    assert run.result == {"ticks": 4, "outcome": "playing", "score": 6}
    assert command("check run.json --game tapper").status == 0


def test_a_headless_replay_that_quits_early_fails(play, tapper):
    play("tapper --headless --frames 50 --record run.json")
    tapper.each_frame = lambda ctx: ctx.tick == 9 and pygame.event.post(pygame.Event(pygame.QUIT))
    run = play("tapper --replay run.json --headless")
    assert run.status == 1
    assert run.err == "mini-ecs: run.json: stopped at step 10 of 50, as the game quit\n"


def test_a_replay_that_is_kept_paused_fails(play):
    def start(launch):
        loop = launch.config.loop(World())
        Systems[Base].add_update(lambda ctx: setattr(loop, "paused", stuck and loop.ticks > 4))
        return Session(loop, lambda: Status("playing"))

    stuck, config = False, replace(CONFIG, phases=[Phase(Base), Phase(Fixed, 60)])
    play("tapper --headless --frames 50 --record run.json", start=start, config=config)
    stuck = True
    run = play("tapper --replay run.json --headless --fps 5")
    assert run.status == 1
    assert "stopped at step 12 of 50, as the game took no step for 60 s" in run.err


@pytest.fixture
def saving(tapper):
    """Continues from its save, taps once, and saves on the fifth frame."""

    def start(launch):
        session, path = tapper.start(launch), launch.data_folder / "save.json"

        def play(ctx):
            kind = pygame.KEYUP if ctx.tick % 2 else pygame.KEYDOWN
            pygame.event.post(pygame.Event(kind, key=pygame.K_SPACE))
            if ctx.tick == 4:
                SAVES.save(ctx.loop, path)

        def count(ctx):
            ctx.world.unique(Tally).taps += ctx.input.released(Action.TAP)

        def status():
            return Status("playing", session.loop.world.unique(Tally).taps)

        Systems[Base].add_update(play)
        Systems[Fixed].add_update(count)
        if path.exists():
            SAVES.load(session.loop, path)
        return Session(session.loop, status)

    return start


@pytest.mark.usefixtures("_window")
def test_a_continued_game_replays_and_leaves_the_players_save_alone(play, saving):
    first = play("tapper --frames 6 --record first.json", start=saving, saves=SAVES)
    second = play("tapper --frames 6 --record second.json")
    assert (first.result["ticks"], second.result["ticks"]) == (6, 11)
    save = Path("data/tapper/save.json")
    before = save.read_bytes()
    assert play("tapper --replay first.json --headless").out == first.out
    assert play("tapper --replay second.json --fps 30").out == second.out
    assert save.read_bytes() == before
    assert "set Game.saves" in play("tapper --replay second.json", saves=None).err


@pytest.mark.filterwarnings("ignore:.*a frame phase, changed the state")
def test_a_system_field_that_a_frame_changes_fails_the_replay_with_or_without_a_version(play):
    @dataclass
    class Sounds:
        played: int = 0

        def update(self, ctx): ...

    def start(launch):
        loop, sounds = launch.config.loop(World()), Sounds()
        Systems[Fixed].add_update(sounds)
        Systems[Base].add_update(lambda ctx: setattr(sounds, "played", ctx.tick))
        return Session(loop, lambda: Status("playing"))

    for version in ("", "1"):
        play("tapper --headless --frames 70 --record run.json", start=start, version=version)
        run = play("tapper --replay run.json --headless --fps 7")
        assert (run.status, len(run.err.splitlines())) == (1, 1)
        assert "diverged at tick" in run.err


@pytest.mark.parametrize("name", ["replay_v1.json", "replay_v2.json"])
def test_a_replay_of_an_old_format_says_so_and_is_renewed_by_recording_it(play, name):
    def start(launch):
        old = name == "replay_v1.json"
        loop = walker.build(launch.seed, launch.config) if old else trader.build(launch.config)[0]
        return Session(loop, lambda: Status("playing"))

    path = Path(trader.__file__).with_name("fixtures") / name
    old = load_replay(path)
    Path("mine.lvl").touch()
    config = {"walker": walker, "trader": trader}[old.game].CONFIG
    game = {"name": old.game, "version": old.version, "config": config, "saves": trader.SAVES}
    flags = f"tapper --headless --level mine.lvl --replay {path} --record new.json"
    first = play(flags, start=start, **game)
    assert (first.status, first.err.count("checksums were not compared")) == (0, 1)
    again = play("tapper --headless --replay new.json --fps 7")
    assert (again.status, again.err, again.out) == (0, "", first.out)
    assert json.loads(Path("new.json").read_text())["runs"][0]["checksums"]
