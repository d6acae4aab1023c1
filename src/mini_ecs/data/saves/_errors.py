"""The error for what cannot be saved, and the messages that all kinds of save share."""

from mini_ecs._errors import EcsError
from mini_ecs._files import MAX_FILE_BYTES, FileError


class SaveError(EcsError):
    """Something would not load as it is, so nothing was written."""


def unsavable(name: str, path: str, reason: str) -> SaveError:
    """Return the error for a part of something, whose name is such as "entity 2's Health"."""
    holder, _, thing = name.rpartition("'s ") if name.startswith("entity ") else ("", "", name)
    return SaveError(
        f"save: {thing}{path}{holder and ' of '}{holder} cannot be saved: {reason}. Keep plain "
        "data there, such as a name or an index, and make anything else before the loop starts or "
        "in a system's init. A component that is only for show can go in `skip`."
    )


def would_not_load(error: FileError) -> SaveError:
    """Return the error for a file that failed the trial load."""
    where = ": ".join(part for part in (error.place, error.problem) if part)
    return SaveError(
        f"save: the file would not load ({where}). Make each value match its annotation."
    )


def require_loadable_size(text: str, remedy: str) -> None:
    """Raise `SaveError` for a file that a load would refuse as too large."""
    if len(text.encode()) > MAX_FILE_BYTES:
        limit = MAX_FILE_BYTES // 2**20
        raise SaveError(f"save: the file would be over the limit of {limit} MiB. {remedy}")
