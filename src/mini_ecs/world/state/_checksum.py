"""Digests of a world's state that are the same in any process.

They depend on values alone: not on hash seeds, addresses, module names or a world's history.
Replays store them, so a change to either encoding is a change to their format.
"""

from collections.abc import Callable, Collection
from hashlib import blake2b

from mini_ecs.world._entity import Entity, Visual
from mini_ecs.world._storage import Storage
from mini_ecs.world.packed._fields import Packed
from mini_ecs.world.state._encoding import Encoder, integers
from mini_ecs.world.state._fingerprint import Fingerprints
from mini_ecs.world.state._refusal import RefusedValueError, world_refusal

_Encode = Callable[[list[Entity], list[object]], bytes]


def checksum(storage: Storage, ignore: Collection[type]) -> str:
    """`World.checksum`: a digest of the fingerprint of each component."""
    return checksum_with(storage, _with_visuals(storage, ignore), Fingerprints().of)


def checksum_with(
    storage: Storage, ignore: Collection[type], text_of: Callable[[object], str]
) -> str:
    """A digest of the text of each component that is not ignored, whether `Visual` or not."""

    def encode(entities: list[Entity], components: list[object]) -> bytes:
        lines, text, previous = [], "", None
        for entity, component in zip(entities, components, strict=True):
            if component is not previous:  # a run of bulk entities shares one
                text, previous = text_of(component), component
            lines.append(f"\n{entity}:{text}")
        return "".join(lines).encode()

    frame = (storage.last_id, storage.entities(), sorted(storage.ownership.owners().items()))
    return _digest(storage, ignore, repr(frame).encode(), encode)


def state_checksum(storage: Storage, ignore: Collection[type]) -> str:
    """The world's part of `Loop.checksum`. It sees what `checksum` sees, but encodes it in bulk."""
    encoder = Encoder()

    def encode(entities: list[Entity], components: list[object]) -> bytes:
        return b"\n" + _ids(entities) + encoder.digest(components, kinds={type(components[0])})

    owners = storage.ownership.owners()
    owned = sorted(owners)
    frame = integers([storage.last_id, *map(owners.__getitem__, owned)]) + _ids(owned)
    frame += _ids(storage.entities())
    return _digest(storage, _with_visuals(storage, ignore), frame, encode)


def _with_visuals(storage: Storage, ignore: Collection[type]) -> set[type]:
    return {*ignore, *(kind for kind in storage.counts() if issubclass(kind, Visual))}


def _ids(entities: list[Entity]) -> bytes:
    """Ascending ids. A run with no gap is written as its ends."""
    if entities and entities[-1] - entities[0] == len(entities) - 1:
        return b"-" + integers([entities[0], entities[-1]])
    return b"," + integers(entities)


def _digest(storage: Storage, ignore: Collection[type], frame: bytes, encode: _Encode) -> str:
    parts = []
    for kind in storage.counts():
        if kind in ignore:
            continue
        if issubclass(kind, Packed):
            parts.append(_packed_digest(storage, kind))
            continue
        try:
            data = encode(*_holders(storage, kind))
        except RefusedValueError:
            raise world_refusal("checksum", storage, kind) from None
        parts.append(blake2b(kind.__name__.encode() + data).digest())
    return blake2b(b"".join([frame, *sorted(parts)]), digest_size=16).hexdigest()


def _holders(storage: Storage, kind: type) -> tuple[list[Entity], list[object]]:
    """The entities that hold an ordinary class, bulk ones too, in order; and their components."""
    store = storage.stores[kind]
    for table in storage.columns.tables.values() if storage.columns else ():
        if table.shared is not None and kind in table.shape.kinds:
            rows = table.bulk_rows()
            shared = table.shared[rows].tolist()
            keys = list(map(id, shared))
            distinct = dict(zip(keys, shared, strict=True))
            own = {key: c for key, each in distinct.items() for c in each if type(c) is kind}
            store = store | dict(zip(table.ids[rows].tolist(), map(own.get, keys), strict=True))
    entities = sorted(store)
    in_order = entities == list(store)
    return entities, list(store.values() if in_order else map(store.__getitem__, entities))


def _packed_digest(storage: Storage, kind: type[Packed]) -> bytes:
    import numpy as np  # here, so that a world with nothing packed never loads it

    tables = [t for t in storage.packed().tables.values() if kind in t.shape.kinds]
    for table in tables:
        table.settle()
    ids = np.concatenate([table.ids[: table.size] for table in tables])
    order = np.argsort(ids, kind="stable")
    digest = blake2b(kind.__name__.encode() + ids[order].tobytes())
    for field in kind._fields:
        column = np.concatenate([table.columns[field][: table.size] for table in tables])[order]
        if column.dtype.kind == "f":
            column[column == 0] = 0  # -0.0 counts as 0
            column[np.isnan(column)] = np.nan  # there are many NaNs, and a save keeps one
        digest.update(column.tobytes())
    return digest.digest()
