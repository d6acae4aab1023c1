"""No mistake ends a watched game."""

from pathlib import Path

import pygame
import pytest

RIGHT = pygame.K_RIGHT


def shown(bench):
    messages = bench.dev_runner._messages
    return "\n".join([messages._title, *(text for text, _ in messages._lines)]).strip()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("SPEED = 1", "SPEED = = 1", "SyntaxError"),
        ("SPEED = 1", "SPEED = 1; import missing", "No module named 'missing'"),
        ("SPEED = 1", "SPEED = 1; raise SystemExit", "SystemExit"),
        ("GAME = Game", "GAEM = Game", "no longer has a Game called GAME"),
        ("world = World()", "world = Wrold()", "Wrold"),
        ("add_update(draw)", "add_update(draw, before=print)", "print"),
    ],
)
def test_a_save_that_does_not_load_leaves_the_old_code_running(bench, old, new, message):
    bench.open().key(RIGHT, 5)
    module = bench.module
    bench.save(old, new)
    bench.key(RIGHT, 5)
    assert (bench.x, bench.module) == (10, module)
    assert message in shown(bench)
    bench.save(new, old, "box.x += SPEED", "box.x += 2 * SPEED")
    bench.key(RIGHT, 5)
    assert (bench.x, shown(bench)) == (20, "")


def test_a_missing_module_is_mended_by_writing_it(bench):
    bench.open().frames()
    bench.save("SPEED = 1", "from speeds import SPEED")
    Path("speeds.py").write_text("SPEED = 4")
    bench.wait_for_reload()
    Path("speeds.py").write_text("SPEED = 5")
    bench.wait_for_reload()
    assert bench.module.SPEED == 5


def test_an_exception_stops_at_the_step_before_and_a_fix_goes_on(bench):
    bench.write("hero.steps += 1", "hero.steps += 1 + 0 // (box.x - 80)")
    bench.open().key(RIGHT, 90)
    assert (bench.x, bench.loop.ticks, bench.score) == (79, 79, 79)
    assert "ZeroDivisionError" in shown(bench)
    assert "hopper.py, line" in shown(bench)
    bench.frames()
    bench.save(" + 0 // (box.x - 80)", "")
    bench.key(RIGHT, 3)
    assert (bench.x, bench.score, shown(bench)) == (82, 82, "")


def test_an_exception_in_drawing_stops_the_game_and_is_printed_once(bench, capsys):
    bench.open().frames(5)
    bench.save("def draw(ctx):\n    pass", "def draw(ctx):\n    oops")
    bench.frames(10)
    assert (bench.loop.ticks, capsys.readouterr().err.count("NameError")) == (5, 1)
    bench.save("oops", "pass")
    bench.frames(10)
    assert bench.loop.ticks == 15


def test_a_scene_that_fails_to_open_is_opened_by_the_fix(bench):
    menus = """
def menus(host):
    def level(scenes):
        return host.strat(None).loop

    def title(scenes):
        loop = Loop(World())
        Systems[Base].add_update(lambda ctx: ctx.tick == 3 and scenes.replace(level))
        return loop

    return title
"""
    bench.write("# definitions", menus, "# options", "menus=menus,")
    bench.open().frames(10)
    assert "strat" in shown(bench)
    bench.save("strat", "start")
    bench.key(RIGHT, 3)
    assert bench.x == 3


def test_without_watch_an_open_inspector_holds_a_crash_until_it_closes(bench):
    bench.write("hero.steps += 1", "hero.steps += 1 + 0 // (box.x - 8)")
    bench.open(watch=False).key(pygame.K_F3)
    bench.key(RIGHT, 20)
    assert bench.x == 7
    bench.key(pygame.K_F3)
    with pytest.raises(ZeroDivisionError):
        bench.frames()


@pytest.mark.parametrize("mistake", ["SPEED = = 1", "SPEED = 1 / 0", "import helper"])
def test_a_traceback_has_only_the_games_frames(bench, capsys, mistake):
    Path("helper.py").write_text("def broken(:")
    bench.open().frames()
    bench.save("SPEED = 1", mistake)
    for text in (capsys.readouterr().err, shown(bench)):
        assert "hopper.py" in text
        assert [word for word in ("importlib", "contextlib", "_source.py") if word in text] == []


def test_a_stopped_game_does_not_say_that_recorded_input_is_playing(bench):
    bench.write("hero.steps += 1", "hero.steps += 1 + 0 // (box.x - 5)")
    bench.open().key(RIGHT, 10)
    assert "ZeroDivisionError" in shown(bench)
    assert bench.dev_runner._messages.status == ""


def test_taking_over_from_before_an_exception_takes_the_error_away(bench):
    bench.write("hero.steps += 1", "hero.steps += 1 + 0 // (box.x - 20)")
    bench.open().key(RIGHT, 30)
    bench.key(pygame.K_F3, 2)
    bench.seek(5)
    bench.key(pygame.K_F8, 5)
    assert (bench.loop.ticks, shown(bench)) == (10, "")


def test_stepping_into_the_same_exception_again_leaves_no_step_half_done(bench, capsys):
    bench.write("self.total += self.by", "self.total += self.by; 1 // (ctx.tick - 20)")
    bench.open().frames(30)
    bench.key(pygame.K_F3, 2)
    bench.key(pygame.K_F6, 3)
    assert (bench.score, bench.loop.ticks) == (20, 20)
    bench.save("; 1 // (ctx.tick - 20)", "")
    assert capsys.readouterr().err.endswith("mini-ecs: reloaded hopper.py\n")


def test_a_seek_that_raises_in_a_stopped_game_ends_at_the_step_before(bench):
    bench.open().frames(20)
    bench.save("self.total += self.by", "self.total += self.by; 1 // (ctx.tick % 10)")
    bench.frames(2)
    assert "stopped at tick 20" in shown(bench)
    bench.seek(5)
    assert (bench.timeline.position, bench.score, bench.timeline.spoiled) == (0, 0, False)


def test_a_folder_without_an_init_is_still_reloaded_after_its_package_has_failed(bench):
    Path("rules/speeds").mkdir(parents=True)
    package, walking = Path("rules/__init__.py"), Path("rules/speeds/walking.py")
    walking.write_text("SPEED = 1")
    package.write_text(source := "from rules.speeds import walking\n")
    bench.write("SPEED = 1", "from rules import walking\nSPEED = walking.SPEED")
    bench.open().frames()
    for file, text in [(package, source + "oops"), (package, source), (walking, "SPEED = 30")]:
        file.write_text(text)
        bench.wait_for_reload()
    assert bench.module.SPEED == 30
