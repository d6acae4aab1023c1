"""Collision for thousands of boxes at once."""

from collections.abc import Container, Iterable
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mini_ecs.collision._box import SKIN, THINNEST, Box, require_box, require_finite
from mini_ecs.collision._bulk_move import move_all, note_legs
from mini_ecs.collision._bulk_pairs import Edges, Floats, overlapping_pairs
from mini_ecs.collision._field_values import FieldValues
from mini_ecs.collision._members import Members
from mini_ecs.collision._packed_box import PackedBox
from mini_ecs.collision._separation import separated_motion
from mini_ecs.collision._solid import Solid
from mini_ecs.collision._space import Space
from mini_ecs.world import Entity, Field, World

Scalar = TypeVar("Scalar", bound=np.generic)


class CrowdContacts(NamedTuple):
    """Whether something stopped each member of a crowd, on each side."""

    left: NDArray[np.bool_]
    right: NDArray[np.bool_]
    above: NDArray[np.bool_]
    below: NDArray[np.bool_]

    @property
    def any_side(self) -> NDArray[np.bool_]:
        """Whether each member was stopped at all."""
        return self.left | self.right | self.above | self.below


class Crowd:
    """The entities that have a `PackedBox` or a `Box` and some other components, as arrays.

    Every array has one row for each member, in spawn order, however many chunks they are in. Make
    a crowd in the system that uses it. If entities then join or leave, other than by its own
    `despawn`, using it raises `StaleChunkError`.

    Args:
        world: Where the entities are.
        *having: The classes that each member holds, besides its box.
        without: The classes that no member holds.

    Example:
        >>> from mini_ecs import World
        >>> from mini_ecs.collision import Crowd, PackedBox
        >>> world = World()
        >>> for x in (0, 50, 6):
        ...     _ = world.spawn(PackedBox(x, 0, 8, 8))
        >>> first, second = Crowd(world).pairs()
        >>> first.tolist(), second.tolist()
        ([0], [2])
    """

    __slots__ = ("_members",)
    # Without this, Python would loop over a crowd by trying 0, 1, 2 ...
    __iter__ = None

    def __init__(self, world: World, *having: type, without: Iterable[type] = ()) -> None:
        if not isinstance(world, World):
            raise TypeError(f"Crowd: {world!r} is not a World. Write Crowd(world, Enemy).")
        if isinstance(without, type):
            raise TypeError(f"Crowd: put the class in a list: without=[{without.__name__}].")
        self._members = Members(world, world.query(Entity).having(*having).without(*without))

    def __len__(self) -> int:
        return len(self._members.entities)

    def __getitem__(self, field: Field[Any, Scalar]) -> NDArray[Scalar]:
        """Return a packed field as it is now. Assign to it, or to its rows, to change the field."""
        return cast("NDArray[Scalar]", FieldValues(self._members, field))

    def __setitem__(self, field: Field[Any, Any], values: ArrayLike) -> None:
        """Fill a packed field from one value, or from one for each member."""
        self._members.write(field, values)

    @property
    def entities(self) -> NDArray[np.int64]:
        """The id of each member."""
        return self._members.entities

    def centers(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the x and the y of the middle of each box."""
        x, y, width, height = self._members.boxes("Crowd.centers")
        return x + width / 2, y + height / 2

    def overlaps(self, box: Box | PackedBox) -> NDArray[np.bool_]:
        """Return whether each member overlaps one box, such as the player's."""
        require_box("Crowd.overlaps", box)
        left, top, right, bottom = self._edges("Crowd.overlaps")
        across = (right - SKIN > box.x) & (box.right - SKIN > left)
        return across & (bottom - SKIN > box.y) & (box.bottom - SKIN > top)

    def pairs(
        self, other: "Crowd | None" = None, *, limit: int | None = None
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Find the boxes that overlap, within this crowd or between it and another.

        Args:
            other: The second crowd. With none, each pair comes once, with the older member first.
                An entity that is in both crowds overlaps itself.
            limit: The most pairs to give for each member of this crowd, as for a bullet that hits
                one enemy. The oldest partners are kept.

        Returns:
            Two arrays of row numbers, with one entry for each pair: the rows in this crowd, and
            those in the other. They are sorted by the first, and then by the second.
        """
        if limit is not None and limit < 1:
            raise ValueError(f"Crowd.pairs: the limit is {limit}; pass 1 or more, or None.")
        if not isinstance(other, Crowd | None):
            raise TypeError(f"Crowd.pairs: {other!r} is not a Crowd. For one box, use overlaps.")
        others = None if other is None else other._edges("Crowd.pairs")
        return overlapping_pairs(self._edges("Crowd.pairs"), others, limit)

    def move(
        self,
        space: Space | None,
        dx: ArrayLike,
        dy: ArrayLike,
        *,
        drop: ArrayLike = False,
        keep_apart: bool = False,
        through: Container[Entity] = (),
    ) -> CrowdContacts:
        """Move every member, exactly as `space.move` would move each in turn.

        Args:
            space: The tiles and solids that stop them, or None for open ground.
            dx: How far to go right: one number, or one for each member.
            dy: How far to go down.
            drop: Whether to fall through one-way obstacles, for all members or for each.
            keep_apart: Whether to adjust the motions first, so that members wait behind those
                they overlap and are pushed apart. Use it for a crowd that chases something.
            through: The solids to pass through.

        Returns:
            Which members were stopped, on each side.

        Raises:
            ValueError: A number is not finite, or a side of a box is under 0.001. Nothing moves.
        """
        operation, members = "Crowd.move", self._members
        across = members.one_each(operation, "dx", np.asarray(dx, np.float64))
        down = members.one_each(operation, "dy", np.asarray(dy, np.float64))
        drops = members.one_each(operation, "drop", np.asarray(drop, np.bool_))
        for row in (~(np.isfinite(across) & np.isfinite(down))).nonzero()[0]:
            what = f"motion of entity {self.entities[row]}"
            require_finite(operation, what, across[row], down[row])
        x, y, width, height = boxes = self._members.boxes(operation, THINNEST)
        if keep_apart:
            across, down = separated_motion(Edges(x, y, x + width, y + height), across, down, 1.0)
        return self._move(operation, space, boxes, across, down, drops, through)

    def push_apart(self, space: Space | None, *, strength: float = 1.0) -> None:
        """Move overlapping members away from each other. Call it once in each step.

        One call reduces overlaps, and need not end them. No member moves more than half its size.

        In a dense pile each is pushed by a sample of its neighbours, so the cost grows only with
        the number of members.

        Args:
            space: The tiles and solids that nobody is pushed into, or None for open ground.
            strength: From 0 to 1. A lower strength makes a softer, denser crowd.
        """
        operation = "Crowd.push_apart"
        if not 0 <= strength <= 1:
            raise ValueError(f"{operation}: the strength is {strength}; pass 0 to 1.")
        x, y, width, height = boxes = self._members.boxes(operation, THINNEST)
        still = np.zeros(len(self))
        dx, dy = separated_motion(Edges(x, y, x + width, y + height), still, still, strength)
        drops = np.zeros(len(self), np.bool_)
        self._move(operation, space, boxes, dx, dy, drops, ())

    def despawn(self, where: NDArray[np.bool_] | NDArray[np.intp]) -> None:
        """Despawn some members, in spawn order. The crowd is then those that remain.

        Args:
            where: A bool for each member, or row numbers such as `pairs` gives, which may repeat.
        """
        chosen: NDArray[Any] = np.asarray(where)
        mask: NDArray[np.bool_] = np.zeros(len(self), np.bool_)
        if chosen.dtype == np.bool_ and chosen.shape == mask.shape:
            mask = chosen
        elif chosen.dtype.kind in "iu" and ((chosen >= 0) & (chosen < len(self))).all():
            mask[chosen] = True
        elif chosen.size or chosen.dtype == np.bool_:
            raise ValueError(
                f"Crowd.despawn: cannot choose members by {chosen!r}. "
                f"Give one bool for each of the {len(self)} members, or row numbers below that."
            )
        if mask.any():
            self._members.require_fresh("Crowd.despawn")
            world = self._members.world
            for entity in self.entities[mask].tolist():
                if entity in world:  # it may have gone with its owner
                    world.despawn(entity)
            self._members = Members(world, self._members.query)

    def _edges(self, operation: str) -> Edges:
        x, y, width, height = self._members.boxes(operation)
        return Edges(x, y, x + width, y + height)

    def _move(
        self,
        operation: str,
        space: Space | None,
        boxes: Floats,
        dx: Floats,
        dy: Floats,
        drop: NDArray[np.bool_],
        through: Container[Entity],
    ) -> CrowdContacts:
        world, (x, y, _, _) = self._members.world, boxes
        contacts = np.zeros((4, len(self)), np.bool_)
        if space is None:
            note_legs(world, self.entities, x, y, x + dx, y + dy)
            self._members.place(operation, x + dx, y + dy)
            return CrowdContacts(*contacts)
        if not isinstance(space, Space):
            raise TypeError(f"{operation}: {space!r} is not a Space. Pass one, or None.")
        in_turn: Iterable[int] = range(len(self))
        if not len(self._members.query.having(Solid)):  # Solid members may block each other.
            contacts, in_turn = move_all(space, self.entities, boxes, dx, dy, drop, through)
            self._members.place(operation, x, y)
        for row in in_turn:
            entity = Entity(self.entities.item(row))
            box = world.try_get(entity, PackedBox) or world.get(entity, Box)
            motion = dx.item(row), dy.item(row)
            stopped = space.move(box, *motion, drop=drop.item(row), through=through)
            contacts[:, row] = [side is not None for side in stopped]
        return CrowdContacts(*contacts)
