"""Every machine runs the same game, in time with the others."""

from dataclasses import dataclass

import pytest

from mini_ecs import Fixed, LifecycleError, Loop, Rewind, SceneStack, Systems, World
from mini_ecs.data import Config, Recorder
from mini_ecs.online import MismatchError
from tests.online.network import Action, Arena, Network, Party, Say, game, mash

CONFIG = Config(bindings={action: [] for action in Action})


def checksums(loop):
    found = {}
    loop.after_step(lambda: loop.ticks % 20 or found.__setitem__(loop.ticks, loop.checksum()))
    return found


@pytest.mark.parametrize(
    ("seed", "players", "fps", "slow_hz"),
    [(0, 2, 60, 25), (1, 2, 144, 100), (2, 3, 30, 25), (3, 4, 60, 7)],
)
def test_on_a_bad_network_every_machine_equals_an_offline_run(seed, players, fps, slow_hz):
    network = Network(seed, delay=0.04, jitter=0.05, loss=0.2, repeats=0.1)
    party = Party(network, players, lambda: game(slow_hz=slow_hz))
    found = {player: checksums(loop) for player, loop in party.loops.items()}
    recorder = Recorder()
    recorder.record(party.loops[2], CONFIG)
    party.play(3, mash(seed), fps)
    assert not party.errors
    assert max(match.depth for match in party.matches.values()) in range(1, 9)
    party.matches[2].close(0)

    with_replay = game(slow_hz=slow_hz)
    offline = checksums(with_replay)
    recorder.replay().runs[0].play(with_replay, CONFIG)
    with_replay.step(party.loops[2].ticks)
    for each in found.values():
        assert [each[tick] for tick in range(20, 101, 20)] == [
            offline[t] for t in range(20, 101, 20)
        ]
    said = {(player, words) for _, player, words in party.log(1) if words.startswith("I am")}
    assert said
    assert all(words == f"I am {player}" for player, words in said)


@pytest.mark.parametrize("fps", [50, 60, 144])
def test_it_keeps_sixty_steps_a_second_at_100_ms_and_a_tenth_lost(fps):
    party = Party(Network(loss=0.1))
    party.play(1, fps=fps)
    before = party.loops[1].ticks
    party.play(4, mash(0), fps)
    assert party.loops[1].ticks - before == pytest.approx(240, abs=2)
    assert party.matches[1].ping == pytest.approx(0.1, abs=0.04)


def test_a_machine_that_is_ahead_slows_down_until_they_are_level():
    party = Party(Network())
    party.play(1)
    party.away = {2}
    party.play(0.5)
    party.away = set()
    party.matches[2]._time = party.network.time  # as if its clock had stood still
    party.play(0.2)
    assert party.loops[1].ticks - party.loops[2].ticks > 3
    party.play(3)
    assert abs(party.loops[1].ticks - party.loops[2].ticks) <= 2


def test_a_press_made_while_waiting_is_not_lost():
    party = Party(Network())
    party.play(1)
    party.away = {2}
    party.play(1)
    assert party.matches[1].waiting == [2]
    assert not party.loops[1].paused
    party.loops[1].input.press(Action.FIRE)
    party.loops[1].input.release(Action.FIRE)
    party.play(1)
    party.away = set()
    party.play(1)
    assert party.matches[1].waiting == []
    assert [entry[1:] for entry in party.log(2)] == [(1, "fire")]


def test_steps_that_are_too_dear_to_run_again_add_delay_instead():
    party = Party(Network())
    party.matches[2]._steps._clock = iter(0.007 * n for n in range(10**6)).__next__
    party.play(2, mash(0))
    before = party.loops[2].ticks
    depths = set()
    party.play(2, lambda *_: depths.add(party.matches[2].depth))
    assert depths == {0}
    assert party.matches[1].delay == party.matches[2].delay > 4
    assert party.loops[2].ticks - before == pytest.approx(120, abs=2)


@pytest.mark.parametrize("players", [2, 4])
def test_a_silent_player_is_dropped_at_one_step_and_is_told_on_return(players):
    party = Party(Network(loss=0.1), players)
    party.loops[2].input.press(Action.LEFT)
    party.play(1)
    party.away = {2}
    party.play(7)
    logs = [party.log(player) for player in party.loops if player != 2]
    assert sorted(entry[1:] for entry in logs[0]) == [(2, "left"), (2, "released")]
    assert all(log == logs[0] for log in logs)
    assert 2 not in party.matches[1].players
    party.away = set()
    party.play(1)
    assert "the host dropped this player: it was silent" in str(party.errors[2])


@pytest.mark.parametrize("how", ["leaves", "goes silent"])
@pytest.mark.parametrize("players", [2, 3])
def test_without_the_host_one_player_goes_on_and_several_cannot(players, how):
    party = Party(Network(), players)
    party.play(1)
    party.away = {1}
    if how == "leaves":
        party.network.time += 0.01
        party.matches[1].close(0)
    party.play(1 if how == "leaves" else 11)
    if players == 2:
        assert [entry[1:] for entry in party.log(2)] == [(1, "left")]
    else:
        assert [str(party.errors[n])[:13] for n in (2, 3)] == ["the host has "] * 2


def test_a_mismatch_ends_the_match_on_every_machine_and_names_the_tick():
    party = Party(Network(), 3)
    loop = party.loops[3]
    loop.after_step(lambda: loop.ticks == 50 and loop.world.unique(Arena).log.append((0, 0, "")))
    party.play(3)
    assert [type(party.errors[n]) for n in (1, 2, 3)] == [MismatchError] * 3
    assert {error.tick for error in party.errors.values()} == {60}
    assert (party.matches[1].agreed, party.matches[3].agreed) == (30, 30)


def test_a_paused_player_lets_go_and_the_match_goes_on():
    party = Party(Network())
    party.loops[2].input.press(Action.LEFT)
    party.play(1)
    party.loops[2].paused = True
    party.loops[2].input.press(Action.FIRE)
    party.loops[2].send(Say("from a menu"))
    party.play(1)
    assert sorted(entry[1:] for entry in party.log(1)) == [(2, "from a menu"), (2, "released")]
    assert party.loops[1].ticks > 110


def test_rewinding_restoring_and_stepping_are_off():
    party = Party(Network(), build=lambda: game(lambda loop: Rewind(loop, action=Action.FIRE)))
    loop = party.loops[1]
    start = loop.snapshot()
    loop.input.press(Action.FIRE)
    party.play(1)
    with pytest.warns(UserWarning, match="cannot go back or load"):
        loop.restore(start)
    with pytest.raises(LifecycleError, match="an online match"):
        loop.step()
    party.play(1)
    assert not party.errors
    assert loop.ticks > 110


def test_a_coroutine_in_the_rules_runs_on_known_input_alone():
    async def count(ctx):
        for _ in range(20):
            await ctx.wait()
            ctx.world.unique(Arena).log.append((ctx.tick, 0, "count"))

    def add(loop):
        Systems[Fixed].add_update(lambda ctx: ctx.tick == 40 and ctx.start(count(ctx)))

    party = Party(Network(), build=lambda: game(add))
    party.play(3, mash(0))
    assert not party.errors
    assert [t for t, _, what in party.log(2) if what == "count"] == list(range(41, 61))


def test_an_error_that_only_a_wrong_guess_causes_is_not_raised():
    def fragile(ctx):
        assert not (ctx.input.player(2).held(Action.LEFT) and ctx.tick >= 45)

    def tap(player, loop):
        if player == 2:
            loop.input.press(Action.LEFT, float(loop.ticks < 41))

    party = Party(
        Network(delay=0.1), build=lambda: game(lambda _: Systems[Fixed].add_update(fragile))
    )
    party.play(2, tap)
    assert party.matches[1]._steps._failed > 0
    assert party.loops[1].ticks > 80


def test_input_that_cannot_travel_is_refused_by_name():
    party = Party(Network())
    party.loops[1].send(Say("a" * 5000))
    with pytest.raises(ValueError, match="over 4,096 bytes"):
        party.play(1)


def test_a_fixed_system_changes_the_scene_once_and_not_on_a_guess():
    stacks = []

    def build():
        def play(scenes):
            def open_menu(ctx):
                if ctx.tick >= 30:
                    scenes.push(lambda _: Loop(World()))

            loop = Loop(World())
            Systems[Fixed].add_update(open_menu)
            return loop

        stacks.append(SceneStack(play))
        stacks[-1].start()
        return stacks[-1].top

    party = Party(Network(delay=0.1), build=build)
    for _ in range(90):
        party.network.time += 1 / 60
        for scenes, match in zip(stacks, party.matches.values(), strict=True):
            scenes.advance(1 / 60)
            match.update()
    assert [len(scenes) for scenes in stacks] == [2, 2]
    assert party.loops[1].ticks > 70


@dataclass
class Pick:
    number: int


async def ask(s):
    pick = await s.event(Pick)
    await s.do(lambda ctx: ctx.world.unique(Arena).log.append(pick.number))


def test_an_event_that_only_a_script_waits_for_travels():
    def add(_):
        Systems[Fixed].add_update(lambda ctx: ctx.tick or ctx.play(ask))

    party = Party(Network(delay=0.1), build=lambda: game(add))
    party.play(0.5)
    party.loops[2].send(Pick(4))
    party.play(1)
    assert (party.log(1), party.log(2), party.errors) == ([4], [4], {})
