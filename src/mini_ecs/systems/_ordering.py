"""Putting systems in running order: by `order`, then by `before` and `after`, then as added."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, groupby

from mini_ecs._errors import InvalidSystemError
from mini_ecs.systems._admission import identity
from mini_ecs.systems._batch import Batch, title_of


def targets(operation: str, role: str, given: object) -> tuple[object, ...]:
    """Return what was passed as `before` or `after` as a tuple of systems and batches."""
    single = _is_target(given) or isinstance(given, str) or not isinstance(given, Iterable)
    listed = tuple(given) if not single and isinstance(given, Iterable) else (given,)
    for target in listed:
        if isinstance(target, type):
            raise InvalidSystemError(
                f"{operation}: {role}={target.__name__} is a class. Pass the instance that you "
                "add, or the batch that add_update returned for it."
            )
        if not _is_target(target):
            raise InvalidSystemError(
                f"{operation}: {role}={target!r} is not a system or a batch. Pass the very "
                "function or instance that you add."
            )
    return listed


def arrange(operation: str, batches: Sequence[Batch], *, complete: bool) -> list[Batch]:
    """Return the batches in running order, or raise `InvalidSystemError` if there is none.

    Until the batches are `complete`, a target that is missing may yet be added, so it is skipped.
    """
    holders = {identity(each.system): batch for batch in batches for each in batch._members}
    holders |= {identity(batch): batch for batch in batches}
    pairs = [pair for batch in batches for pair in _pairs(operation, batch, holders, complete)]
    arranged: list[Batch] = []
    for order, tier in groupby(sorted(batches, key=lambda b: b.order), key=lambda b: b.order):
        within = [pair for pair in pairs if pair[0].order == pair[1].order == order]
        arranged += _sort(operation, list(tier), within)
    return arranged


def _pairs(
    operation: str, batch: Batch, holders: Mapping[object, Batch], complete: bool
) -> Iterable[tuple[Batch, Batch]]:
    """Yield (earlier, later) for each of the batch's constraints."""
    for role, listed in (("before", batch._before), ("after", batch._after)):
        for target in listed:
            wish = f"{operation}: {title_of(batch)} is to run {role} {title_of(target)}"
            other = holders.get(identity(target))
            if other is None:
                if complete:
                    raise InvalidSystemError(
                        f"{wish}, which was never added to this registry. Add that very function "
                        f"or instance here, or take it out of `{role}`. Systems of different "
                        "phases run in the order of their phases."
                    )
                continue
            if other is batch:
                raise InvalidSystemError(
                    f"{wish}, but they were added in one call, which runs them as listed. Take it "
                    f"out of `{role}`, or add them in separate calls."
                )
            earlier, later = (batch, other) if role == "before" else (other, batch)
            if earlier.order > later.order:
                raise InvalidSystemError(
                    f"{wish}, but their orders are {batch.order} and {other.order}, which say the "
                    f"opposite. Give them the same order, or take it out of `{role}`."
                )
            yield earlier, later


def _sort(operation: str, tier: list[Batch], pairs: list[tuple[Batch, Batch]]) -> list[Batch]:
    """Sort batches of equal `order`, moving as little as the pairs allow."""
    index = {batch: number for number, batch in enumerate(tier)}
    if all(index[earlier] < index[later] for earlier, later in pairs):
        return tier
    follows = _followers(operation, tier, pairs)
    moves = {batch: bool(batch._before or batch._after) for batch in tier}

    def is_open(pair: tuple[Batch, Batch]) -> bool:
        return pair[0] not in follows[pair[1]] and pair[1] not in follows[pair[0]]

    def rank(pair: tuple[Batch, Batch]) -> tuple[int, int]:
        # The batch that asks for a place is the one to move, so the others settle first.
        return moves[pair[0]] + moves[pair[1]], index[pair[1]] - index[pair[0]]

    ranked = sorted(filter(is_open, combinations(tier, 2)), key=rank)
    for earlier, later in filter(is_open, ranked):  # each choice closes further pairs
        for followers in follows.values():
            if earlier in followers and later not in followers:
                followers |= follows[later]
    return sorted(tier, key=lambda batch: -len(follows[batch]))


def _followers(
    operation: str, tier: list[Batch], pairs: list[tuple[Batch, Batch]]
) -> dict[Batch, set[Batch]]:
    """Return each batch with all that the pairs put after it, itself included."""
    direct: dict[Batch, list[Batch]] = {batch: [] for batch in tier}
    for earlier, later in pairs:
        direct[earlier].append(later)
    follows: dict[Batch, set[Batch]] = {}
    try:
        for batch in TopologicalSorter(direct).static_order():
            follows[batch] = {batch}.union(*(follows[later] for later in direct[batch]))
    except CycleError as error:
        raise InvalidSystemError(
            f"{operation}: `before` and `after` form a cycle: "
            f"{' before '.join(map(title_of, reversed(error.args[1])))}. Remove one of these "
            "constraints. Systems added in one call (joined by +) cannot have another run between "
            "them."
        ) from None
    return follows


def _is_target(thing: object) -> bool:
    methods = (getattr(thing, name, None) for name in ("init", "update", "destroy"))
    if isinstance(thing, set | dict):  # their `update` is not a system's
        return False
    return isinstance(thing, Batch) or callable(thing) or any(map(callable, methods))
