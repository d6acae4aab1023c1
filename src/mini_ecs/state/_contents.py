"""What the built-in types, numpy's and pygame's hold that is not in an attribute."""

import builtins
import copy
import gc
import json
import random
from array import array
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from operator import attrgetter, methodcaller
from types import BuiltinMethodType, CellType, FunctionType, MappingProxyType, MethodType
from typing import Any, NamedTuple

from mini_ecs.state._markers import SetUp

# Each column has one entry for each object. If its name is in brackets, that is a tuple of items.
Columns = dict[str, Sequence[Any]]
Readers = Mapping[str, Callable[[Any], Any]]


class Contents(NamedTuple):
    """How to read one type's contents, and how to make or refill an instance.

    Attributes:
        readers: For each column, the function that gives an object's entry.
        blank: Given a class and an instance, returns another to be refilled.
        refill: Given an instance and an entry of each column, changes it to hold those.
        make: Given a class, an instance and an entry of each column, returns a new one.
    """

    readers: Readers
    blank: Callable[[Any, Any], Any] | None = None
    refill: Callable[..., object] | None = None
    make: Callable[..., Any] | None = None


def contents_of(kind: type) -> Contents | None:
    """Return how to get at the contents of a class, if it has any."""
    for base in kind.__mro__:
        package = base.__module__.partition(".")[0]
        if found := _BY_CLASS.get(base) or _BY_NAME.get((package, base.__name__)):
            return found
    return None


# ---- containers


def _values(mapping: Any) -> tuple[object, ...]:
    return tuple(mapping.values())


def _pairs(keys: Iterable[object], values: Iterable[object]) -> dict[Any, Any]:
    return dict(zip(keys, values, strict=True))


def _empty(kind: Any, _: object) -> Any:
    return kind.__new__(kind)


def _sequence(base: Any, add: Callable[[Any, Any], object], **others: Any) -> Contents:
    def refill(target: Any, items: Iterable[object], *_: object) -> None:
        base.clear(target)  # by the base's methods, since a subclass's may do more
        add(target, items)

    return Contents({"[]": tuple, **others}, _empty, refill)


def _mapping(base: Any) -> Contents:
    def refill(target: Any, keys: Iterable[object], values: Iterable[object]) -> None:
        base.clear(target)
        for key, value in zip(keys, values, strict=True):
            base.__setitem__(target, key, value)

    return Contents({"[keys]": tuple, "[]": _values}, _empty, refill)


def _scalar(base: Any) -> Contents:
    """Return the contents of a number or a text whose class gives it attributes too."""
    return Contents(
        {"(value)": lambda each: base.__getnewargs__(each)[0]},
        make=lambda kind, _, value: base.__new__(kind, value),
    )


def _immutable(base: Any) -> Contents:
    return Contents({"[]": tuple}, make=lambda kind, _, items: base.__new__(kind, items))


def _empty_deque(kind: Any, original: deque[object]) -> Any:
    result = deque.__new__(kind)
    deque.__init__(result, (), original.maxlen)
    return result


def _refill_bytes(target: bytearray, data: bytes) -> None:
    target[:] = data


def _refill_array(target: Any, typecode: str, items: Iterable[Any]) -> None:
    target[:] = array(typecode, items)


# ---- code


def _function_name(function: FunctionType) -> str:
    """Two factories may each call theirs `apply`, so the name of its maker is a part of it."""
    name = ".".join(function.__qualname__.split(".<locals>.")[-2:])
    return " ".join([name, *function.__code__.co_names]) if name.endswith("<lambda>") else name


def is_local(function: FunctionType) -> bool:
    """Whether another function made it. Its own name may be a borrowed one, from `wraps`."""
    return "<locals>" in function.__code__.co_qualname


def _function(_: type, original: FunctionType, __: str, *held: Any) -> FunctionType:
    if not is_local(original):
        return original  # a module or a class has it, so there is only ever one
    closure, defaults, keywords, attributes = held
    code, name = original.__code__, original.__name__
    function = FunctionType(code, original.__globals__, name, defaults or None, closure or None)
    function.__kwdefaults__, function.__dict__ = keywords, attributes
    function.__qualname__ = original.__qualname__
    return function


def _refill_function(target: FunctionType, _: str, __: object, defaults: Any, *___: object) -> None:
    if is_local(target):  # Any other's are a part of the code.
        target.__defaults__ = defaults or None


def _variable(cell: CellType) -> tuple[object, ...]:
    try:
        return (cell.cell_contents,)
    except ValueError:  # it has not been assigned yet
        return ()


def _assign(cell: CellType, value: tuple[object, ...]) -> None:
    if value:
        (cell.cell_contents,) = value
    else:
        del cell.cell_contents


def _partial(kind: Any, _: object, function: Any, arguments: Any, *keywords: Any) -> Any:
    return partial.__new__(kind, function, *arguments, **_pairs(*keywords))


def _refill_partial(target: Any, function: Any, arguments: Any, *keywords: Any) -> None:
    target.__setstate__((function, arguments, _pairs(*keywords), vars(target)))


# ---- random generators


def _random_words(generator: random.Random) -> bytes:
    return array("I", random.Random.getstate(generator)[1][:-1]).tobytes()


def _empty_random(kind: Any, _: object) -> Any:
    generator = kind.__new__(kind)
    generator.gauss_next = None  # which reading its state needs
    return generator


def _random_position(generator: random.Random) -> int:
    """Apart from the words, which change only once in hundreds of draws."""
    position: int = random.Random.getstate(generator)[1][-1]
    return position


def _refill_random(generator: Any, words: bytes, position: int) -> None:
    gauss = getattr(generator, "gauss_next", None)
    random.Random.setstate(generator, (generator.VERSION, (*array("I", words), position), gauss))


def _numpy_generator(read: Callable[[Any], Any], write: Callable[[Any, Any], object]) -> Contents:
    return Contents(
        {"state": lambda each: json.dumps(read(each), default=methodcaller("tolist"))},
        lambda _, original: copy.deepcopy(original),
        lambda each, text: write(each, json.loads(text)),
    )


# ---- numpy's arrays, and pygame's masks


def _array_bytes(values: Any) -> bytes:
    return b"" if values.dtype.hasobject else values.tobytes()


def _array_objects(values: Any) -> tuple[object, ...]:
    return tuple(values.flat) if values.dtype.hasobject else ()


def _refill_ndarray(target: Any, _: str, shape: Any, data: bytes, objects: Sequence[Any]) -> None:
    import numpy as np  # loaded already, as there is an array

    was_writeable = target.flags.writeable
    if not (was_writeable or target.flags.owndata):
        return  # It shows another array, which goes back if it is state.
    target.flags.writeable = True
    if target.shape != shape:
        target.resize(shape)
    for index, item in enumerate(objects):
        target.flat[index] = item
    if data:
        np.asarray(target)[...] = np.frombuffer(data, target.dtype).reshape(shape)
    target.flags.writeable = was_writeable


class _Bits(SetUp):
    """A copy of a mask. A checksum reads its pixels, as its own buffer differs by platform."""

    __slots__ = ("mask",)
    _counted = ("pixels",)

    def __init__(self, mask: Any) -> None:
        self.mask = mask.copy()

    @property
    def pixels(self) -> object:
        surface = self.mask.to_surface(setcolor=(255,) * 4, unsetcolor=(0,) * 4)
        return self.mask.get_size(), surface.get_buffer().raw


def _refill_mask(target: Any, bits: _Bits) -> None:
    target.clear()
    target.draw(bits.mask, (0, 0))


_BY_CLASS: dict[type, Contents] = {
    **{base: _scalar(base) for base in (int, float, str)},
    list: _sequence(list, list.extend),
    set: _sequence(set, set.update),
    deque: _sequence(deque, deque.extend, maxlen=attrgetter("maxlen"))._replace(blank=_empty_deque),
    dict: _mapping(dict),
    OrderedDict: _mapping(OrderedDict),
    tuple: _immutable(tuple),
    frozenset: _immutable(frozenset),
    MappingProxyType: Contents(  # a live view, and only the collector can tell of what
        {"mapping": lambda view: gc.get_referents(view)[0]},
        make=lambda _, __, mapping: MappingProxyType(mapping),
    ),
    bytearray: Contents({"bytes": bytes}, _empty, _refill_bytes),
    array: Contents(
        {"typecode": attrgetter("typecode"), "[]": tuple},
        lambda kind, original: array.__new__(kind, original.typecode),
        _refill_array,
    ),
    random.Random: Contents(
        {"words": _random_words, "position": _random_position}, _empty_random, _refill_random
    ),
    FunctionType: Contents(
        {
            "name": _function_name,
            "[closure]": lambda function: function.__closure__ or (),
            "[defaults]": lambda function: function.__defaults__ or (),
            "keywords": attrgetter("__kwdefaults__"),
            "attributes": vars,
        },
        refill=_refill_function,
        make=_function,
    ),
    CellType: Contents(
        {"[variable]": _variable},
        lambda *_: CellType(),
        _assign,
        lambda _, __, value: CellType(*value),
    ),
    MethodType: Contents(
        {"function": attrgetter("__func__"), "self": attrgetter("__self__")},
        make=lambda _, original, __, owner: MethodType(original.__func__, owner),
    ),
    BuiltinMethodType: Contents(
        {"name": attrgetter("__name__"), "self": attrgetter("__self__")},
        make=lambda _, __, name, owner: getattr(owner, name),
    ),
    partial: Contents(
        {
            "func": attrgetter("func"),
            "[args]": attrgetter("args"),
            "[keys]": lambda each: tuple(each.keywords),
            "[]": lambda each: _values(each.keywords),
        },
        refill=_refill_partial,
        make=_partial,
    ),
}
_frozendict: Any = getattr(builtins, "frozendict", None)  # from Python 3.15
if _frozendict:
    _BY_CLASS[_frozendict] = Contents(
        {"[keys]": tuple, "[]": _values},
        make=lambda kind, _, keys, values: _frozendict.__new__(kind, _pairs(keys, values)),
    )

# By name, so that neither package is imported.
_BY_NAME: dict[tuple[str, str], Contents] = {
    ("numpy", "ndarray"): Contents(
        {
            "dtype": lambda each: each.dtype.str,
            "shape": attrgetter("shape"),
            "bytes": _array_bytes,
            "[]": _array_objects,
        },
        lambda _, original: original.copy(),
        _refill_ndarray,
    ),
    ("numpy", "BitGenerator"): _numpy_generator(
        attrgetter("state"), lambda each, state: setattr(each, "state", state)
    ),
    ("numpy", "Generator"): _numpy_generator(
        attrgetter("bit_generator.state"),
        lambda each, state: setattr(each.bit_generator, "state", state),
    ),
    ("numpy", "RandomState"): _numpy_generator(
        methodcaller("get_state", legacy=False), lambda each, state: each.set_state(state)
    ),
    ("pygame", "Mask"): Contents({"bits": _Bits}, lambda _, mask: copy.copy(mask), _refill_mask),
}
