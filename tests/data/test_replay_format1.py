"""Replays that 0.1.0 recorded, checked by its rules."""

from pathlib import Path

import pytest

from mini_ecs import Fixed, Scope, Systems, World
from mini_ecs.data import DivergenceError, load_replay
from tests.data import hoarder, map_keeper, sprite_walker

FIXTURES = Path(__file__).parent / "fixtures"


def play(game, name, cheat=lambda ctx: None):
    with Scope():
        loop = game.build()
        Systems[Fixed].add_update(cheat)
        playback = load_replay(FIXTURES / name).runs[0].play(loop, game.CONFIG)
        with loop:
            loop.step(65)
        return playback.finished


def test_a_replay_that_digested_sprites_still_verifies():
    def hide(ctx):
        for sprite in ctx.world.query(sprite_walker.Sprite):
            sprite.visible = ctx.tick < 40

    assert play(sprite_walker, "replay_v1_sprites.json")
    with pytest.raises(DivergenceError, match="tick 60"):
        play(sprite_walker, "replay_v1_sprites.json", hide)


def test_a_replay_of_values_that_are_now_read_or_refused_still_verifies():
    def steal(ctx):
        for hoard in ctx.world.query(hoarder.Hoard):
            hoard.things["cycle"].stolen = True

    assert play(hoarder, "replay_v1_values.json")
    with pytest.raises(DivergenceError, match="tick 1,"):
        play(hoarder, "replay_v1_values.json", steal)


def test_a_replay_of_library_objects_that_have_gained_fields_still_verifies(monkeypatch):
    def nudge(ctx):
        ctx.world.query(map_keeper.Level).single().lens.y = 1

    monkeypatch.chdir(FIXTURES)
    assert play(map_keeper, "replay_v1_library.json")
    with pytest.raises(DivergenceError, match="tick 1,"):
        play(map_keeper, "replay_v1_library.json", nudge)


def test_a_replay_of_a_world_that_holds_a_snapshot_plays_unverified_and_says_so():
    def keep(ctx):
        ctx.world.query(hoarder.Hoard).single().things["earlier"] = World().snapshot()

    with pytest.warns(UserWarning, match="not compared, as the world holds a Snapshot") as warned:
        assert play(hoarder, "replay_v1_values.json", keep)
    assert len(warned) == 1
