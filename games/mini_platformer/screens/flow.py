"""Which screen follows which. Each method that takes `scenes` is a scene."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from mini_ecs import Context, Loop, Scene, SceneStack, Systems, on_event
from mini_ecs.game import Draw, Host
from mini_ecs.pygame import Menu
from mini_platformer.actions import Action
from mini_platformer.cues import Cue, Moment
from mini_platformer.files import LEVELS
from mini_platformer.progress import Progress, playing
from mini_platformer.records import Records
from mini_platformer.screens.ending import DrawResults, Result
from mini_platformer.screens.title import add_scenery, draw_title
from mini_platformer.tags import View
from mini_platformer.tuning import Tuning
from mini_platformer.view.hud import clock, draw_controls

Items = Mapping[str, Callable[[], object]]

_CHEER_SECONDS = 3.0


def first_scene(host: Host[Tuning]) -> Scene:
    flow = Flow(host)
    return flow.title if host.level is None else partial(flow.level, host.level)


class Flow:
    def __init__(self, host: Host[Tuning]) -> None:
        self.host = host
        self.records = Records(host.data_folder, host.tell)
        self.results: list[Result] = []

    def title(self, scenes: SceneStack) -> Loop:
        self.results = []
        self.records.refresh()
        best = self.records.best.seconds
        items = {}
        for number, path in enumerate(LEVELS, 1):
            if number == 1 or number in best or number - 1 in best:
                time = f"   best {clock(best[number])}" if number in best else ""
                items[f"Level {number}{time}"] = partial(_go, scenes, partial(self.level, path))
        menu = self.menu({**items, "Quit": scenes.clear}, y=148)
        menu.selected = list(items)[-1]  # the furthest reached
        loop = self.host.menu(scenes, menu)
        add_scenery(LEVELS[0], self.host.screen.size)
        Systems[Draw].add_update(draw_title, draw_controls)
        return loop

    def level(self, path: Path, scenes: SceneStack) -> Loop:
        loop = self.host.start(path).loop

        def pause(ctx: Context[View]) -> None:
            if ctx.input.pressed(Action.PAUSE) and playing(ctx.world):
                scenes.push(partial(self.pause, path), overlay=True)

        async def move_on(ctx: Context[View]) -> None:
            progress = ctx.world.unique(Progress)
            number = LEVELS.index(path) + 1 if path in LEVELS else None
            is_best = number is not None and self.records.finish(number, progress.seconds)
            self.results.append(Result(f"Level {number or path.stem}", progress, is_best))
            await ctx.wait(_CHEER_SECONDS)
            more = number is not None and number < len(LEVELS)
            _go(scenes, partial(self.level, LEVELS[number or 0]) if more else self.ending)

        def notice_victory(ctx: Context[View], cue: Cue) -> None:
            if cue.moment is Moment.WIN:
                ctx.start(move_on(ctx))

        Systems[View].add_update(pause, on_event(Cue, notice_victory))
        return loop

    def pause(self, path: Path, scenes: SceneStack) -> Loop:
        items: Items = {
            "Resume": scenes.pop,
            "Restart level": partial(_go, scenes, partial(self.level, path)),
            "Quit to title": partial(_go, scenes, self.title),
        }
        loop = self.host.menu(scenes, self.menu(items, 124), title="Paused", back_key=Action.PAUSE)
        Systems[Draw].add_update(draw_controls)
        return loop

    def ending(self, scenes: SceneStack) -> Loop:
        leave = partial(_go, scenes, self.title)
        results = DrawResults(self.results, self.host.screen.width // 2)
        menu = self.menu({"Back to the title": leave}, results.board.bottom + 20)
        loop = self.host.menu(scenes, menu, back=leave, back_key=Action.PAUSE)
        add_scenery(LEVELS[-1], self.host.screen.size)
        Systems[Draw].add_update(results)
        return loop

    def menu(self, items: Items, y: int) -> Menu:
        return Menu(
            items,
            (self.host.screen.width // 2, y),
            up=Action.UP,
            down=Action.DOWN,
            confirm=Action.CONFIRM,
            click=Action.CLICK,
        )


def _go(scenes: SceneStack, scene: Scene) -> None:
    scenes.clear()
    scenes.push(scene)
