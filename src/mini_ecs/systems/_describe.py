"""The table that `Systems[Tag].describe()` returns."""

from mini_ecs.systems._batch import constraints_of
from mini_ecs.systems._registry import Registry


def describe(registry: Registry) -> str:
    """Return a row for each system, in running order."""
    rows = [("order", "batch", "system", "methods", "when")]
    batches = 0
    for batch in registry.arranged():
        batches += batch._updates
        number = str(batches) if batch._updates else "-"
        when = ", ".join(filter(None, [*batch._conditions(), constraints_of(batch)]))
        for member in batch._members:
            rows.append((str(batch.order), number, member.name, ", ".join(member.methods), when))
    rows += [("-", "-", name, "update", "automatic") for name in registry.automatic_names()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([", ".join([str(registry), *registry.conditions()]), *lines])
