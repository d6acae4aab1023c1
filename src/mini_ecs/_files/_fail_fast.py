"""Models that stop at the first wrong item.

pydantic reports every fault, and a report takes far more memory than the item that it describes.
A file with a million wrong items would need gigabytes to be refused.
"""

from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler
from pydantic_core import CoreSchema, PydanticCustomError
from pydantic_core.core_schema import no_info_before_validator_function

UNKNOWN_KEY = "unknown_key"  # the type of that fault, whose context lists the "known" keys

_NOT_SCHEMAS = ("default", "expected", "members", "metadata", "serialization")


class FileModel(BaseModel):
    """The base of a model that is read from a file."""

    model_config = ConfigDict(defer_build=True)

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: type[BaseModel], handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        schema = handler(source)
        waiting: list[Any] = [schema]
        seen = set()
        for node in waiting:  # grows as it goes
            if type(node) in (list, tuple):
                waiting += node
            elif type(node) is dict and id(node) not in seen:
                seen.add(id(node))
                if node.get("type") == "definition-ref":
                    with suppress(LookupError):  # The model holds itself.
                        waiting.append(handler.resolve_ref_schema(node))
                waiting += [each for key, each in node.items() if key not in _NOT_SCHEMAS]
                _stop_early(node)
        return schema


def with_known_keys(table: Any) -> CoreSchema:
    """Return a table's schema that refuses the first key which is none of its fields."""
    known = [field.get("validation_alias", name) for name, field in table["fields"].items()]
    are_known = set(known).issuperset

    def check(data: object) -> object:
        if type(data) is dict and not are_known(data):
            raise PydanticCustomError(UNKNOWN_KEY, "Unknown key", {"known": known})
        return data

    return no_info_before_validator_function(check, table)


def _stop_early(node: dict[str, Any]) -> None:
    if "items_schema" in node or "keys_schema" in node:
        node["fail_fast"] = True
    elif node.get("config", {}).get("extra_fields_behavior") == "forbid":
        if node["type"] == "model" and node["schema"]["type"] == "model-fields":
            node["schema"] = with_known_keys(node["schema"])
        elif node["type"] == "typed-dict":
            table = {key: node.pop(key) for key in list(node) if key != "ref"}
            node.update(with_known_keys(table))
