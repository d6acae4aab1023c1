"""Files that users write, validated by pydantic. Needs no pygame."""

from mini_ecs.data._errors import FileError

__all__ = ["FileError"]
