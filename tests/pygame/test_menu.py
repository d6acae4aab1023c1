from dataclasses import dataclass, field
from enum import Enum

import pygame
import pytest

from mini_ecs import Base, Fixed, Loop, Systems, World
from mini_ecs.data import SaveFormat
from mini_ecs.pygame import Menu, PixelFont

Action = Enum("Action", "UP DOWN CONFIRM CLICK")
ACTIONS = {"up": Action.UP, "down": Action.DOWN, "confirm": Action.CONFIRM, "click": Action.CLICK}


def colors(surface):
    width, height = surface.get_size()
    found = (surface.get_at((x, y)) for x in range(width) for y in range(height))
    return {tuple(color) for color in found if color.a}


class Visitor:
    def __init__(self):
        self.picked = []
        labels = ("Play", "Options", "Quit")
        items = {label: lambda label=label: self.picked.append(label) for label in labels}
        self.menu = Menu(items, (50, 50), **ACTIONS)
        self.loop = Loop(World())
        Systems[Base].add_update(lambda ctx: self.menu.update(ctx.input))
        self.loop.start()
        self.loop.advance(1 / 60)

    def tap(self, *actions, at=None):
        if at:
            self.loop.input.point(*at)
        for action in actions:
            self.loop.input.press(action)
            self.loop.input.release(action)
        self.loop.advance(1 / 60)
        return self.menu.selected


def test_the_selection_wraps_and_confirm_picks_it():
    visitor = Visitor()
    assert [visitor.tap(Action.UP), visitor.tap(Action.DOWN)] == ["Quit", "Play"]
    visitor.tap(Action.DOWN, Action.CONFIRM)
    visitor.tap()
    assert visitor.picked == ["Options"]


def test_a_moving_pointer_selects_and_a_resting_one_yields_to_the_keys():
    visitor = Visitor()
    assert visitor.tap(at=(50, 50)) == "Options"
    assert [visitor.tap(Action.DOWN), visitor.tap()] == ["Quit", "Quit"]
    visitor.tap(Action.CLICK)
    visitor.tap(Action.CLICK, at=(0, 0))
    assert visitor.picked == ["Options"]


def test_only_the_selected_item_is_highlighted():
    menu = Visitor().menu
    menu.selected = "Quit"
    screen = pygame.Surface((100, 100), pygame.SRCALPHA)
    menu.draw(screen, "blue", "red")
    assert menu.area.contains(screen.get_bounding_rect())
    assert colors(screen.subsurface(0, 0, 100, 57)) == {(0, 0, 255, 255)}
    assert colors(screen.subsurface(0, 58, 100, 42)) == {(255, 0, 0, 255)}


def test_mistakes_are_refused():
    with pytest.raises(ValueError, match="at least one label"):
        Menu({}, (0, 0), **ACTIONS)
    with pytest.raises(TypeError, match="nor a label and a function"):
        Menu({"Play": None}, (0, 0), **ACTIONS)
    with pytest.raises(ValueError, match="'Exit' is not one of"):
        Visitor().menu.selected = "Exit"
    with pytest.raises(TypeError, match="'up' is not an action"):
        Menu(["Play"], (0, 0), **ACTIONS | {"up": "up"})


def test_a_menu_tells_where_each_item_is():
    keys = Enum("keys", "UP DOWN CONFIRM")
    items = {"Play": print, "Quit": print}
    menu = Menu(items, (80, 60), up=keys.UP, down=keys.DOWN, confirm=keys.CONFIRM)
    assert menu.area_of("Play").bottom == menu.area_of("Quit").top
    assert menu.area_of("Play").union(menu.area_of("Quit")) == menu.area
    with pytest.raises(ValueError, match="'Load' is not one of"):
        menu.area_of("Load")


def test_equal_labels_are_separate_rows():
    visitor = Visitor()
    slots = [("Empty", lambda slot=slot: visitor.picked.append(slot)) for slot in range(3)]
    menu = visitor.menu = Menu(slots, (50, 50), **ACTIONS)
    visitor.tap(Action.DOWN, Action.CONFIRM)
    visitor.tap(Action.CLICK, at=menu.area_of(2).center)
    assert visitor.picked == [1, 2]
    screen = pygame.Surface((100, 100), pygame.SRCALPHA)
    menu.draw(screen, "blue", "red")
    inks = [colors(screen.subsurface(menu.area_of(row))) for row in range(3)]
    assert inks == [{(0, 0, 255, 255)}, {(0, 0, 255, 255)}, {(255, 0, 0, 255)}]


def test_each_direction_takes_several_actions():
    left, right, talk = Enum("Hero", "LEFT RIGHT TALK")
    visitor = Visitor()
    visitor.menu = Menu(
        visitor.menu.items,
        (50, 50),
        up=[Action.UP, left],
        down=[Action.DOWN, right],
        confirm=[Action.CONFIRM, talk],
    )
    moves = [visitor.tap(right), visitor.tap(Action.DOWN), visitor.tap(left, Action.UP, talk)]
    assert (moves, visitor.picked) == (["Options", "Quit", "Options"], ["Options"])


def question():
    return Menu(["Buy", "Sell", "Leave"], (50, 50), font=PixelFont(2), **ACTIONS)


@dataclass
class Shop:
    menu: Menu | None = None
    answers: list[str] = field(default_factory=list)

    def update(self, ctx):
        for menu in (*ctx.world.query(Menu), *filter(None, [self.menu])):
            if menu.update(ctx.input):
                self.answers.append(menu.selected)


@pytest.mark.parametrize("held_by", ["an entity", "a system"])
@pytest.mark.parametrize("through", ["a snapshot", "a save"])
def test_a_choice_in_a_fixed_phase_is_state(held_by, through, tmp_path):
    def tap(action):
        loop.input.press(action)
        loop.input.release(action)
        loop.step()

    loop, shop, saves = Loop(World()), Shop(), SaveFormat({"menu": Menu})
    Systems[Fixed].add_update(shop)
    with loop:
        if held_by == "an entity":
            loop.world.spawn(question())
        else:
            shop.menu = question()
        tap(Action.DOWN)
        snapshot, checksum = loop.snapshot(), loop.checksum()
        saves.save(loop, tmp_path / "save.json")
        tap(Action.DOWN)
        assert loop.checksum() != checksum
        if through == "a snapshot":
            loop.restore(snapshot)
        else:
            saves.load(loop, tmp_path / "save.json")
        assert loop.checksum() == checksum
        tap(Action.CONFIRM)
    assert shop.answers == ["Sell"]
