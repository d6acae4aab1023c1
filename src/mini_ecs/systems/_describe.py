"""The table that `Systems[Tag].describe()` returns."""

from mini_ecs.systems._ordering import describe_constraints
from mini_ecs.systems._registry import Registry


def describe(registry: Registry) -> str:
    """Return a row for each system, in running order."""
    rows = [("order", "batch", "system", "methods", "when")]
    batches = 0
    for group in registry.arranged():
        batches += group.batch is not None
        number, conditions = (str(batches), group.batch._conditions()) if group.batch else ("-", [])
        when = ", ".join(
            filter(None, [*conditions, describe_constraints(group.before, group.after)])
        )
        for member in group.members:
            rows.append((str(member.order), number, member.name, ", ".join(member.methods), when))
    rows += [("-", "-", name, "update", "automatic") for name in registry.automatic_names()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([", ".join([str(registry), *registry.conditions()]), *lines])
