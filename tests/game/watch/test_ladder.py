"""One-file games that lean on the library's defaults, under --watch."""

from pathlib import Path

import pygame

from mini_ecs.motion import Position

EXAMPLES = Path(__file__).parents[3] / "examples"


def opened(bench, name):
    bench.file.write_bytes((EXAMPLES / name).read_bytes())
    return bench.open()


def test_the_first_game_takes_an_edit_where_it_stands(bench):
    opened(bench, "01_first_game.py").key(pygame.K_RIGHT, frames=30)
    bench.frames()
    before = bench.runner.director.loop.world.query(Position).single().x
    bench.save("midnightblue", "white")
    bench.key(pygame.K_F3, frames=2)
    assert bench.runner.director.loop.world.query(Position).single().x == before > 390
    assert bench.runner.app.screen.get_at((320, 60)) == pygame.Color("white")


def test_a_game_saves_after_an_edit_and_leaves_one_file(bench):
    opened(bench, "04_rewind_and_save.py").key(pygame.K_TAB, frames=20)
    save = bench.runner.director.data_folder / "save.json"
    before = save.read_text()
    bench.save("220 *", "120 *")
    bench.key(pygame.K_TAB, frames=20)
    assert save.read_text() != before
    assert list(save.parent.glob("save*")) == [save]


def test_a_pause_menu_stays_open_through_an_edit(bench):
    opened(bench, "05_menus.py").key(pygame.K_RETURN, frames=10)
    bench.key(pygame.K_ESCAPE, frames=2)
    bench.save('"Resume"', '"Go on"')
    assert len(bench.runner.director.loop) == 2
    bench.key(pygame.K_ESCAPE, frames=2)
    assert len(bench.runner.director.loop) == 1
