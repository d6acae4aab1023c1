"""Line breaking, for scripts with spaces and for Chinese and Japanese, which have none."""

import unicodedata
from collections.abc import Callable, Iterator

import grapheme  # type: ignore[import-untyped]

_SPACES = " \t\u200b\u3000"  # with the zero-width and the ideographic space
# Unicode's categories of punctuation that closes or follows, and of what opens.
_NEVER_STARTS, _NEVER_ENDS = ("Pe", "Pf", "Po", "Lm"), ("Ps", "Pi")


def signs(text: str) -> list[str]:
    """Split text into what a reader takes for characters, such as an emoji or `é` in two parts."""
    return list(text if text.isascii() else grapheme.graphemes(text))


def wrap(text: str, fits: Callable[[str], bool]) -> tuple[str, ...]:
    """Return the lines of `text`, each as long as `fits` allows."""
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for word in _words(paragraph.rstrip("\r")):
            if fits((line + word).rstrip(_SPACES)):
                line += word
                continue
            if line.strip(_SPACES):
                lines.append(line)
            line = ""
            for sign in signs(word):  # The word may be wider than a whole line.
                if line and sign not in _SPACES and not fits(line + sign):
                    lines.append(line)
                    line = ""
                line += sign
        lines.append(line)
    return tuple(line.rstrip(_SPACES) for line in lines)


def _words(paragraph: str) -> Iterator[str]:
    """Yield the pieces that a line may break between, each with its trailing spaces."""
    word = previous = ""  # the latter holds the bases of the last two signs
    for sign in signs(paragraph):
        if word and _may_break(previous, sign[0]):
            yield word
            word = ""
        word, previous = word + sign, previous[-1:] + sign[0]
    yield word


def _may_break(previous: str, after: str) -> bool:
    before = previous[-1]
    if after in _SPACES:
        return False
    if before in _SPACES:
        return True
    if before == "-":
        return previous[0].isalpha() and after.isalpha()
    if unicodedata.category(after) in _NEVER_STARTS or unicodedata.category(before) in _NEVER_ENDS:
        return False
    return _is_unspaced(before) or _is_unspaced(after)


def _is_unspaced(character: str) -> bool:
    # Korean is as wide as Chinese, but has spaces between its words.
    wide = unicodedata.east_asian_width(character) in "WF"
    return wide and not unicodedata.name(character, "").startswith("HANGUL")
