"""Which frames of an Aseprite export a tag plays.

A tag counts the frames of its own sprite's timeline, and not those of the sheet. The two differ
with Ignore Empty, Split Layers, Split Tags or several sprites, and only the frames' names show how:
Aseprite writes `{title} ({layer}) #{tag} {frame}.{extension}`, unless it is given another format.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeAlias

_USUAL = re.compile(r"(.*?)(?: \((.*)\))?( #.*?)?(?: (\d{1,9}))?\.(?:aseprite|ase|gif)")
_NUMBERED = re.compile(r"(.*\D)?(\d{1,9})(\D*)")
# Until March 2022, Aseprite 1.2 closed the gaps that Ignore Empty leaves in the tags.
_RENUMBERING = re.compile(r"1\.2\.([12]?\d|3[0-4])\b")

Picture: TypeAlias = list[int]
"""The places in the sheet of one frame's layers, from back to front."""
_Strip: TypeAlias = dict[int, Picture]


class Span(NamedTuple):
    """A tag's name, and its first and last frames on its sprite's timeline."""

    name: str
    first: int
    last: int


class Timelines:
    """The frames of a sheet, sorted into strips whose names differ only in number and layer.

    Args:
        names: The name of each frame in the sheet.
        tags: Every tag, in the order of the file.
        layers: The names of the layers, if the file lists them.
        version: The version of Aseprite that wrote it.
    """

    def __init__(
        self, names: Sequence[str], tags: Sequence[Span], layers: Sequence[str], version: str
    ) -> None:
        self._strips = _strips(names, tuple(layers))
        self._tags = tags
        self._usual = all(_USUAL.fullmatch(name) for name in names)
        self._end = max((tag.last for tag in tags), default=0)
        self._renumbered = bool(_RENUMBERING.match(version)) and self._end < len(names)
        self.pictures = [strip[n] for strip in self._strips.values() for n in sorted(strip)]

    def played_by(self, tag: Span) -> list[Picture]:
        """Return a tag's frames, or raise `ValueError` if the names leave them in doubt."""
        if len(self._named.get(tag, ())) > 1:
            raise ValueError("several sets of frames are named after it; use the usual file names")
        named = {each: strips[0] for each, strips in self._named.items()}
        in_order = not any(_starts_again(*pair) for pair in pairwise(self._tags))
        in_sheet = sorted(self.pictures)[tag.first : tag.last + 1]
        whole = len(in_sheet) == tag.last - tag.first + 1
        # Names give only the innermost tag, so one that encloses others goes by the sheet.
        in_place = in_order and whole and all(map(_lies_at, named, named.values()))
        encloses = any(tag.first <= t.first <= t.last <= tag.last for t in named if t != tag)
        if tag in named and not (in_place and encloses):
            return [named[tag][number] for number in sorted(named[tag])]
        if named and in_place:
            return in_sheet
        if any(" #" in title for title in self._strips):
            raise ValueError("the sheet holds only other tags' frames; export all frames")
        strips = list(self._strips.values())
        if len(strips) == 1:
            return in_sheet if self._renumbered else self._cut(strips[0], tag)
        if in_order and whole and self._end > max(map(max, strips)):
            return in_sheet  # Another tool joined the sprites, and counted straight through.
        return self._cut(strips[_owner(tag, self._tags, [max(each) for each in strips])], tag)

    @cached_property
    def _named(self) -> dict[Span, list[_Strip]]:
        """The strips that are named after each tag."""
        found: dict[Span, list[_Strip]] = {}
        longest_first = sorted(self._tags, key=lambda tag: -len(tag.name))
        for title, strip in self._strips.items() if len(self._strips) > 1 else ():
            tag = next((tag for tag in longest_first if _mentions(title, tag.name)), None)
            if tag and len(strip) <= tag.last - tag.first + 1:
                found.setdefault(tag, []).append(strip)
        split = {title.partition(" #")[2]: strip for title, strip in self._strips.items()}
        return found | {t: [split[t.name]] for t in self._tags if t.name and t.name in split}

    def _cut(self, strip: _Strip, tag: Span) -> list[Picture]:
        lowest = min(map(min, self._strips.values()))
        # Numbers start at 0 with the first frames empty, or higher with a format like {frame1}.
        base = 0 if (lowest if self._usual else max(strip)) <= self._end else lowest
        last = max(strip) - base
        pictures = [strip[n] for n in sorted(strip) if tag.first <= n - base <= tag.last]
        # With no gap to show that empty frames were left out, this may be a part of the sprite.
        if tag.last > last == len(strip) - 1:
            raise ValueError(
                f"it runs from frame {tag.first} to {tag.last}, but the frames are 0 to {last}; "
                "export every frame, empty ones too"
            )
        return pictures


def _strips(names: Sequence[str], layers: tuple[str, ...]) -> dict[str, _Strip]:
    strips: dict[str, _Strip] = {}
    distinct = len(set(names)) == len(names)  # If not, the format has no frame number.
    for place, name in enumerate(names):
        usual, numbered = _USUAL.fullmatch(name), _NUMBERED.fullmatch(name)
        # Brackets may belong to the title instead, as in "bat (2)".
        if usual and usual[2] and (usual[2].endswith(layers) if layers else not usual[2].isdigit()):
            title, number = usual[1] + (usual[3] or ""), int(usual[4] or 0)
        elif usual and distinct:
            title, number = name[: max(map(usual.end, (1, 2, 3)))], int(usual[4] or 0)
        elif numbered and distinct:
            title, number = f"{numbered[1] or ''}{numbered[3]}", int(numbered[2])
        else:
            title, number = name, len(strips.get(name, ()))
        strips.setdefault(title, {}).setdefault(number, []).append(place)
    return strips


def _lies_at(tag: Span, strip: _Strip) -> bool:
    return all(tag.first <= picture[0] <= tag.last for picture in strip.values())


def _mentions(title: str, word: str) -> bool:
    return word in title and bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", title))


def _starts_again(before: Span, after: Span) -> bool:
    """Whether two tags are of two sprites: one sprite's are listed by first frame, outer first."""
    return (after.first, -after.last) <= (before.first, -before.last)


def _owner(tag: Span, tags: Sequence[Span], lasts: list[int]) -> int:
    """Return which sprite has a tag, given each one's last frame. Both lists are in one order."""
    steps = [int(_starts_again(*pair)) for pair in pairwise(tags)]
    index = tags.index(tag)
    if sum(steps) + 1 == len(lasts):
        return sum(steps[:index])
    # Some sprites have no tags. A tag is placed if fitting them in from either end agrees.
    earliest = _fit(tags[: index + 1], steps[:index], lasts)
    latest = len(lasts) - 1 - _fit(tags[index:][::-1], steps[index:][::-1], lasts[::-1])
    if earliest != latest:
        raise ValueError(
            "the frames' names do not tell which sprite has it; export with Split Tags, "
            "or one sprite to a sheet"
        )
    return earliest


def _fit(tags: Sequence[Span], steps: list[int], lasts: list[int]) -> int:
    """Give each tag the first sprite that is long enough for it, and return the last tag's."""
    sprite = 0
    for tag, step in zip(tags, [0, *steps], strict=True):
        sprite += step
        while sprite < len(lasts) and lasts[sprite] < tag.last:
            sprite += 1
    return sprite
