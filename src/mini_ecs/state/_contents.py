"""What the built-in types, numpy's and pygame's hold that is not in an attribute."""

import builtins
import copy
import dis
import gc
import json
import random
from array import array
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from operator import attrgetter
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MappingProxyType, MethodType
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


def _empty_error(kind: Any, original: BaseException) -> Any:
    """Go by the built-in class, which keeps more than `args`, such as a file's name."""
    base: Any = next(each for each in kind.__mro__ if each.__module__ == "builtins")
    arguments = base.__reduce__(original)[1]
    error = base.__new__(kind, *arguments)
    base.__init__(error, *arguments)
    return error


# ---- code


def _function_name(function: FunctionType) -> str:
    name = function.__qualname__
    return _local_name(name, function.__code__) if "<" in name else name


@lru_cache(4096)
def _local_name(qualified: str, code: CodeType) -> str:
    """Two factories may each call theirs `apply`, so the name of its maker is a part of it."""
    name = ".".join(qualified.split(".<locals>.")[-2:])
    return " ".join([name, *sorted(set(_words(code)))]) if name.endswith("<lambda>") else name


def _words(part: object) -> Iterator[str]:
    """Yield the names, constants and operators in some code. Its bytes differ between Pythons."""
    if isinstance(part, CodeType):
        yield from (*part.co_names, *part.co_freevars)
        for each in dis.get_instructions(part):
            if each.opcode in dis.hasconst or each.opname == "LOAD_SMALL_INT":
                yield from _words(each.argval)
            elif each.opname == "COMPARE_OP":
                yield each.argval
            elif each.opname == "BINARY_OP" and each.argrepr != "[]":
                yield each.argrepr
    elif isinstance(part, slice):
        yield from _words((part.start, part.stop, part.step))
    elif isinstance(part, tuple | frozenset):
        yield from (word for item in part for word in _words(item))
    elif part is not None:
        yield ascii(part)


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


def variable(cell: CellType) -> tuple[object, ...]:
    """Return the value of a closure's variable, if it has one."""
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


def numpy_json(state: object) -> str:
    """Return the state or the seeds of a numpy generator as JSON."""
    return json.dumps(state, default=lambda x: list(x) if type(x) is range else x.tolist())


def _twin(_: type, original: object) -> object:
    return copy.deepcopy(original)


def _reseed(seeds: Any, text: str) -> None:
    seeds.__init__(**json.loads(text))  # Its attributes are read-only.


def _numpy_generator(bits_of: Callable[[Any], Any]) -> Contents:
    """Return the contents of a bit generator, or of what has one. `spawn` uses its seeds."""

    def seeds_of(generator: object) -> Any:
        return getattr(bits_of(generator).seed_seq, "state", {})

    def refill(generator: object, state: str, _: int, seeds: str) -> None:
        bits_of(generator).state = json.loads(state)
        is_known = seeds_of(generator) and json.loads(seeds).get("entropy", []) != []
        if is_known and seeds != numpy_json(seeds_of(generator)):
            _reseed(bits_of(generator).seed_seq, seeds)

    readers = {
        "state": lambda each: numpy_json(bits_of(each).state),
        "spawned": lambda each: seeds_of(each).get("n_children_spawned", 0),
        "__seeds__": lambda each: numpy_json(seeds_of(each)),
    }
    return Contents(readers, _twin, refill)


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
    BaseException: Contents(
        {"[args]": attrgetter("args")},
        _empty_error,
        lambda error, arguments: object.__setattr__(error, "args", arguments),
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
        {"[variable]": variable},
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
    ("numpy", "BitGenerator"): _numpy_generator(lambda each: each),
    ("numpy", "Generator"): _numpy_generator(attrgetter("bit_generator")),
    ("numpy", "SeedSequence"): Contents(
        {"state": lambda each: numpy_json(each.state)}, _twin, _reseed
    ),
    ("numpy", "RandomState"): Contents(
        {"state": lambda each: numpy_json(each.get_state(legacy=False))},
        _twin,
        lambda each, text: each.set_state(json.loads(text)),
    ),
    ("pygame", "Mask"): Contents({"bits": _Bits}, lambda _, mask: copy.copy(mask), _refill_mask),
}
