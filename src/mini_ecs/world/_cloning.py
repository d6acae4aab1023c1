"""Cloning an entity with all that it owns, so that the copies point at each other."""

from collections.abc import Sequence

from mini_ecs.state import copies
from mini_ecs.world._editor import Editor
from mini_ecs.world._entity import Entity
from mini_ecs.world._renumbering import Renumbering


def clone(editor: Editor, template: Entity, overrides: Sequence[object]) -> Entity:
    storage = editor.storage
    storage.require("clone", template)
    replaced = editor.grown("clone", editor.graph.empty, overrides).kinds
    # Decorations of an overridden component were made from the old one, so they are made anew.
    for kind in replaced:
        kinds = storage.shapes[template].kinds
        replaced = replaced.union(editor.decorations.with_dependants(kind, kinds))

    originals = [template, *sorted(storage.ownership.tree(template)[:-1])]
    last_id = storage.last_id
    new_ids = {old: Entity(last_id + n) for n, old in enumerate(originals, start=1)}
    renumbering = Renumbering(lambda old: new_ids.get(old, old))
    held = [storage.components(original, storage.shapes[original]) for original in originals]
    held[0] = tuple(component for component in held[0] if type(component) not in replaced)
    made = iter(copies("clone", [component for components in held for component in components]))
    recipes = []
    for components in held:
        recipe = [renumbering.rewrite(next(made)) for _ in components]
        editor.grown("clone", editor.graph.empty, recipe)  # refuses a unique before any change
        recipes.append(recipe)
    recipes[0] += overrides

    owners = [storage.ownership.owner(original) for original in originals]
    with editor.all_or_nothing():
        # The ids are taken first, because a decoration's `make` may spawn entities of its own.
        storage.last_id += len(originals)
        try:
            recipes[0] += editor.decorations.extras(frozenset(map(type, recipes[0])), recipes[0])
            if owners[0] is not None:
                storage.require("clone: owner", owners[0])
        except BaseException:
            if storage.last_id == last_id + len(originals):
                storage.last_id = last_id
            raise
        for entity, recipe in zip(new_ids.values(), recipes, strict=True):
            editor.create(entity, editor.grown("clone", editor.graph.empty, recipe), recipe, None)
        for entity, owner in zip(new_ids.values(), owners, strict=True):
            if owner is not None:
                storage.ownership.set_owner(entity, new_ids.get(owner, owner))
        for catch_up in editor.after_clone:
            catch_up(new_ids.values(), renumbering.rewrite)
    return new_ids[template]
