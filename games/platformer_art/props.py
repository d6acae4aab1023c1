"""The things that stand in a level: coins, spikes, springs, flags, key, door, goal, lifts."""

import math

from platformer_art.canvas import Canvas, sketch


def coin() -> list[Canvas]:
    """Six frames of a spin."""
    frames = []
    for radius, rim in ((4.2, 0), (3.3, 1), (2.2, 1), (1.0, 0), (2.2, -1), (3.3, -1)):
        frame = Canvas(12, 12).oval(6, 6, radius, 5, "Y")
        frame.oval(6 - rim * 0.6, 5.6, radius - 0.5, 4.5, "y")
        if radius > 3:
            frame.rect(6 - max(rim, 0), 4, 1, 4, "Y").rect(5 - max(rim, 0), 4, 1, 4, "c")
        frame.dot(round(6.2 - radius * 0.7), 3, "w")
        frames.append(frame.outlined("B"))
    return frames


def spikes() -> list[Canvas]:
    spike = sketch("..w.. ..w.. .wiM. .wmM. .imM. wimMz immMz")
    frame = Canvas(16, 16).paste(spike, 0, 9).paste(spike, 11, 9).paste(spike, 5, 8)
    return [frame.rect(0, 15, 16, 1, "z").outlined()]


def spring() -> list[Canvas]:
    """At rest, then three frames of a bounce."""
    pad = sketch(".qqqqqqqqqr. qrrrrrrrrrrR .RRRRRRRRRR.")
    frames = []
    for top in (8, 1, 4, 10):
        frame = Canvas(16, 16)
        for y in range(top + 3, 14):
            frame.rect(5 + y % 2, y, 5, 1, "mz"[y % 2])
        frames.append(frame.paste(pad, 2, top).rect(3, 14, 10, 2, "b").rect(3, 14, 10, 1, "t"))
    return [frame.outlined() for frame in frames]


def checkpoint() -> list[Canvas]:
    """A furled flag, then four frames of a flying one."""

    def pole() -> Canvas:
        frame = Canvas(32, 32).rect(15, 6, 1, 24, "t").rect(16, 6, 1, 24, "b")
        return frame.paste(sketch(".mmmM. mMMMMz MMMzzz"), 13, 29)

    furled = pole().paste(sketch("mM. mMM mMM mMMz MMzz Mzz. Mz.. z..."), 17, 17)
    frames = [furled.oval(16, 5, 2, 2, "m").outlined()]
    for beat in range(4):
        frame = pole().oval(16, 5, 2, 2, "y")
        for x in range(12):
            wave = round(math.sin(x * 0.6 - beat * math.pi / 2) * min(x / 4, 1.2))
            top, height = 8 + x // 3 + wave, 9 - 2 * (x // 3)
            frame.rect(17 + x, top, 1, height, "r").dot(17 + x, top + height - 1, "R")
            frame.dot(17 + x, top, "q")
        frames.append(frame.outlined())
    return frames


KEY = sketch("""
    .cyyy.......
    cyYYyy......
    yY..cyyyyyyy
    yY..yYYYyYyY
    yyycyY..y.y.
    .YYYY...Y.Y.
""")


def key() -> list[Canvas]:
    """Four frames of a bob."""
    return [Canvas(16, 16).paste(KEY, 2, y).outlined() for y in (4, 5, 6, 5)]


def door() -> list[Canvas]:
    frame = Canvas(16, 32).rect(0, 0, 16, 32, "k").rect(1, 0, 14, 31, "b")
    for x in (1, 6, 11):
        frame.rect(x, 0, 1, 31, "t").rect(x + 4, 0, 1, 31, "B" if x < 11 else "k")
    for y in (3, 25):
        frame.rect(1, y, 14, 3, "M").rect(1, y, 14, 1, "m").rect(1, y + 3, 14, 1, "B")
        for x in (3, 12):
            frame.dot(x, y + 1, "k")
    lock = sketch(".cyyyy. cyyyyyY yykkkyY yykkkyY yyykyyY yyykyyY yyyyyYY .YYYYY.")
    return [frame.paste(Canvas(9, 10).paste(lock, 1, 1).outlined(), 3, 10)]


def goal() -> list[Canvas]:
    """Six frames of a stone arch with a swirl of light in it."""
    frames = []
    for beat in range(6):
        frame = Canvas(32, 40)
        for y in range(40):
            for x in range(32):
                dx, dy = x - 15.5, min(y - 16.5, 0)
                reach = math.hypot(dx, dy)
                if reach < 9.5:
                    turn = math.atan2(y - 23, dx) / math.pi + beat / 6
                    away = math.hypot(dx, (y - 23) * 0.7)
                    ramp = "wcy" if away < 4 else "cye" if away < 7.5 else "eoP"
                    frame.dot(x, y, ramp[int((turn + away / 7) % 1 * 3)])
                elif reach < 10.5:
                    frame.dot(x, y, "n")
                elif reach < 15:
                    along = y / 6 if dy == 0 else math.atan2(dy, dx) * 7 / math.pi
                    joint = along % 1 < 0.17
                    frame.dot(x, y, "z" if joint else "m" if reach > 13 or dy < -9 else "M")
        frame.rect(1, 37, 30, 3, "M").rect(1, 37, 30, 1, "m")
        frame.paste(sketch(".ll... lggll. gGggg. G.gG.. ..G..."), 4, 4)
        frame.paste(sketch(".c. cyY yyY .Y."), 14, 1)
        frames.append(frame.outlined())
    return frames


def lift() -> list[Canvas]:
    """Two frames of a flying platform."""
    frames = []
    for blade in (9, 3):
        frame = Canvas(48, 16).rect(1, 1, 46, 5, "b").rect(1, 1, 46, 2, "t").rect(1, 1, 46, 1, "e")
        for x in (12, 23, 35):
            frame.rect(x, 2, 1, 4, "B")
        for x in (1, 43):
            frame.rect(x, 1, 4, 5, "M").rect(x, 1, 4, 1, "i").dot(x + 1, 3, "k")
        for x in (11, 36):
            frame.rect(x - 2, 6, 5, 2, "z").rect(x, 8, 1, 2, "M")
            frame.rect(x - blade // 2, 10, blade, 1, "i")
        frames.append(frame.outlined())
    return frames


def sign() -> list[Canvas]:
    frame = Canvas(16, 16).rect(7, 10, 2, 6, "B").rect(2, 3, 12, 8, "t").rect(2, 10, 12, 1, "b")
    return [frame.rect(4, 5, 8, 1, "B").rect(4, 7, 5, 1, "B").outlined()]


def dust() -> list[Canvas]:
    """Five frames of a fading puff."""
    return [
        Canvas(8, 8).oval(4, 4, radius, radius, "e").oval(3.7, 3.6, radius, radius - 0.3, "c")
        for radius in (2.2, 3.0, 2.4, 1.7, 1.0)
    ]


def sparkle() -> list[Canvas]:
    """Five frames of a fading star."""
    frames = []
    for arm in (2, 3, 2, 1, 0):
        frame = Canvas(8, 8).rect(3 - arm, 3, 2 * arm + 1, 1, "y")
        frames.append(frame.rect(3, 3 - arm, 1, 2 * arm + 1, "y").rect(3, 3, 1, 1, "w"))
    return frames


def icons() -> list[Canvas]:
    """For the HUD: a clock and a skull."""
    clock = Canvas(12, 12).oval(6, 6, 5, 5, "S").oval(6, 6, 3.9, 3.9, "w")
    clock.rect(5, 3, 1, 4, "k").rect(5, 6, 3, 1, "k")
    skull = sketch(
        ".wwwwwww. wwwwwwwwm wkkwwwkkm wkkwwwkkm wwwwkwwmm .mwwwwwm. ..wmwmw.. ..w.w.m.."
    )
    return [clock.outlined(), Canvas(12, 12).paste(skull, 1, 2).outlined()]
