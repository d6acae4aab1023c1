"""`--host` and `--join`, and the same from a game's menus. Every socket is on the loopback."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pygame
import pytest

from mini_ecs import Loop, Scope, World
from mini_ecs.game import Launch, _matches, run_game
from mini_ecs.game._online import Online
from mini_ecs.game._options import Address, Options
from mini_ecs.game._runner import GameRunner
from mini_ecs.online import Lobby, Match, OnlineError, Udp
from tests.game import racer

HERE = Address("127.0.0.1", 0)


@pytest.fixture
def start(tmp_path):
    """Starts the racer as a process, with a data folder of its own."""
    started = []

    def start(flags, **variables):
        variables["XDG_DATA_HOME"] = str(tmp_path / f"data{len(started)}")
        command = [sys.executable, racer.__file__, "--headless", *flags.split()]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, cwd=tmp_path, env=os.environ | variables, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def invitation(host):
    return re.search("--join .*", host.stderr.readline())[0]


def test_two_processes_print_one_result_and_the_replay_plays_to_it(start, tmp_path, capsys):
    (tmp_path / "game.toml").write_text("[tuning]\ngoal = 25\n")
    host = start("--host 127.0.0.1:0 --seed 7 --config game.toml")
    joiner = start(f"{invitation(host)} --seed 8 --lag 100:10 --record run.json")
    ours, theirs = (each.communicate(timeout=60)[0] for each in (host, joiner))
    assert (host.returncode, joiner.returncode) == (0, 0)
    assert ours == theirs
    assert max(divmod(json.loads(ours)["score"], 1000)) == 25
    assert min(divmod(json.loads(ours)["score"], 1000)) > 0
    assert run_game(racer.GAME, ["--headless", "--replay", str(tmp_path / "run.json")]) == 0
    assert capsys.readouterr().out == ours


@pytest.mark.parametrize("flags", ["", "--frames 12"])  # The second ends between two checksums.
def test_a_mismatch_fails_both_and_leaves_a_replay_on_each(start, flags):
    host = start(f"--host 127.0.0.1:0 {flags}")
    joiner = start(f"{invitation(host)} {flags}", RACER_CHEATS="10")
    for each in (host, joiner):
        message = each.communicate(timeout=60)[1]
        assert each.returncode == 1
        assert "diverged at tick 30" in message
        assert Path(message.split("replay is at ")[1].strip()).is_file()


@pytest.mark.parametrize(
    ("flags", "changes", "problem"),
    [
        ("--host 127.0.0.1:0", {"players": 1}, "is for one player"),
        ("--join 127.0.0.1:1", {}, "needs the code"),
        ("--code abc", {}, "Add --host or --join"),
        ("--host 127.0.0.1:0 --watch", {}, "played live"),
        ("--host 127.0.0.1:0 --code=-", {}, "the code is empty"),
    ],
)
def test_flags_that_cannot_work_are_refused(flags, changes, problem, capsys):
    assert run_game(replace(racer.GAME, **changes), ["--headless", *flags.split()]) == 1
    assert problem in capsys.readouterr().err


def test_a_port_that_is_taken_is_named(capsys):
    taken = Udp.listen(0, "127.0.0.1")
    assert run_game(racer.GAME, ["--headless", "--host", taken.addresses[0]]) == 1
    assert f"cannot host at {taken.addresses[0]}" in capsys.readouterr().err
    taken.close()


def test_an_offline_run_opens_no_socket(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    assert run_game(racer.GAME, ["--headless", "--frames", "5"]) == 0


def test_a_level_of_the_hosts_own_must_be_the_same_file(tmp_path):
    for name, text in {"cave": "a\nb", "copy": "a\r\nb", "other": "c"}.items():
        (tmp_path / name).write_bytes(text.encode())
    terms = Launch(screen=None, config=racer.CONFIG, level=tmp_path / "cave")
    host = Online(racer.GAME, Options(), HERE, "code", terms)
    address = Address("127.0.0.1", int(host.addresses[0].split(":")[1]))

    def level(own):
        joiner = Online(racer.GAME, Options(level=own), address, "code", None)
        joiner.lobby.terms = host.lobby.terms
        joiner.close()
        return joiner.agreed(replace(terms, level=Path())).level

    assert level(tmp_path / "copy") == tmp_path / "copy"
    for own in (None, tmp_path / "other"):
        with pytest.raises(OnlineError, match=r"a level of its own, .cave."):
            level(own)
    host.close()


def frames_until(done, runner, other):
    for _ in range(2000):
        time.sleep(0.002)
        other()
        runner.frame(1 / 60)
        if done():
            return
    pytest.fail("it never happened")


@pytest.mark.usefixtures("games", "_window")
def test_a_menu_hosts_a_match_which_goes_on_beneath_another_menu(monkeypatch):
    monkeypatch.setattr(_matches, "EVERY_NETWORK", "127.0.0.1")
    monkeypatch.setattr(_matches, "_PORT", 0)
    game = replace(racer.GAME, menus=lambda host: lambda scenes: Loop(World()))
    with GameRunner(game, Options()) as runner:
        runner.director.loop.push(runner.director.host.invite)
        port = int(runner.director.online.addresses[0].split(":")[1])
        udp = Udp.connect("127.0.0.1", port)
        lobby = Lobby.join(udp, runner.director.online.lobby.code, game="racer", version="1")
        frames_until(lambda: lobby.ready, runner, lobby.update)
        with Scope():
            loop = racer.start(replace(runner.director.run.launch, player=2)).loop
        with loop, Match(lobby, loop, racer.Action) as match:
            runner.director.loop.push(lambda scenes: Loop(World()))
            frames_until(lambda: loop.ticks > 20, runner, lambda: loop.advance(1 / 60))
            match.close(0.05)
        runner.director.loop.pop()
        runner.director.loop.pop()
        runner.frame(1 / 60)
        assert runner.director.online is None
        assert len(runner.director.loop) == 1


@pytest.mark.usefixtures("games", "_window")
def test_a_menu_asks_where_to_join_and_comes_back_with_the_refusal(capsys):
    udp = Udp.listen(0, "127.0.0.1")
    lobby = Lobby.host(udp, 2, game="racer", version="2", code="abcd-efgh")
    game = replace(racer.GAME, menus=lambda host: lambda scenes: Loop(World()))
    with GameRunner(game, Options()) as runner:
        runner.director.loop.push(runner.director.host.join)
        for answer in (udp.addresses[0], "ABCD EFGH"):
            runner.frame(1 / 60)
            pygame.event.post(pygame.Event(pygame.TEXTINPUT, text=answer))
            pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_RETURN))
            pygame.event.post(pygame.Event(pygame.KEYUP, key=pygame.K_RETURN))
            runner.frame(1 / 60)
        frames_until(lambda: runner.director.online is None, runner, lobby.update)
        assert len(runner.director.loop) == 1
    lobby.close(0)
    assert "it plays racer version 2, and this is racer version 1" in capsys.readouterr().err
