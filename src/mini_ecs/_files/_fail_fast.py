"""Models that stop at the first wrong item.

pydantic reports every fault, and a report takes far more memory than the item that it describes.
A file with a million wrong items would need gigabytes to be refused.
"""

from contextlib import suppress
from typing import Any

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler
from pydantic_core import CoreSchema

from mini_ecs._files._schemas import with_few_unknown_keys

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


def _stop_early(node: dict[str, Any]) -> None:
    if "items_schema" in node or "keys_schema" in node:
        node["fail_fast"] = True
    elif node.get("type") in ("model", "typed-dict") and _forbids_extra(node):
        if node["type"] == "model" and node["schema"]["type"] == "model-fields":
            node["schema"] = with_few_unknown_keys(node["schema"])
        elif node["type"] == "typed-dict":
            table = {key: node.pop(key) for key in list(node) if key != "ref"}
            node.update(with_few_unknown_keys(table))


def _forbids_extra(node: dict[str, Any]) -> bool:
    return bool(node.get("config", {}).get("extra_fields_behavior") == "forbid")
