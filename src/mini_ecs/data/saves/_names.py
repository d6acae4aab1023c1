"""What a `SaveFormat` calls each component class and each script."""

from collections.abc import Collection, Mapping

from mini_ecs.data.saves._scripts import SavedScript, Scripts
from mini_ecs.data.saves._visuals import PREFIX, VISUAL_FORMS
from mini_ecs.motion import Lifetime
from mini_ecs.motion._internal import Tweens, VisualTweens
from mini_ecs.world import Visual
from mini_ecs.world._internal import Disabled

# The library adds these components itself, so a game need not list them.
_BUILT_IN = {
    "$lifetime": Lifetime,
    "$tweens": Tweens,
    "$visual_tweens": VisualTweens,
    "$disabled": Disabled,
    "$script": SavedScript,
}


class ComponentNames:
    """The classes and scripts that a format lists, and the classes that it leaves out."""

    def __init__(
        self, listed: Mapping[str, type], skip: Collection[type], scripts: Scripts
    ) -> None:
        self.scripts = scripts
        self.listed = dict(listed)
        self.kinds: dict[str, type] = {**_BUILT_IN, **listed}
        self.skip = skip
        # A class that the game lists too is written under the game's name, and read under both.
        self._names = {kind: name for name, kind in self.kinds.items() if kind not in skip}

    def name_of(self, kind: type) -> str:
        """Return what a save calls a class, whether or not the format lists it."""
        unlisted = PREFIX + VISUAL_FORMS[kind].name if kind in VISUAL_FORMS else kind.__name__
        return self._names.get(kind, unlisted)

    def is_listed(self, kind: type) -> bool:
        """Whether the class is saved field by field."""
        return kind in self._names and kind not in VISUAL_FORMS

    def has_form(self, kind: type) -> bool:
        """Whether it is a visual that is saved in a form of its own."""
        return kind in VISUAL_FORMS and kind not in self.skip

    def is_apart(self, kind: type) -> bool:
        """Whether a save is not bound to bring its instances back as they were."""
        return not self.is_listed(kind) and (kind in self.skip or issubclass(kind, Visual))
