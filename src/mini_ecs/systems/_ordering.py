"""Putting systems in running order: by `order`, then by `before` and `after`, then as added."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, groupby
from types import MethodType

from mini_ecs._errors import InvalidSystemError
from mini_ecs.systems._admission import Member
from mini_ecs.systems._batch import Batch
from mini_ecs.systems._callables import name_of


@dataclass(frozen=True, slots=True, eq=False)
class Group:
    """The systems of one `add_update` or `add_call_once` call, which always stay together."""

    members: Sequence[Member]
    batch: Batch | None
    before: tuple[object, ...]
    after: tuple[object, ...]

    def __str__(self) -> str:
        return " + ".join(member.name for member in self.members)

    @property
    def order(self) -> int:
        return self.members[0].order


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


def describe_constraints(before: Iterable[object], after: Iterable[object]) -> str:
    """Return text such as "after move, before draw"."""
    return ", ".join(
        f"{role} {_name(target)}"
        for role, listed in (("after", after), ("before", before))
        for target in listed
    )


def arrange(operation: str, groups: Sequence[Group], *, complete: bool) -> list[Group]:
    """Return the groups in running order, or raise `InvalidSystemError` if there is none.

    Until the groups are `complete`, a target that is missing may yet be added, so it is skipped.
    """
    holders = {_key(member.system): group for group in groups for member in group.members}
    holders |= {_key(group.batch): group for group in groups}
    pairs = [pair for group in groups for pair in _pairs(operation, group, holders, complete)]
    arranged: list[Group] = []
    for order, tier in groupby(sorted(groups, key=lambda g: g.order), key=lambda g: g.order):
        within = [pair for pair in pairs if pair[0].order == pair[1].order == order]
        arranged += _sort(operation, list(tier), within)
    return arranged


def _pairs(
    operation: str, group: Group, holders: Mapping[object, Group], complete: bool
) -> Iterable[tuple[Group, Group]]:
    """Yield (earlier, later) for each of the group's constraints."""
    for role, listed in (("before", group.before), ("after", group.after)):
        for target in listed:
            wish = f"{operation}: {group} is to run {role} {_name(target)}"
            other = holders.get(_key(target))
            if other is None:
                if complete:
                    raise InvalidSystemError(
                        f"{wish}, which was never added to this registry. Add that very function "
                        f"or instance here, or take it out of `{role}`. Systems of different "
                        "phases run in the order of their phases."
                    )
                continue
            if other is group:
                raise InvalidSystemError(
                    f"{wish}, but they were added in one call, which runs them as listed. Take it "
                    f"out of `{role}`, or add them in separate calls."
                )
            earlier, later = (group, other) if role == "before" else (other, group)
            if earlier.order > later.order:
                raise InvalidSystemError(
                    f"{wish}, but their orders are {group.order} and {other.order}, which say the "
                    f"opposite. Give them the same order, or take it out of `{role}`."
                )
            yield earlier, later


def _sort(operation: str, tier: list[Group], pairs: list[tuple[Group, Group]]) -> list[Group]:
    """Sort groups of equal `order`, moving as little as the pairs allow."""
    index = {group: number for number, group in enumerate(tier)}
    if all(index[earlier] < index[later] for earlier, later in pairs):
        return tier
    follows = _followers(operation, tier, pairs)
    moves = {group: bool(group.before or group.after) for group in tier}

    def is_open(pair: tuple[Group, Group]) -> bool:
        return pair[0] not in follows[pair[1]] and pair[1] not in follows[pair[0]]

    def rank(pair: tuple[Group, Group]) -> tuple[int, int]:
        # The group that asks for a place is the one to move, so the others settle first.
        return moves[pair[0]] + moves[pair[1]], index[pair[1]] - index[pair[0]]

    ranked = sorted(filter(is_open, combinations(tier, 2)), key=rank)
    for earlier, later in filter(is_open, ranked):  # each choice closes further pairs
        for followers in follows.values():
            if earlier in followers and later not in followers:
                followers |= follows[later]
    return sorted(tier, key=lambda group: -len(follows[group]))


def _followers(
    operation: str, tier: list[Group], pairs: list[tuple[Group, Group]]
) -> dict[Group, set[Group]]:
    """Return each group with all that the pairs put after it, itself included."""
    direct: dict[Group, list[Group]] = {group: [] for group in tier}
    for earlier, later in pairs:
        direct[earlier].append(later)
    follows: dict[Group, set[Group]] = {}
    try:
        for group in TopologicalSorter(direct).static_order():
            follows[group] = {group}.union(*(follows[later] for later in direct[group]))
    except CycleError as error:
        raise InvalidSystemError(
            f"{operation}: `before` and `after` form a cycle: "
            f"{' before '.join(map(str, reversed(error.args[1])))}. Remove one of these "
            "constraints. Systems added in one call (joined by +) cannot have another run between "
            "them."
        ) from None
    return follows


def _key(target: object) -> object:
    # Each look-up of a method makes a new object, so those are compared by value.
    return target if isinstance(target, MethodType) else id(target)


def _is_target(thing: object) -> bool:
    methods = (getattr(thing, name, None) for name in ("init", "update", "destroy"))
    if isinstance(thing, set | dict):  # their `update` is not a system's
        return False
    return isinstance(thing, Batch) or callable(thing) or any(map(callable, methods))


def _name(target: object) -> str:
    return " + ".join(target.names) if isinstance(target, Batch) else name_of(target)
