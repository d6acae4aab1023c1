"""The screens round a run. They reach its state only by `loop.send`, and by loading a save."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import pygame

from mini_ecs import Base, Context, Late, Loop, SceneStack, Systems, World
from mini_ecs.data import FileError, SaveFile, recovering
from mini_ecs.game import Host
from mini_ecs.pygame import Menu, PixelFont, TextBox, draw_text
from mini_swarm.arena import ASSETS
from mini_swarm.controls import Keys, Ui
from mini_swarm.state import Choose, Night, Upgrade
from mini_swarm.view import CREAM, GOLD, ICONS, INK, LARGE, LILAC, SMALL, Effects, icon

Items = dict[str, Callable[[], object]]
NAME_AREA = pygame.Rect(235, 182, 170, 28)


@dataclass
class Scores:
    best: list[tuple[int, str]] = field(default_factory=list)
    name: str = "Wick"


class Screens:
    """The game's scenes, and the files that they keep."""

    def __init__(self, host: Host) -> None:
        self.host, self.screen = host, host.screen
        self.file = SaveFile(Scores, host.data_folder / "scores.json")
        self.scores, self.slot = Scores(), host.slot("night")

    def title(self, scenes: SceneStack) -> Loop:
        def draw(menu: Menu) -> None:
            draw_text(self.screen, "Best nights" if self.scores.best else "", (462, 148), LILAC)
            for rank, (kills, name) in enumerate(self.scores.best):
                draw_text(self.screen, f"{rank + 1}. {name}", (462, 164 + 14 * rank), CREAM)
                draw_text(self.screen, str(kills), (590, 164 + 14 * rank), GOLD, anchor="topright")

        self.read_scores()
        resume = partial(scenes.replace, partial(self.play, resume=True))
        items: Items = {"Continue": resume} if self.slot.exists() else {}
        items["New night"] = partial(scenes.replace, self.play)
        items["Controls"] = partial(scenes.push, self.controls, overlay=True)
        items["Invite a friend"] = partial(scenes.push, self.host.invite)
        items["Join a friend"] = partial(scenes.push, self.host.join)
        return self.menu("", items | {"Quit": scenes.clear}, draw, gap=8)

    def play(self, scenes: SceneStack, resume: bool = False) -> Loop:
        loop = self.host.start(None).loop
        continued = resume and self.slot.load(loop)
        asked: object = None

        def open_menus(ctx: Context[Base]) -> None:
            nonlocal asked, continued
            night = ctx.world.unique(Night)
            question, asked = (len(night.taken), *night.offers), asked if night.offers else None
            if night.outcome != "playing":
                if continued:  # A night that is over cannot be continued again.
                    continued = False
                    self.slot.delete()
                if loop.ticks > (night.seconds + 1.5) * 60:
                    scenes.push(partial(self.ending, night.kills), overlay=True)
            elif night.offers and question != asked and not loop.paused:
                asked = question  # A choice waits for a later step.
                scenes.push(partial(self.level_up, loop), overlay=True)
            elif ctx.input.pressed(Ui.PAUSE):
                scenes.push(partial(self.pause, loop), overlay=True)

        Systems[Effects].add_update(open_menus)
        return loop

    def level_up(self, game: Loop, scenes: SceneStack) -> Loop:
        def is_open() -> bool:
            return game.world.unique(Night).offers == list(offers.values())

        def choose(upgrade: Upgrade) -> None:
            if is_open():
                game.send(Choose(upgrade))
                scenes.pop()

        def draw(menu: Menu) -> None:
            for label, upgrade in offers.items():
                image = icon(ICONS[upgrade])
                self.screen.blit(image, image.get_rect(x=226, centery=menu.area_of(label).centery))
            self.caption(menu, offers[menu.selected].value)

        def close_once_chosen(ctx: Context[Base]) -> None:  # as by a friend on another machine
            if not is_open():
                scenes.pop()

        offers = {each.name.title(): each for each in game.world.unique(Night).offers}
        loop = self.menu("Level up!", {k: partial(choose, v) for k, v in offers.items()}, draw)
        Systems[Base].add_update(close_once_chosen)
        return loop

    def pause(self, game: Loop, scenes: SceneStack) -> Loop:
        def save_and_leave() -> None:
            if self.slot.save(game):
                self.leave(scenes)

        controls = partial(scenes.push, self.controls, overlay=True)
        items: Items = {"Resume": scenes.pop, "Controls": controls}
        return self.menu("Paused", items | {"Save and leave": save_and_leave}, back=scenes.pop)

    def controls(self, scenes: SceneStack) -> Loop:
        def draw(menu: Menu) -> None:
            for label, key in keys.items():
                text = "Press a key" if bindings.listening is key else bindings.label(key)
                draw_text(self.screen, text, (340, menu.area_of(label).y + 3), GOLD)

        bindings, keys = self.host.bindings, {k.name.replace("_", " ").title(): k for k in Keys}
        items: Items = {k: partial(bindings.listen, v, swap_with=Keys) for k, v in keys.items()}
        items |= {"Reset": bindings.reset, "Back": scenes.pop}
        return self.menu("Controls", items, draw, back=scenes.pop, font=SMALL, x=288)

    def ending(self, kills: int, scenes: SceneStack) -> Loop:
        def keep(name: str) -> None:
            self.read_scores()
            best = sorted([*self.scores.best, (kills, name)], key=lambda entry: -entry[0])
            self.scores = Scores(best[:5], name)
            try:
                self.file.save(self.scores)
            except FileError as error:
                self.host.tell(f"Could not keep your score. {error}")
            self.leave(scenes)

        def draw(menu: Menu) -> None:
            box.draw(self.screen, CREAM, "#2b2450")
            self.caption(menu, "Type your name for the high scores")

        items: Items = {"Done": lambda: keep(box.text)}
        leave, name = partial(self.leave, scenes), self.scores.name
        box = TextBox(NAME_AREA, name, submit=keep, cancel=leave, max_length=12, font=LARGE)
        loop = self.menu(f"{kills} monsters", items, draw, gap=NAME_AREA.h + 8)
        Systems[Base].add_update(box.update)
        return loop

    def leave(self, scenes: SceneStack) -> None:
        scenes.clear()
        scenes.push(self.title)

    def menu(
        self,
        heading: str,
        items: Items,
        extras: Callable[[Menu], None] = lambda menu: None,
        back: Callable[[], None] | None = None,
        font: PixelFont = LARGE,
        x: int = 320,
        gap: int = 0,
    ) -> Loop:
        """Make a scene of a menu: on a panel, or on the title's picture if it has no heading."""
        menu = Menu(
            items,
            (x, 196 + gap),
            up=Ui.PREVIOUS,
            down=Ui.NEXT,
            confirm=Ui.CONFIRM,
            click=Ui.CLICK,
            font=font,
        )
        panel = pygame.Rect(205, menu.area.y - gap - 42, 230, menu.area.h + gap + 70)
        screen = self.screen

        def update(ctx: Context[Base]) -> None:
            if back and ctx.input.pressed(Ui.PAUSE):
                back()
            else:
                menu.update(ctx.input)

        def draw(ctx: Context[Late]) -> None:
            if heading:
                screen.fill("gray60", special_flags=pygame.BLEND_RGB_MULT)
                pygame.draw.rect(screen, INK, panel, border_radius=6)
                pygame.draw.rect(screen, LILAC, panel.inflate(-4, -4), 1, border_radius=4)
                draw_text(screen, heading, (320, panel.y + 14), GOLD, font=LARGE, anchor="midtop")
            else:
                screen.blit(ASSETS.image("title.png"))
            menu.draw(screen, LILAC, CREAM, shadow=INK)
            extras(menu)

        loop = Loop(World())
        Systems[Base].add_update(update)
        Systems[Late].add_update(draw)
        return loop

    def caption(self, menu: Menu, text: str) -> None:
        draw_text(self.screen, text, (320, menu.area.bottom + 8), CREAM, anchor="midtop")

    def read_scores(self) -> None:
        with recovering(self.file.path, self.host.tell):
            self.scores = self.file.load()
