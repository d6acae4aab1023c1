"""The table that `Systems[Tag].describe()` returns."""

from mini_ecs.systems._registry import Registry


def describe(registry: Registry) -> str:
    """Return a row for each system, in running order."""
    batch_of = {
        name: (str(number), ", ".join(batch._conditions()))
        for number, batch in enumerate(registry.batches, start=1)
        for name in batch.names
    }
    rows = [("order", "batch", "system", "methods", "when")]
    for member in registry.members:
        number, when = batch_of.get(member.name, ("-", ""))
        rows.append((str(member.order), number, member.name, ", ".join(member.methods), when))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([str(registry), *lines])
