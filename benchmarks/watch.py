"""How long `--watch` takes to reload the platformer, and the timeline to seek in it."""

import io
import random
import sys
import time
from contextlib import ExitStack, redirect_stderr
from statistics import median

from mini_ecs.game._internal import Options, find_game, make_runner
from mini_ecs.game.watch._dev_runner import DevRunner


def _timed(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def _play(dev_runner, loop, actions, ticks):
    """Run, jump and rewind at random, as far as a player who is testing a level might."""
    dice = random.Random(1)
    for _ in range(ticks // 20):
        loop.input.release_all()
        for name in dice.choice(
            ["RIGHT", "LEFT", "RIGHT JUMP", "LEFT JUMP"] * 3 + ["REWIND"]
        ).split():
            loop.input.press(actions[name])
        loop.step(20)
        dev_runner.frame(0)
    loop.input.release_all()


def _show(dev_runner):
    """Run frames until one has drawn the moment that was asked for."""
    dev_runner.frame(0)
    while dev_runner.controls.busy:
        dev_runner.frame(0)


def measure(seconds=120, repeats=15):
    """Yield a name and the processor seconds of each repeat."""
    runner = make_runner(find_game("platformer"), Options(watch=True, headless=True))
    dev_runner, dice, ticks = DevRunner(runner), random.Random(2), seconds * 60

    def seek(position):
        dev_runner.controls.seek(position)
        _show(dev_runner)

    def reload():
        dev_runner.reload(["physics.py"])
        _show(dev_runner)
        assert not dev_runner.failure
        assert dev_runner.controls.timeline.position == ticks

    def seeks():
        return [_timed(seek, dice.randint(max(ticks - 3600, 0), ticks)) for _ in range(repeats)]

    # Other code holds the game's first import, so that is put back.
    with runner, ExitStack() as stack:
        stack.callback(sys.modules.update, dict(sys.modules))
        _show(dev_runner)
        _play(
            dev_runner,
            runner.director.loop,
            {action.name: action for action in runner.director.settings.config.bindings},
            ticks,
        )
        yield "Seek within the last minute", seeks()
        seek(ticks)
        yield "Reload", [_timed(reload) for _ in range(repeats)]
        yield "Seek to before those reloads, the first time from the start", seeks()


def main():
    """Print a Markdown table."""
    print("| The platformer, after two minutes of play | Median | Worst |\n|---|---|---|")
    with redirect_stderr(io.StringIO()):  # each reload's message
        for name, times in measure():
            print(f"| {name} | {median(times) * 1e3:.0f} ms | {max(times) * 1e3:.0f} ms |")


if __name__ == "__main__":
    main()
