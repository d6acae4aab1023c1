"""Events to and from plain data, by the name of their class."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mini_ecs._file_errors import FileError, Place, show, suggest
from mini_ecs._files._components import from_data, to_data
from mini_ecs._files._parsing import parse_json
from mini_ecs._files._subclasses import UnwritableError, with_subclasses
from mini_ecs._files._writing import json_text
from mini_ecs.state import difference


def event_to_data(event: object, classes: Iterable[type]) -> dict[str, Any]:
    """Return `{"type": ..., "value": ...}`, which `event_from_data` turns back into the event.

    Raises:
        ValueError: The event would not come back equal. The message names the field and the fix.
    """
    kind, known = type(event), with_subclasses(classes)
    if known.get(kind.__name__) != [kind]:
        if kind in known.get(kind.__name__, ()):
            raise ValueError(f"two event classes are called {kind.__name__}; rename one")
        raise ValueError(f"nothing listens for {kind.__name__}; add a system that reads it")
    fix = "give each field an annotation that a file can hold, and a value that matches it"
    try:
        data = {"type": kind.__name__, "value": to_data(event)}
        parsed = parse_json(json_text(data, 0), Path(), spelt_floats=True)
        copy = event_from_data(parsed, [kind], Place(Path()))
    except UnwritableError as error:
        raise ValueError(f"{kind.__name__}{error.path} cannot be written: {error}; {fix}") from None
    except FileError as error:
        raise ValueError(f"it would not load ({error.place}: {error.problem}); {fix}") from error
    if found := difference(event, copy):
        was, now = found.shown()
        raise ValueError(f"{kind.__name__}{found.path}: {was} would load as {now}; {fix}")
    return data


def event_from_data(data: object, classes: Iterable[type], place: Place) -> object:
    """Build an event of one of these classes, or of a subclass, or raise `FileError`."""
    if not (isinstance(data, dict) and data.keys() == {"type", "value"}):
        raise place.error(f'found {show(data)}; write an event as its "type" and its "value"')
    name, known = data["type"], with_subclasses(classes)
    if not isinstance(name, str) or name not in known:
        raise place.error(f"unknown event {show(name)}; {suggest(str(name), known)}")
    if len(known[name]) > 1:
        raise place.error(f"two event classes are called {name}; rename one")
    return from_data(known[name][0], data["value"], place / f"event {name}")
