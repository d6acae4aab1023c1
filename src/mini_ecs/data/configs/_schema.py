"""A JSON Schema of config files, with which editors complete and check them."""

from typing import Any

from pydantic import JsonValue, PydanticUserError, TypeAdapter

from mini_ecs._control_names import CONTROLS
from mini_ecs._files import field_names, spell_floats, to_data
from mini_ecs.data.configs._config import Config, action_names, tags_of
from mini_ecs.data.configs._file import ConfigFile


def config_schema(defaults: Config[object] | None = None) -> dict[str, JsonValue]:
    """Return the JSON Schema of any game's config or, given its defaults, of one game's."""
    schema = ConfigFile.model_json_schema()
    shared, sections = schema["$defs"], schema["properties"]
    shared["Control"] = {"type": "string", "examples": list(CONTROLS)}
    control = {"$ref": "#/$defs/Control"}
    binding = {"anyOf": [control, {"type": "array", "items": control}]}
    sections["bindings"]["additionalProperties"] = binding
    # A bare name stands for a phase with no rate.
    phases = shared["LoopSection"]["properties"]["phases"]["anyOf"][0]
    phases["items"] = {"anyOf": [{"type": "string"}, phases["items"]]}
    if defaults is not None:
        tags, names = tags_of(defaults), action_names(defaults)
        shared["PhaseEntry"]["properties"]["tag"]["examples"] = [t.__name__.lower() for t in tags]
        sections["bindings"]["properties"] = {names[a].lower(): binding for a in defaults.bindings}
        for name, value in defaults.window.model_dump(mode="json").items():
            shared["Window"]["properties"][name]["default"] = value
        sections["tuning"] = _tuning(defaults.tuning, shared)
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    result: dict[str, JsonValue] = spell_floats(head | schema | {"title": "game.toml"})
    return result


def _tuning(tuning: object, shared: dict[str, Any]) -> dict[str, Any]:
    if tuning is None:
        return {"type": "object", "additionalProperties": False}
    try:
        schema = TypeAdapter(type(tuning)).json_schema(ref_template="#/$defs/Tuning.{model}")
    except PydanticUserError:  # A field is of a type that pydantic cannot describe, as a vector is.
        schema = {"type": "object", "properties": {n: {} for n in field_names(type(tuning))}}
    nested = {f"Tuning.{name}": part for name, part in schema.pop("$defs", {}).items()}
    shared |= nested
    for table in (schema, *nested.values()):
        if "properties" in table:
            table.pop("required", None)  # the defaults fill in what a file leaves out
            table["additionalProperties"] = False
    values = to_data(tuning)
    for name, value in values.items() if isinstance(values, dict) else ():
        schema["properties"].setdefault(name, {})["default"] = value
    return schema
