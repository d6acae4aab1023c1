"""Holding a key to turn time back. All game state is in the world, so this is all it takes."""

from mini_ecs import Context, Fixed, Rewind
from mini_platformer.actions import Action
from mini_platformer.progress import Progress


def going_back(ctx: Context) -> bool:
    """Whether the latest step is one that rewinds."""
    return Action.REWIND in ctx.loop.step_input.held and not ctx.world.unique(Progress).won


def going_on(ctx: Context[Fixed]) -> bool:
    return not going_back(ctx) and not ctx.world.unique(Progress).won


class KeepHistory:
    """After each step, remembers the world or, while the key is held, takes a step off it."""

    def init(self, ctx: Context[Fixed]) -> None:
        history = Rewind(ctx.world)
        # A world cannot be restored while its systems run, so this waits for the step to end.
        ctx.loop.after_step(lambda: history.back() if going_back(ctx) else history.record())
