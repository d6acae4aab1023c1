"""What the handler of an `on_event` holds is state, as its queue is."""

from mini_ecs import Fixed, Loop, Systems, World, on_event


class Ping: ...


def test_a_restore_takes_back_what_a_handler_has_counted():
    loop, heard = Loop(World()), []
    Systems[Fixed].add_update(lambda ctx: ctx.world.emit(Ping()))
    Systems[Fixed].add_update(on_event(Ping, lambda ctx, _: heard.append(ctx.tick)))
    with loop:
        loop.step(2)
        snapshot = loop.snapshot()
        loop.step(3)
        loop.restore(snapshot)
    assert heard == [0, 1]
