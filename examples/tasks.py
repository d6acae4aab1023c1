"""A countdown as one coroutine, which ends with the rocket that owns it."""

from mini_ecs import Context, Fixed, Loop, Systems, World


async def count_down(ctx: Context[Fixed]) -> None:
    try:
        for number in range(10, 0, -1):
            print(number)
            await ctx.wait(1)
    finally:
        print(f"stopped at {ctx.time:.1f} s")


class Launch:
    def init(self, ctx: Context[Fixed]) -> None:
        rocket = ctx.world.spawn()
        ctx.start(count_down(ctx), owner=rocket)
        ctx.after(2.5, lambda: ctx.world.despawn(rocket))


loop = Loop(World())
Systems[Fixed].add_call_once(Launch())
with loop:
    loop.step(600)
