"""The names of keys, mouse buttons and pad controls, so that a config is checked without pygame."""

import re
import string
import unicodedata
from collections.abc import Sequence

from mini_ecs._file_errors import nearest, show

_SIDES = ("left", "right")
_WAYS = (*_SIDES, "up", "down")
_MODIFIERS = ("shift", "ctrl", "alt", "meta")
_NAMED_KEYS = """
    space, enter, return, escape, esc, backspace, tab, clear, pause, delete, insert, home, end,
    page up, page down, caps lock, num lock, numlockclear, scroll lock, scrollock, print screen,
    print, sysreq, break, menu, mode, help, power, ac back, lgui, rgui, lsuper, rsuper, quote,
    comma, minus, period, slash, semicolon, equals, left bracket, right bracket, backslash,
    backquote, exclaim, quotedbl, hash, dollar, ampersand, percent, left paren, right paren,
    asterisk, plus, colon, less, greater, question, at, caret, underscore, euro, currency unit,
    currency subunit, kp period, kp divide, kp multiply, kp minus, kp plus, kp enter, kp equals
"""

KEYS = (
    *string.ascii_lowercase,
    *string.digits,
    *_WAYS,
    *(name.strip() for name in _NAMED_KEYS.split(",")),
    *(f"f{number}" for number in range(1, 16)),
    *(f"kp {digit}" for digit in string.digits),
    *(f"{side} {key}" for key in _MODIFIERS for side in _SIDES),
)
_PAD_CONTROLS = (
    *(f"pad {button}" for button in ("a", "b", "x", "y", "back", "guide", "start", *_WAYS)),
    *(f"{side} {part}" for part in ("shoulder", "trigger", "stick click") for side in _SIDES),
    *(f"{side} stick {way}" for side in _SIDES for way in _WAYS),
)
CONTROLS = (
    *KEYS,
    *(f"mouse {button}" for button in ("left", "middle", "right", "back", "forward")),
    *("wheel up", "wheel down"),
    *_PAD_CONTROLS,
)

# The punctuation keys of a US keyboard. With the letters and digits, they are what layouts move.
_PUNCTUATION = {
    "`": "backquote",
    "-": "minus",
    "=": "equals",
    "[": "left bracket",
    "]": "right bracket",
    "\\": "backslash",
    ";": "semicolon",
    "'": "quote",
    ",": "comma",
    ".": "period",
    "/": "slash",
}
_PHYSICAL_KEYS = (*string.ascii_lowercase, *string.digits, *_PUNCTUATION.values())


def plain(name: str) -> str:
    """Return a name without its letter case, spaces, hyphens and underscores."""
    return "".join(name.casefold().replace("-", " ").replace("_", " ").split())


_BY_PLAIN_NAME = {plain(name): name for name in CONTROLS} | {
    side[0] + key: f"{side} {key}" for key in _MODIFIERS for side in _SIDES
}


def control_name(name: str) -> str:
    """Return the standard spelling of a control's name, or raise `ValueError`.

    That is a name in `CONTROLS`, a key's character, `physical KEY`, `pad NUMBER CONTROL`, or
    `key CODE` for a key that pygame has no constant for. Any may follow `player NUMBER`.
    """
    name = unicodedata.normalize("NFC", name)
    if found := re.fullmatch(r"(?i)\s*player[ _-]*([1-8])[ _-]\s*((?!player).+)", name):
        return f"player {found[1]} {control_name(found[2].strip())}"
    if plain(name) in _BY_PLAIN_NAME:
        return _BY_PLAIN_NAME[plain(name)]
    if len(name) == 1 and name.isprintable():
        return name.lower()[0]
    if found := re.fullmatch(r"physical[ _-]?\s*(.+)", name.strip().casefold()):
        return _physical_key(found[1])
    if found := re.fullmatch(r"pad([1-9][0-9]?)(\D.*)", plain(name)):
        return _numbered_pad_control(found[1], found[2], name)
    if found := re.fullmatch(r"key([1-9][0-9]{0,9})", plain(name)):
        return f"key {found[1]}"
    raise _unknown(name, CONTROLS, "names look like 'w', 'physical w', 'mouse left' and 'pad a'")


def _physical_key(key: str) -> str:
    known = _PUNCTUATION.get(key) or _BY_PLAIN_NAME.get(plain(key))
    if known in _PHYSICAL_KEYS:
        return f"physical {known}"
    raise ValueError(
        f"no key is called {show(f'physical {key}')}; 'physical' goes before a letter, digit or "
        "unshifted punctuation key of a US keyboard, and other keys need no prefix"
    )


def _numbered_pad_control(number: str, control: str, name: str) -> str:
    names = [f"pad {number} {each.removeprefix('pad ')}" for each in _PAD_CONTROLS]
    for each in names:
        if plain(each) == f"pad{number}{control}":
            return each
    raise _unknown(name, names, "names look like 'pad 2 a' and 'pad 2 left stick up'")


def _unknown(name: str, known: Sequence[str], examples: str) -> ValueError:
    match = nearest(name, known)
    hint = f"did you mean {match!r}?" if match else examples
    return ValueError(f"no key, mouse button or pad control is called {show(name)}; {hint}")
