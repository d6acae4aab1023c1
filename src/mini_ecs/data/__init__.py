"""Files that users write, validated by pydantic. Needs no pygame."""

from mini_ecs.data._errors import FileError
from mini_ecs.data._prefab import Prefab
from mini_ecs.data._prefab_file import load_prefabs

__all__ = ["FileError", "Prefab", "load_prefabs"]
