"""A fountain of 60,000 packed entities."""

import numpy as np

from mini_ecs import F32, Context, Fixed, Late, Loop, Packed, Systems, World, default
from mini_ecs.pygame import App, draw_particles


class Drop(Packed):
    x: F32
    y: F32
    vx: F32 = default(0.0)
    vy: F32 = default(0.0)


def spray(ctx: Context[Fixed]) -> None:
    new = ctx.world.spawn_many(400, Drop(320, 359))
    new[Drop.vx] = dice.normal(0, 35, len(new))
    new[Drop.vy] = dice.normal(-450, 25, len(new))
    for chunk in ctx.world.query(Drop).chunks():
        chunk[Drop.vy] += 360 * ctx.dt
        chunk[Drop.x] += chunk[Drop.vx] * ctx.dt
        chunk[Drop.y] += chunk[Drop.vy] * ctx.dt
        chunk.despawn(chunk[Drop.y] > 360)


def draw(ctx: Context[Late]) -> None:
    app.screen.fill("black")
    draw_particles(ctx.world.query(Drop), app.screen, Drop.x, Drop.y, palette=["skyblue"])


dice = np.random.default_rng(1)
loop = Loop(World())
Systems[Fixed].add_update(spray)
Systems[Late].add_update(draw)
with App("Fountain", (640, 360)) as app, loop:
    app.inspect(loop)
    app.run(loop)
