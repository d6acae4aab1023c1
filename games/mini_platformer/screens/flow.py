"""Which screen follows which. Each method that takes `scenes` is a scene."""

from functools import partial
from pathlib import Path

from mini_ecs import Base, Context, Loop, Scene, SceneStack, Systems, on_event
from mini_ecs.cli import Host
from mini_ecs.data import user_data_folder
from mini_platformer.actions import Action
from mini_platformer.cues import Cue, Moment
from mini_platformer.files import LEVELS
from mini_platformer.progress import Progress
from mini_platformer.records import Records
from mini_platformer.screens.ending import Result, ending_screen
from mini_platformer.screens.parts import Items
from mini_platformer.screens.pause import pause_screen
from mini_platformer.screens.title import title_screen
from mini_platformer.tuning import Tuning
from mini_platformer.view.hud import clock

_CHEER_SECONDS = 3.0


def first_scene(host: Host[Tuning]) -> Scene:
    flow = Flow(host)
    return flow.title if host.level is None else partial(flow.level, host.level)


class Flow:
    def __init__(self, host: Host[Tuning]) -> None:
        self.host = host
        self.records = Records(user_data_folder("foxtrail") / "progress.json")
        self.results: list[Result] = []

    def title(self, scenes: SceneStack) -> Loop:
        self.results = []
        best = self.records.best.seconds
        items = {}
        for number, path in enumerate(LEVELS, 1):
            if number == 1 or number in best or number - 1 in best:
                time = f"   best {clock(best[number])}" if number in best else ""
                items[f"Level {number}{time}"] = partial(_go, scenes, partial(self.level, path))
        return title_screen(self.host, items, scenes.clear, self.records.trouble)

    def level(self, path: Path, scenes: SceneStack) -> Loop:
        loop = self.host.start(path).loop

        def pause(ctx: Context[Base]) -> None:
            if ctx.input.pressed(Action.PAUSE) and not ctx.world.unique(Progress).won:
                scenes.push(partial(self.pause, path), overlay=True)

        async def move_on(ctx: Context[Base]) -> None:
            progress = ctx.world.unique(Progress)
            number = LEVELS.index(path) + 1 if path in LEVELS else None
            is_best = number is not None and self.records.finish(number, progress.seconds)
            self.results.append(Result(f"Level {number or path.stem}", progress, is_best))
            await ctx.wait(_CHEER_SECONDS)
            more = number is not None and number < len(LEVELS)
            _go(scenes, partial(self.level, LEVELS[number or 0]) if more else self.ending)

        def notice_victory(ctx: Context[Base], cue: Cue) -> None:
            # The task starts only now, since a rewind would cancel one that was waiting.
            if cue.moment is Moment.WIN:
                ctx.start(move_on(ctx))

        Systems[Base].add_update(pause, on_event(Cue, notice_victory))
        return loop

    def pause(self, path: Path, scenes: SceneStack) -> Loop:
        items: Items = {
            "Resume": scenes.pop,
            "Restart level": partial(_go, scenes, partial(self.level, path)),
            "Quit to title": partial(_go, scenes, self.title),
        }
        return pause_screen(self.host, items, back=scenes.pop)

    def ending(self, scenes: SceneStack) -> Loop:
        leave = partial(_go, scenes, self.title)
        return ending_screen(self.host, self.results, leave, self.records.trouble)


def _go(scenes: SceneStack, scene: Scene) -> None:
    scenes.clear()
    scenes.push(scene)
