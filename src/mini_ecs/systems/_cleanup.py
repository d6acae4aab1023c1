"""Clean-up that finishes even when a part of it fails."""

from collections.abc import Callable, Iterable


def run_all(steps: Iterable[Callable[[], object]], error: BaseException | None = None) -> None:
    """Run every step, then raise the first error, with any later ones as its notes.

    `error` is the failure that called for the clean-up, if one did. It counts as the first.
    """
    for step in steps:
        try:
            step()
        except BaseException as raised:
            if error is None:
                error = raised
            elif raised is not error:
                where = "".join(f" ({note})" for note in getattr(raised, "__notes__", ()))
                error.add_note(f"While cleaning up, {raised!r} was raised too{where}")
    if error is not None:
        raise error
