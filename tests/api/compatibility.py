"""Whether today's listing still allows everything that a released line did."""

import ast
import builtins
import collections.abc
import inspect
import re
import sys
from inspect import Parameter

from typing_extensions import get_protocol_members, is_protocol

COVARIANT = {"type", "TypeForm", "tuple", "frozenset", "Sequence", "Collection", "Iterable"}
COVARIANT |= {"Iterator", "Container", "Mapping"}
PROMOTIONS = {("float", "int"), ("float", "bool"), ("TypeForm", "type")}


def loaded_classes():
    ours = [module for name, module in sorted(sys.modules.items()) if name.startswith("mini_ecs")]
    return [
        (name, thing)
        for module in (builtins, collections.abc, *ours)
        for name, thing in vars(module).items()
        if isinstance(thing, type)
    ]


def derives(narrow, wide):
    if not is_protocol(wide):
        return issubclass(narrow, wide)
    return all(hasattr(narrow, member) for member in get_protocol_members(wide))


def choices(node):
    """The members of a union."""
    match node:
        case ast.BinOp(left, _, right):
            return choices(left) + choices(right)
        case ast.Subscript(ast.Name("Literal") as literal, ast.Tuple(values)):
            return [ast.Subscript(literal, value) for value in values]
    return [node]


def split(node):
    if isinstance(node, ast.Subscript):
        return ast.unparse(node.value), getattr(node.slice, "elts", [node.slice])
    return ast.unparse(node), []


def parse(text):
    return ast.parse(text, mode="eval").body


def parse_signature(text):
    (node,) = ast.parse(f"def f{text}: ...").body
    given = node.args
    positional = [(each, Parameter.POSITIONAL_ONLY) for each in given.posonlyargs]
    positional += [(each, Parameter.POSITIONAL_OR_KEYWORD) for each in given.args]
    defaults = [None] * (len(positional) - len(given.defaults)) + given.defaults
    found = [
        *[(*each, default) for each, default in zip(positional, defaults, strict=True)],
        (given.vararg, Parameter.VAR_POSITIONAL, None),
        *[
            (each, Parameter.KEYWORD_ONLY, default)
            for each, default in zip(given.kwonlyargs, given.kw_defaults, strict=True)
        ],
        (given.kwarg, Parameter.VAR_KEYWORD, None),
    ]
    parameters = [
        Parameter(
            each.arg,
            kind,
            annotation=each.annotation,
            default=ast.unparse(default) if default else Parameter.empty,
        )
        for each, kind, default in found
        if each
    ]
    return inspect.Signature(parameters, return_annotation=node.returns)


def _unbound(old, new):
    """A type variable that has lost its bound takes all that it did."""
    if re.search(r"\bT\[", new[-1]):
        return old
    return [re.sub(r"\bT\[[\w.]+\]", "T", part) for part in old]


class Comparison:
    """Compares lines. `classes` holds the (name, class) pairs that their types may mention."""

    def __init__(self, classes):
        self.classes = classes

    def broken(self, released, current):
        """The released lines that no current line of the same name honours."""
        today = {}
        for line in current:
            name, *rest = line.split(" ", 2)
            today.setdefault(name, []).append(rest)
        return [
            line
            for line in released
            for name, *old in [line.split(" ", 2)]
            if not any(self.honours(*_unbound(old, new), *new) for new in today.get(name, ()))
        ]

    def honours(self, old_kind, old, new_kind, new):
        if (old_kind, old) == (new_kind, new):
            return True
        match old_kind, new_kind:
            case "class", "class":
                return {*old[1:-1].split(", ")} <= {"", *new[1:-1].split(", ")}
            case "readable", "readable" | "writable":
                return self.includes(parse(old), parse(new))
            case "writable", "writable":  # It is read too, so its type can move neither way.
                return old == "Any" or self.same(parse(old), parse(new))
            case "alias", "alias":
                return self.includes(parse(new), parse(old))
            case (
                ("def", "def" | "classmethod") | ("async", "async") | ("classmethod", "classmethod")
            ):
                return self.takes_every_call(parse_signature(old), parse_signature(new))
        return False

    def takes_every_call(self, old, new):
        left = dict(new.parameters)
        for place, was in enumerate(old.parameters.values()):
            now = self.counterpart(was, place, list(new.parameters.values()))
            if now is None or was.default not in (Parameter.empty, now.default):
                return False
            if not self.includes(now.annotation, was.annotation, argument=True):
                return False
            del left[now.name]
        return all(
            each.default is not each.empty or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
            for each in left.values()
        ) and self.returns_as_before(old.return_annotation, new.return_annotation)

    def returns_as_before(self, old, new):
        """No caller used the result of a function that had none."""
        return ast.unparse(old) == "None" or self.includes(old, new)

    @staticmethod
    def counterpart(was, place, parameters):
        for index, now in enumerate(parameters):
            kind_fits = now.kind is was.kind or (
                now.kind is now.POSITIONAL_OR_KEYWORD
                and was.kind in (was.POSITIONAL_ONLY, was.KEYWORD_ONLY)
            )
            by_name = was.kind in (was.POSITIONAL_OR_KEYWORD, was.KEYWORD_ONLY)
            by_place = was.kind not in (was.KEYWORD_ONLY, was.VAR_KEYWORD)
            if (
                kind_fits
                and (now.name == was.name or not by_name)
                and (index == place or not by_place)
            ):
                return now
        return None

    def same(self, one, other):
        return self.includes(one, other) and self.includes(other, one)

    def includes(self, wide, narrow, *, argument=False):
        """Whether every value of `narrow` is one of `wide`. An argument's `T` adapts to it."""
        return all(
            any(self.includes_one(each, choice, argument) for each in choices(wide))
            for choice in choices(narrow)
        )

    def includes_one(self, wide, narrow, argument):
        def includes(one, other):
            return self.includes(one, other, argument=argument)

        (outer, wides), (inner, narrows) = split(wide), split(narrow)
        if outer in ("object", "Any") or ast.unparse(wide) == ast.unparse(narrow):
            return True
        if outer == "T":
            return (argument or inner == "T") and (not wides or includes(wides[0], narrow))
        if inner == "T":
            return bool(narrows) and includes(wide, narrows[0])
        if inner == "Literal":
            return outer == type(ast.literal_eval(narrows[0])).__name__
        if not self.is_subclass(inner, outer):
            return False
        if not wides or not narrows:
            return True
        if (outer, inner) == ("Callable", "type"):
            return False  # What the class must be given is not known.
        if outer == "Callable":
            takes, took = getattr(wides[0], "elts", None), getattr(narrows[0], "elts", None)
            return includes(wides[1], narrows[1]) and (
                takes is None
                or (
                    took is not None and len(took) == len(takes) and all(map(includes, took, takes))
                )
            )
        if inner == "tuple" and (outer != "tuple" or ast.unparse(wides[-1]) == "..."):
            return all(includes(wides[0], each) for each in narrows if ast.unparse(each) != "...")
        fits = includes if outer in COVARIANT else self.same
        return (outer != inner or len(wides) == len(narrows)) and all(map(fits, wides, narrows))

    def is_subclass(self, narrow, wide):
        if narrow == wide or (wide, narrow) in PROMOTIONS:
            return True
        narrows, wides = ({c for name, c in self.classes if name == n} for n in (narrow, wide))
        return any(derives(one, other) for one in narrows for other in wides)
