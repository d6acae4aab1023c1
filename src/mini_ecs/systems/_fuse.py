"""Fusing a batch into straight-line calls: the only generated code in this layer.

A `for` loop over systems has one call site, which CPython cannot specialise, because it calls
something different each time round. A line for each system gives each a call site of its own:

    def run_batch(ctx):
        Gravity_0(ctx)
        Move_1(ctx)
"""

import linecache
import re
import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

Call: TypeAlias = Callable[[Any], object]  # takes the context

_FIRST_CALL_LINE = 2
_compile = lru_cache(maxsize=256)(compile)  # A batch is fused again whenever its probes change.


def fuse(title: str, names: Sequence[str], calls: Sequence[Call]) -> Call:
    """Return one function that makes `calls` in order."""
    identifiers = [f"{_identifier(name)}_{index}" for index, name in enumerate(names)]
    lines = ["def run_batch(ctx):\n", *(f"    {name}(ctx)\n" for name in identifiers)]
    source = "".join(lines)
    # With its source in linecache, a traceback shows the line. The name comes from the source so
    # that restarting a level reuses the entry.
    filename = f"<{title} batch {zlib.crc32(source.encode()):08x}>"
    linecache.cache[filename] = (len(source), None, lines, filename)
    namespace = dict(zip(identifiers, calls, strict=True))
    exec(_compile(source, filename, "exec"), namespace)
    return namespace["run_batch"]


def failed_call(error: BaseException) -> int | None:
    """Return which call of a fused function raised `error`, for the frame that called it.

    Reading this off the traceback spares the fused code any bookkeeping.
    """
    entry = error.__traceback__
    while entry is not None:
        code = entry.tb_frame.f_code
        if code.co_name == "run_batch" and code.co_filename.startswith("<"):
            index = entry.tb_lineno - _FIRST_CALL_LINE
            return index if index >= 0 else None
        entry = entry.tb_next
    return None


def _identifier(name: str) -> str:
    return re.sub(r"\W+", "_", name, flags=re.ASCII).lstrip("_0123456789").rstrip("_")
