from pathlib import Path

import pygame
import pytest

from mini_ecs.game import Launch
from tests.game.tapper import CONFIG, Action

pytestmark = pytest.mark.usefixtures("_window")


def tap(key):
    for kind in (pygame.KEYDOWN, pygame.KEYUP):
        pygame.event.post(pygame.event.Event(kind, key=key))


def rebind_to_j(play, tapper):
    def rebind(ctx):
        if ctx.tick == 0:
            tapper.launch.bindings.listen(Action.TAP)
            tap(pygame.K_j)

    tapper.each_frame = rebind
    return play("tapper --frames 3")


def test_a_rebinding_is_applied_at_the_next_start(play, tapper):
    assert rebind_to_j(play, tapper).result["score"] == 0
    tapper.each_frame = lambda ctx: tap(pygame.K_j)
    assert play("tapper --frames 4").result["score"] == 3


def test_a_damaged_bindings_file_is_set_aside_and_rebinding_still_saves(play, tapper):
    Path("data/tapper").mkdir(parents=True)
    Path("data/tapper/bindings.json").write_text("{oops")
    run = rebind_to_j(play, tapper)
    assert (run.status, "using the default controls" in run.err) == (0, True)
    assert Path("data/tapper/bindings.json.damaged-1").read_text() == "{oops"
    assert play("tapper --frames 1").err == ""
    assert tapper.launch.bindings.label(Action.TAP) == "J"


def test_a_game_reads_raw_events_and_its_menus_share_the_bindings(play, tapper):
    hosts, seen = [], []

    def menus(host):
        hosts.append(host)
        return lambda scenes: host.start(None).loop

    def listen(ctx):
        seen.extend(e.note for e in tapper.launch.bindings.events if e.type == pygame.USEREVENT)
        pygame.event.post(pygame.event.Event(pygame.USEREVENT, note=ctx.tick))

    tapper.each_frame = listen
    play("tapper --frames 3", menus=menus)
    assert seen == [0, 1]
    assert hosts[0].bindings is tapper.launch.bindings


def test_only_a_player_at_a_window_gets_the_players_folder(play, tapper, tmp_path):
    play("tapper --frames 1 --record run.json")
    assert tapper.launch.data_folder == tmp_path / "data" / "tapper"
    for flags in ("--headless", "--demo", "--replay run.json"):
        play(f"tapper --frames 1 {flags}")
        assert not tapper.launch.data_folder.is_relative_to(tmp_path)


@pytest.mark.parametrize(("name", "folder"), [("Tap: 2/3", "Tap_ 2_3"), ("..", "_"), ("", "_")])
def test_any_name_gives_a_folder(play, tapper, tmp_path, name, folder):
    assert play("tapper --frames 1", name=name).status == 0
    assert tapper.launch.data_folder == tmp_path / "data" / folder


def test_a_launch_made_by_hand_has_the_configs_bindings_and_a_folder_of_its_own():
    first, second = (Launch(screen=pygame.Surface((1, 1)), config=CONFIG) for _ in range(2))
    assert first.bindings.label(Action.TAP) == "Space"
    assert first.data_folder != second.data_folder


def test_a_harness_keeps_one_folder_across_loads(ecs, games, tapper):
    for _ in range(2):
        ecs.load(games["tapper"])
        assert tapper.launch.data_folder == ecs.data_folder


@pytest.mark.parametrize("flags", ["", "--headless", "--demo"])
def test_the_data_folder_is_there_to_be_written_in(play, tapper, flags):
    play(f"tapper --frames 1 {flags}")
    assert list(tapper.launch.data_folder.iterdir()) == []
