import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pygame
import pytest

from mini_ecs import Scope, World
from mini_ecs.collision import Box, Crowd, PackedBox
from mini_ecs.data import Recorder, SaveFile
from mini_ecs.data._internal import action_names
from mini_ecs.game import Launch, run_game
from mini_ecs.pygame import PackedSprite
from mini_ecs.testing import check_determinism
from mini_swarm import GAME
from mini_swarm.arena import TILE, Arena
from mini_swarm.controls import Keys, Pad1, Pad2, Ui
from mini_swarm.menus import NAME_AREA, Scores
from mini_swarm.state import SAVES, Bolt, Choose, Gem, Hero, Monster, Night, Upgrade
from tests.online.network import Network, Party


def surround(world, count=24, health=10):
    """Put monsters in a row to the right of the hero, where the first bolts go."""
    x, y = world.query(Box).having(Hero).first().center
    new = world.spawn_many(count, PackedBox(0, y - 4, 8, 8), Monster(30, health), PackedSprite())
    new[PackedBox.x] = x + 25 + 3 * np.arange(count)


@pytest.fixture
def game(ecs):
    ecs.load(GAME)
    return ecs


@pytest.fixture
def menus(ecs):
    """The title screen's first item has been picked, and a night has begun."""
    scenes = ecs.load_menus(GAME)
    tap(ecs, Ui.CONFIRM)
    return scenes


def tap(ecs, *actions):
    for action in actions:
        ecs.run(ticks=3, input={1: action, 2: []})


def test_the_demo_wins(capsys):
    assert run_game(GAME, ["--demo", "--headless", "--fps", "4"]) == 0
    result = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert (result["outcome"], result["ticks"], result["score"]) == ("won", 10_800, 5105)


def test_a_replay_from_0_2_0_with_a_restore_and_a_load_ends_as_it_did(capsys):
    sessions = []

    def start(launch):
        sessions.append(GAME.start(launch))
        return sessions[-1]

    path = Path(__file__).with_name("from_0_2_0") / "restored_and_loaded.json"
    assert run_game(replace(GAME, start=start), ["--replay", str(path), "--headless"]) == 0
    assert "checksums were not compared" in capsys.readouterr().err
    world = sessions[0].loop.world
    box = world.query(Box).having(Hero).single()
    assert (sessions[0].loop.ticks, len(world.query(Monster))) == (65, 30)
    assert (box.x, box.y) == pytest.approx((541.1666666666657, 305.3333333333326))


def test_the_flow_field_leads_from_every_open_cell_to_the_hero_without_a_snag():
    world = World()
    arena = Arena(world)
    rows, columns = np.divmod(np.flatnonzero(arena.open), arena.columns)
    new = world.spawn_many(len(rows), PackedBox(0, 0, 14, 14))
    new[PackedBox.x], new[PackedBox.y] = columns * TILE + 1, rows * TILE + 1
    crowd, goal = Crowd(world), (9.5 * TILE, 12.5 * TILE)  # in the corner of a wall
    for _ in range(450):
        dx, dy = arena.headings(*crowd.centers(), [goal])
        crowd.move(arena.space, 3 * dx, 3 * dy)
        x, y = crowd.centers()
        crowd.despawn(np.hypot(x - goal[0], y - goal[1]) < 8)
    assert len(crowd) == 0


def test_the_mouse_aims_until_a_stick_does_and_again_once_it_moves(game):
    hero = game.world.query(Hero).single()
    game.loop.input.point(328, 0)
    game.run()
    assert hero.aim == pytest.approx((0, -1), abs=0.03)
    game.run(ticks=3, input={0: Pad1.AIM_LEFT, 1: []})
    assert hero.aim == (-1, 0)
    game.loop.input.point(328, 359)
    game.run()
    assert hero.aim == pytest.approx((0, 1), abs=0.1)


@pytest.mark.parametrize("pad", [Pad1, Pad2])
def test_a_friend_joins_on_either_pad_and_shares_the_hearts(game, pad):
    tap(game, pad.JOIN, pad.JOIN)
    game.run(ticks=6, input={0: [pad.LEFT, Keys.DOWN]})
    (first, here), (second, there) = game.world.query(Hero, Box)
    assert (first.health, second.health) == (3, 2)
    assert (here.x, here.y, there.x, there.y) == pytest.approx((512, 359, 505, 352))


def test_bolts_kill_and_the_gems_earn_a_choice(game):
    surround(game.world, count=4)
    game.run(ticks=8)
    assert len(game.world.query(Gem)) > 0
    game.loop.step(95)
    night = game.world.unique(Night)
    assert (night.kills, night.gems, len(night.offers)) == (4, 4, 3)
    game.loop.send(Choose(next(each for each in Upgrade if each not in night.offers)))
    game.loop.send(Choose(chosen := night.offers[1]))
    game.run()
    assert (night.taken, night.gems, night.offers) == ([chosen], 0, [])


def test_it_keeps_the_three_rules(game):
    surround(game.world, health=20)
    game.loop.input.point(500, 190)
    script = {0: [Keys.RIGHT, Pad1.JOIN], 8: [Keys.RIGHT, Keys.DASH, Pad1.RIGHT], 20: Ui.ZOOM}
    check_determinism(game.loop, ticks=24, input=script)
    assert game.world.unique(Night).kills > 0


def test_continuing_from_a_save_equals_the_unbroken_run(game, tmp_path):
    surround(game.world)
    game.world.unique(Night).taken += [Upgrade.FLARE, Upgrade.FAN]
    game.world.spawn(Gem(dropped_at=-4), PackedBox(400, 300, 4, 4), PackedSprite())
    game.run(ticks=20, input={0: Pad2.JOIN, 1: []})
    assert all(len(game.world.query(kind)) for kind in (Bolt, Gem, Monster))
    SAVES.save(game.loop, tmp_path / "save.json")
    game.loop.step(160)
    unbroken = game.loop.checksum()

    game.load(GAME, seed=99)
    SAVES.load(game.loop, tmp_path / "save.json")
    game.frame()
    game.loop.step(160)
    assert game.loop.checksum() == unbroken


def test_the_level_up_menu_pauses_and_asks_once_at_any_frame_rate(ecs, menus):
    night = ecs.world.unique(Night)
    night.gems = 4
    ecs.run(ticks=2)
    seconds, offers = night.seconds, night.offers
    tap(ecs, Ui.NEXT)
    assert (len(menus), night.seconds) == (2, seconds)
    menus.input.press(Ui.CONFIRM)
    for _ in range(20):
        menus.advance(1 / 1000)
    assert (len(menus), night.taken) == (1, [offers[1]])


@pytest.mark.parametrize("fps", ["7", "144"])
def test_a_continued_run_with_a_menu_choice_replays(ecs, menus, tmp_path, capsys, fps):
    ecs.world.unique(Night).gems = 3
    surround(ecs.world, count=2)
    SAVES.save(ecs.loop, ecs.data_folder / "night.json")
    scenes, recorder = ecs.load_menus(GAME), Recorder(GAME.name, version=GAME.version, every=5)
    scenes.on_open(lambda loop: loop.world.try_unique(Night) and recorder.record(loop, GAME.config))
    tap(ecs, Ui.CONFIRM)
    run = ecs.loop
    ecs.run(ticks=30)
    tap(ecs, Ui.CONFIRM, Keys.UP)
    assert len(run.world.unique(Night).taken) == 1
    recorder.save(tmp_path / "run.json")
    assert run_game(GAME, ["--replay", str(tmp_path / "run.json"), "--headless", "--fps", fps]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["checksum"] == run.world.checksum()


def test_saving_leaves_for_the_title_which_then_offers_to_continue(ecs, menus):
    tap(ecs, Keys.LEFT)
    x = ecs.world.query(Box).having(Hero).single().x
    tap(ecs, Ui.PAUSE, Ui.PREVIOUS, Ui.CONFIRM)
    assert (len(menus), ecs.world.try_unique(Night)) == (1, None)
    tap(ecs, Ui.CONFIRM)
    assert ecs.world.query(Box).having(Hero).single().x == x < 512


@pytest.mark.parametrize("text", ["{", '{"format": "mini_ecs save", "entities": 3}'])
def test_damaged_files_are_set_aside_and_the_game_goes_on(ecs, capsys, text):
    ecs.data_folder.mkdir(exist_ok=True)
    for name in ("night.json", "scores.json"):
        (ecs.data_folder / name).write_text(text)
    ecs.load_menus(GAME)
    tap(ecs, Ui.CONFIRM)
    assert "Could not load the saved game" in capsys.readouterr().err
    assert ecs.world.unique(Night).outcome == "playing"
    assert [path.read_text() for path in ecs.data_folder.glob("*damaged*")] == [text, text]


def lose(ecs, kills):
    ecs.world.unique(Night).kills = kills
    hero, box = ecs.world.query(Hero, Box).single()
    hero.health, hero.next_shot = 1, 99
    ecs.world.spawn(PackedBox(box.x, box.y, 8, 8), Monster(0, 999), PackedSprite())
    ecs.run()
    ecs.loop.step(95)
    ecs.run(ticks=3)


def save_and_leave(ecs):
    tap(ecs, Ui.PAUSE, Ui.PREVIOUS, Ui.CONFIRM)


def test_a_continued_night_that_ends_cannot_be_continued_again(ecs, menus):
    save_and_leave(ecs)
    tap(ecs, Ui.CONFIRM)
    assert (ecs.data_folder / "night.json").exists()
    lose(ecs, 1)
    assert not (ecs.data_folder / "night.json").exists()


def test_what_another_window_saved_meanwhile_is_kept(ecs, menus):
    (ecs.data_folder / "night.json").write_text("theirs")
    scores = SaveFile(Scores, ecs.data_folder / "scores.json")
    save_and_leave(ecs)
    assert (ecs.data_folder / "night.json.other-1").read_text() == "theirs"
    tap(ecs, Ui.NEXT, Ui.CONFIRM)
    scores.save(Scores([(99, "Ana")]))
    lose(ecs, 70)
    tap(ecs, Ui.CONFIRM)
    assert scores.load().best == [(99, "Ana"), (70, "Wick")]


def test_a_lost_night_asks_for_a_name_and_a_click_on_it_does_not_submit(ecs, menus):
    lose(ecs, 70)
    menus.input.point(*NAME_AREA.center)
    tap(ecs, Ui.CLICK)
    assert len(menus) == 2
    menus.input.type("\b\b\b\bZoe_1!\n")
    ecs.run(ticks=2)
    scores = json.loads((ecs.data_folder / "scores.json").read_text())["value"]
    assert scores == {"best": [[70, "Zoe_1!"]], "name": "Zoe_1!"}


def test_online_each_player_has_a_hero_and_either_picks_the_upgrade():
    numbers = iter((1, 2))

    def build():
        launch = Launch(screen=pygame.Surface((640, 360)), config=GAME.config, headless=True)
        with Scope():
            loop = GAME.start(replace(launch, player=next(numbers))).loop
        surround(loop.world)
        loop.world.unique(Night).offers = [Upgrade.FAN]
        loop.start()
        return loop

    party = Party(Network(loss=0.1), build=build, actions=action_names(GAME.config))
    party.loops[1].input.press(Keys.UP)
    party.loops[2].input.press(Keys.DOWN)
    party.loops[2].send(Choose(Upgrade.FAN))
    party.play(1.5, fps=20)
    assert not party.errors
    for loop in party.loops.values():
        assert [hero.heading for hero in loop.world.query(Hero)] == [(0, -1), (0, 1)]
        assert loop.world.unique(Night).taken == [Upgrade.FAN]
        assert loop.ticks > 65
