"""A script goes on through a reload where its awaits still fit, and else starts again."""

from mini_ecs.collision import Box

SCRIPT = """
def step(ctx, entity: Entity, by):
    ctx.world.get(entity, Box).x += by


def find(ctx) -> Entity:
    return ctx.world.unique_entity(Hero)


async def stroll(s, mood):
    hero = await s.do(find)
    await s.do(step, hero, 1)
    await s.wait(0.5)
    await s.do(step, hero, 10 if mood is Mood.KEEN else -1)
"""
PLAY = "Systems[Fixed].add_update(lambda ctx: ctx.tick or ctx.play(stroll, Mood.KEEN))"


def strolling(bench):
    bench.write("# definitions", "from mini_ecs import Entity" + SCRIPT, "# setup", PLAY)
    bench.open().frames(5)
    assert bench.x == 1


def test_it_goes_on_with_the_new_code_and_the_new_ids(bench):
    strolling(bench)
    bench.save("10 if", "20 if", "# before the hero", "world.spawn(Box(50, 0, 1, 1))")
    bench.frames(40)
    assert [box.x for box in bench.loop.world.query(Box)] == [50, 21]


def test_it_starts_again_and_says_so_if_its_awaits_have_changed(bench, capsys):
    strolling(bench)
    bench.save("    await s.do(step, hero, 1)", "    await s.wait()\n    await s.do(step, hero, 2)")
    bench.frames(40)
    assert bench.x == 13
    assert "the script stroll starts again" in capsys.readouterr().err
