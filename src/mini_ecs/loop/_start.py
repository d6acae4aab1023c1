"""What a loop was set up with. It names the same objects in a save, or in another loop."""

from collections.abc import Container, Iterable, Mapping
from functools import cached_property
from types import MethodType
from typing import Any

from mini_ecs.loop._matching import outline
from mini_ecs.state import Places, attributes, constants, fits, layout
from mini_ecs.systems._internal import PhaseKeeper, Registry, callees, name_of
from mini_ecs.world import World
from mini_ecs.world._internal import Attachment


class Start:
    """The objects of a loop, just after every `init`.

    Attributes:
        state: The fixed systems, their queues and the subscribers, with all that they held then.
        holders: The object or function of each system and subscriber. One may have several names.
        outlines: How each of those was set up, by which `match_systems` knows it.
        modules: Where they are defined.
    """

    def __init__(
        self,
        world: World,
        phases: Iterable[PhaseKeeper],
        registries: Iterable[Registry],
    ) -> None:
        named: dict[str, object] = {}
        self.holders: dict[str, object] = {}
        for phase in phases:
            named |= phase.named()
            self.holders |= {
                f"{phase.name}, {name}": each for name, each in callees(phase.registry)
            }
        self.outlines = {name: outline(each) for name, each in self.holders.items()}
        self.state = Places(named)
        self.modules = {getattr(each, "__module__", None) or "" for each in named.values()}
        self._others: dict[str, object] = {"world": world}
        self._subscriptions: set[Attachment] = set()
        for registry in registries:
            name = _unused(registry.tag.__name__, self._others)
            self._others |= {name: registry.static, f"{name}, ctx": registry.ctx}
            self._others |= {"loop": registry.ctx.loop, "effects": registry.ctx.effects}
            self._others |= {f"{name}.{n}": v for n, v in attributes(registry.static).items()}
            self._others |= {
                f"{name}, data.{name_of(k)}": v for k, v in registry.static_data.items()
            }

    def add(self, subscriptions: Iterable[Attachment], counted: Container[Attachment]) -> None:
        """Take in any new subscriptions, and the objects of the `counted` ones.

        A game may subscribe after its loop has started, and that is still a part of its set-up.
        """
        for each in [each for each in subscriptions if each not in self._subscriptions]:
            self._subscriptions.add(each)
            self._others[_unused(f"subscription of {name_of(each.call)}", self._others)] = each
            vars(self).pop("others", None)
            if each in counted:
                name = _unused(f"subscriber {name_of(each.call)}", self.holders)
                holder = self.holders[name] = holder_of(each)
                self.outlines[name] = outline(holder)
                self.modules.add(getattr(holder, "__module__", None) or "")
                self.state.add({name: holder})

    @cached_property
    def others(self) -> Places:
        """The static data, the subscriptions, and the loop's own handles such as its world."""
        return Places(self._others)

    def counterparts(self, other: "Start", kinds: Iterable[type]) -> dict[int, Any]:
        """Return, by the id of each of these objects, the one that stands for it in another loop.

        A constant stands for itself. What a system holds comes last, as the seed may have chosen
        it, and an immutable value there has no counterpart: it is made from those of its parts.
        """
        shared = constants({*self.modules, *(kind.__module__ for kind in kinds)}).by_path
        held = self.state.by_path.items()
        mutable = {path: v for path, v in held if layout(type(v)).role not in ("value", "code")}
        pairs: dict[int, Any] = {}
        taken = set()
        for ours, theirs in (
            (self.state.named | self._others, other.state.named | other._others),
            (shared, shared),
            (self.others.by_path, other.others.by_path),
            (mutable, other.state.by_path),
        ):
            for path, each in ours.items():
                twin = theirs.get(path)
                is_alike = fits(twin, each) and layout(type(each)).role != "atom"
                if is_alike and id(each) not in pairs and id(twin) not in taken:
                    pairs[id(each)] = twin
                    taken.add(id(twin))
        return pairs


def holder_of(subscription: Attachment) -> object:
    """Return a subscriber's object, or else its function."""
    call = subscription.call
    return call.__self__ if isinstance(call, MethodType) else call


def _unused(name: str, taken: Mapping[str, object]) -> str:
    numbered = (name if n == 1 else f"{name} #{n}" for n in range(1, len(taken) + 2))
    return next(each for each in numbered if each not in taken)
