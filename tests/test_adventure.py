"""The adventure example can be won, and saved at every step of its cutscene."""

import json
import subprocess
import sys
from pathlib import Path

from examples.adventure import GAME, Bat, Hero, Keeper, Room, Speech
from mini_ecs import Entity, InputState
from mini_ecs.collision import Box
from mini_ecs.game import Button
from mini_ecs.testing import Harness

# Walk to the keeper, look at both choices, buy, say goodbye, and walk away.
TALK = {0: [Button.LEFT], 40: [], 56: [Button.DOWN], 58: [Button.UP], 60: [Button.CONFIRM]}
TALK |= {61: [], 64: [Button.CONFIRM], 65: [Button.RIGHT], 75: []}
END = 80


def given(state):
    return lambda live: state


def talk(ecs, until):
    """Play on, and return what the player would see at each step."""
    seen = []
    while (tick := ecs.loop.ticks) < until:
        held = TALK[max(since for since in TALK if since <= tick)]
        pressed = held if tick in TALK else ()
        hook = ecs.loop.intercept_input(given(InputState(dict.fromkeys(held, 1.0), pressed)))
        ecs.loop.step()
        hook.cancel()
        box, hero = ecs.world.query(Box, Hero).single()
        keeper = ecs.world.query(Box).having(Keeper).single()
        seen.append([box.x, keeper.y, hero.has_sword, ecs.world.unique(Speech).text])
        seen[-1].append(ecs.loop.checksum())
    return seen


def continue_each(folder):
    results = []
    for path in sorted(Path(folder).iterdir()):
        with Harness() as ecs:
            ecs.load(GAME)
            GAME.saves.load(ecs.loop, path)
            ecs.run(ticks=0)
            results.append(talk(ecs, END))
    print(json.dumps(results))


def test_it_goes_on_in_a_new_process_from_every_step_of_the_cutscene(ecs, tmp_path):
    ecs.load(GAME)
    ecs.run(ticks=0)
    ecs.world.unique(Hero).coins = 3
    unbroken, folder = talk(ecs, 30), tmp_path / "saves"
    for tick in range(30, 68):
        GAME.saves.save(ecs.loop, folder / f"{tick}.json")
        unbroken += talk(ecs, tick + 1)
    unbroken += talk(ecs, END)
    said = list(dict.fromkeys(step[3] for step in unbroken))
    assert said == ["", "A sword, for 3 coins?", "Mind the bat!"]
    assert min(step[1] for step in unbroken) == 36 < unbroken[30][1]  # the hop is among the saves
    assert (unbroken[-1][2], unbroken[-1][0] > unbroken[64][0]) == (True, True)
    program = f"from tests.test_adventure import *; continue_each({str(folder)!r})"
    root = Path(__file__).parent.parent
    found = subprocess.check_output([sys.executable, "-c", program], cwd=root).splitlines()[-1]
    assert json.loads(found) == [unbroken[tick:] for tick in range(30, 68)]


def test_the_cave_sleeps_until_the_hero_comes_and_then_the_bat_finds_a_way(ecs):
    session = ecs.load(GAME)
    ecs.run(ticks=14, input={0: Button.DOWN})
    assert list(ecs.world.query(Room)) == [Room.SHOP]
    assert not ecs.world.query(Entity).having(Bat)
    ecs.world.unique(Hero).has_sword = True
    ecs.run(ticks=700, input={0: Button.RIGHT, 170: []})
    assert session.status().outcome == "won"
