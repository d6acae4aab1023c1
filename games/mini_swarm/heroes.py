"""What the players do: join, run, aim, shoot, get hurt and level up."""

import math

from mini_ecs import Context, Entity, World
from mini_ecs.collision import Box, Crowd
from mini_ecs.motion import Lifetime
from mini_ecs.pygame import Sprite
from mini_swarm.arena import ASSETS, Rules, to_nearest
from mini_swarm.controls import DEVICES
from mini_swarm.state import (
    DAWN,
    Arrive,
    Bolt,
    Choose,
    Flare,
    Gem,
    Hero,
    Monster,
    Night,
    Sound,
    Upgrade,
)


def unit(x: float, y: float, shortest: float = 1e-9) -> tuple[float, float]:
    length = max(math.sqrt(x * x + y * y), shortest)
    return x / length, y / length


def places(world: World) -> list[tuple[float, float]]:
    return [box.center for box in world.query(Box).having(Hero)]


def welcome(ctx: Context[Rules], _: Arrive) -> None:
    for hero, box in list(ctx.world.query(Hero, Box))[:1]:
        hero.apart = True
        friend = Hero(1, hero.devices, hero.health, apart=True)
        ctx.world.spawn(friend, Box(box.x + 12, box.y, box.width, box.height))


def join(ctx: Context[Rules]) -> None:
    """Split a pad off from a lone player, for a friend. It also brings back one who fell."""
    for pad in (1, 2):
        if ctx.input.pressed(DEVICES[pad]["JOIN"]) and len(ctx.world.query(Hero)) == 1:
            hero, box = ctx.world.query(Hero, Box).single()
            if (
                hero.health > 1 and not hero.apart
            ):  # They share the hearts out, so joining again gains none.
                friend = Hero(1 - hero.player, [pad], hero.health // 2)
                hero.health -= friend.health
                hero.devices = [device for device in (0, 1, 2) if device != pad]
                ctx.world.spawn(friend, Box(box.x, box.y, box.width, box.height))


def run_and_aim(ctx: Context[Rules]) -> None:
    night = ctx.world.unique(Night)
    for hero, box in ctx.world.query(Hero, Box):
        own = ctx.input.player(hero.player + 1) if hero.apart else ctx.input
        pushes = [[own.strength(each) for each in DEVICES[n]][:9] for n in hero.devices]
        up, left, down, right, *aims, dash = map(max, zip(*pushes, strict=True))
        hero.heading = x, y = unit(right - left, down - up, shortest=1)
        if dash and (x or y) and night.seconds > hero.dashed_at + 1.5:
            hero.dashed_at = night.seconds
            hero.safe_until = max(hero.safe_until, night.seconds + 0.4)
            ctx.world.emit(Sound("dash"))
        speed = 70 + 10 * night.taken.count(Upgrade.BOOTS)
        speed += 230 * (night.seconds < hero.dashed_at + 0.2)
        ctx.static.arena.space.move(box, x * speed * ctx.dt, y * speed * ctx.dt)

        up, left, down, right = aims
        if right != left or down != up:
            hero.aim, hero.stick_took_over_at = unit(right - left, down - up), own.pointer
        elif 0 in hero.devices and own.pointer != hero.stick_took_over_at:
            x, y = own.aim[0] - box.center[0], own.aim[1] - box.center[1]
            hero.aim, hero.stick_took_over_at = unit(x, y) if x or y else hero.aim, None


def shoot(ctx: Context[Rules]) -> None:
    night = ctx.world.unique(Night)
    for hero, box in ctx.world.query(Hero, Box):
        if night.seconds < hero.next_shot:
            continue
        hero.next_shot = night.seconds + 1 / (3.5 + night.taken.count(Upgrade.HASTE))
        (x, y), extra = hero.aim, night.taken.count(Upgrade.FAN)
        for aside in ((number - extra / 2) * 0.14 for number in range(extra + 1)):
            dx, dy = unit(x - y * aside, y + x * aside)
            bolt = Bolt(dx, dy, strikes=1 + 2 * night.taken.count(Upgrade.PIERCE))
            sprite = Sprite(ASSETS.image("sprites/bolt.png"), layer=1, anchor="center")
            sprite.angle, sprite.offset = math.degrees(math.atan2(dy, dx)), (0, -3)
            ctx.world.spawn(bolt, Box(box.x, box.y, 8, 8), sprite, Lifetime(0.9))
        ctx.world.emit(Sound("shoot"))


def light_flares(ctx: Context[Rules]) -> None:
    if rank := ctx.world.unique(Night).taken.count(Upgrade.FLARE):
        for place in places(ctx.world):
            ctx.world.emit(Flare(place, radius=44 + 12 * rank))


def get_hurt(ctx: Context[Rules]) -> None:
    night, monsters = ctx.world.unique(Night), Crowd(ctx.world, Monster)
    for entity, hero, box in ctx.world.query(Entity, Hero, Box):
        if night.seconds >= hero.safe_until and monsters.overlaps(box).any():
            hero.health, hero.safe_until = hero.health - 1, night.seconds + 1.5
            ctx.world.emit(Sound("hurt"))
            ctx.world.emit(Flare(box.center, radius=48))  # room to escape
            if not hero.health:
                ctx.world.despawn(entity)


def gather_gems(ctx: Context[Rules]) -> None:
    night, gems = ctx.world.unique(Night), Crowd(ctx.world, Gem)
    dx, dy, distance = to_nearest(*gems.centers(), places(ctx.world))
    age = night.seconds - gems[Gem.dropped_at]
    pulled = distance < 48 + 32 * night.taken.count(Upgrade.MAGNET)
    step = (pulled * 150 + (age > 5) * age * 6) * ctx.dt  # Those left lying creep, then hurry.
    gems.move(None, dx * step, dy * step)
    if count := int((distance < 8).sum()):
        night.gems += count
        gems.despawn(distance < 8)
        ctx.world.emit(Sound("gem"))
    if night.gems >= night.gems_needed() and not night.offers:
        night.offers = night.dice.sample(list(Upgrade), 3)
        ctx.world.emit(Sound("level"))
        for hero in ctx.world.query(Hero):
            if hero.apart:  # No menu stops their night, so they get a moment to choose in.
                hero.safe_until = night.seconds + 4


def take_upgrade(ctx: Context[Rules], choice: Choose) -> None:
    night = ctx.world.unique(Night)
    if choice.upgrade in night.offers:
        night.gems, night.offers = night.gems - night.gems_needed(), []
        night.taken.append(choice.upgrade)
        for hero in ctx.world.query(Hero):
            hero.safe_until = max(hero.safe_until, night.seconds + 0.5)
            hero.health = night.hearts() if choice.upgrade is Upgrade.HEART else hero.health


def keep_time(ctx: Context[Rules]) -> None:
    night = ctx.world.unique(Night)
    night.seconds = ctx.time
    if night.seconds >= DAWN or not places(ctx.world):
        night.outcome = "won" if places(ctx.world) else "lost"
        ctx.world.emit(Sound(night.outcome))
