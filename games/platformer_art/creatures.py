"""The fox, the beetle and the wasp, each posed from a few parts. All face right."""

from platformer_art.canvas import Canvas, sketch

HEAD = sketch("""
    .B......B...
    .OB....OB...
    .oqo...oqo..
    .oqqoooooo..
    ooeoooooooo.
    oooookoookoo
    Oooookoookoo
    cOoooooccccck
    .cccoccccccc
    ..eccccccc..
""")
BODY = sketch("""
    Ooocco
    Ooocco
    OOooco
""")
SCARF = sketch("""
    uSSSSSSS
    .uuuuSu.
""")
SCARF_ENDS = [
    sketch("SS... .uSSS ...uu"),
    sketch("..SS. SSuuS u...u"),
    sketch("S.... uS... .uSS. ...uS"),
]
TAILS = [
    sketch(".cc... ccco.. ccooo. .oooo. .Ooooo ..OOOO"),
    sketch("...... cc.... cccoo. ccoooo .Ooooo ..OOOO"),
    sketch("...... ...... .ccoo. cccooo ccoooo .eOOO."),
    sketch("...... ...... ....oo ..oooo .coooO cccoO. ccc..."),
]
LEGS = {
    "stand": sketch("..O...o... ..BB..BB.."),
    "reach": sketch("BOO....oB. B.......B."),
    "land": sketch(".BO...o... ......BB.."),
    "pass": sketch("...BOo.... ....BB...."),
    "push": sketch("..oo..OB.. .BB......."),
    "tuck": sketch("..O...oBB. .BB......."),
    "hang": sketch(".O.....o.. .B.....B.."),
}


def _fox(
    legs: str,
    tail: int,
    scarf: int,
    *,
    lift: int = 0,
    nod: int = 0,
    lean: int = 0,
    blink: bool = False,
) -> Canvas:
    frame = Canvas(24, 24)
    head = Canvas(13, 10).paste(HEAD)
    if blink:
        head.rect(5, 5, 5, 1, "o").rect(4, 6, 2, 1, "k").rect(9, 6, 2, 1, "k")
    y = 18 - lift
    frame.paste(TAILS[tail], 3, y - 3).paste(LEGS[legs], 7, y + 3).paste(BODY, 9, y)
    if scarf:
        frame.paste(SCARF_ENDS[scarf - 1], 4 + lean, y - 3 + nod)
    frame.paste(SCARF, 8 + lean, y - 1 + nod).paste(head, 6 + lean, y - 11 + nod)
    return frame.outlined()


def fox() -> list[Canvas]:
    """Frames 0-3 idle, 4-9 run, 10 rise, 11 float, 12 fall, 13 wall slide, 14 hurt, 15 cheer."""
    return [
        _fox("stand", 0, 0),
        _fox("stand", 1, 0),
        _fox("stand", 1, 0, nod=1),
        _fox("stand", 0, 0, nod=1, blink=True),
        _fox("reach", 2, 1, lift=1, lean=1),
        _fox("land", 1, 2, lean=1),
        _fox("pass", 1, 2, lean=1, nod=1),
        _fox("push", 2, 1, lean=1),
        _fox("reach", 3, 1, lift=2, lean=1),
        _fox("pass", 2, 2, lift=1, lean=1),
        _fox("tuck", 3, 0, lift=1, nod=-1),
        _fox("reach", 2, 1, lift=1),
        _fox("hang", 0, 3, nod=-1),
        _fox("tuck", 0, 3, lean=-1),
        _fox("hang", 0, 3, blink=True).recoloured("oOe", "wcw"),
        _fox("hang", 0, 2, lift=3, blink=True),
    ]


SHELL = sketch("""
    ...PPPP....
    .PPqqPPPP..
    .PqcqPPpPP.
    PPqqPPPPPPp
    PPPPPpPPPPp
    PpPPPPPPPpp
    pPPPPPPpppp
    .ppppppppp.
""")
BEETLE_HEAD = sketch("""
    ....c
    ...cc
    .NNe.
    NwwwN
    NwwkN
    NwwkN
    .NNN.
""")
BEETLE_LEGS = [
    sketch(".N...N...N. N...N...N.."),
    sketch(".N...N...N. .N...N...N."),
    sketch(".N...N...N. ..N...N...N"),
    sketch(".N...N...N. .N...N...N."),
]


def beetle() -> list[Canvas]:
    """Four frames of a walk."""
    return [
        Canvas(18, 16)
        .paste(legs, 2, 13)
        .paste(SHELL, 1, 5 + step % 2)
        .paste(BEETLE_HEAD, 11, 6 + step // 2)
        .outlined()
        for step, legs in enumerate(BEETLE_LEGS)
    ]


WASP = sketch("""
    ....ydyy..yyy.
    ...cydcydyccyy
    ..dyydyydywkyk
    mmdyydyydywkyk
    ..dYYdYYdYyyyY
    ...YYdYY.YYYY.
    .....d.d......
""")
WINGS = [
    sketch("ww..ww. wiw.wiw .wiiwi. ..sis.."),
    sketch("....... www.... wiiwww. .ssiis."),
    sketch("....... ....... .wwww.. wiiiis."),
]


def wasp() -> list[Canvas]:
    """Four frames of a wing beat."""
    return [
        Canvas(18, 16).paste(WASP, 2, 7 + dip).paste(WINGS[wing], 5, 3 + dip).outlined()
        for wing, dip in ((0, 1), (1, 1), (2, 0), (1, 0))
    ]
