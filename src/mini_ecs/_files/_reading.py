"""Reading a file's text, within the size limit."""

import io
import json
import stat
from pathlib import Path

from mini_ecs._file_errors import FileError
from mini_ecs._paths import similar_file

# A 1000 x 1000 map with ten CSV layers is about half of this.
MAX_FILE_BYTES = 64 * 2**20


def _read_bytes(path: Path) -> bytes:
    """Return a file's content, refusing one over the size limit."""
    try:
        status = path.stat()
        # Opening a named pipe or a device could block for ever.
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a device or a pipe"
            raise FileError(path, "", f"this is {kind}; name a file")
        if status.st_size > MAX_FILE_BYTES:
            limit = MAX_FILE_BYTES // 2**20
            raise FileError(path, "", f"the file is over the limit of {limit} MiB; split it up")
        return path.read_bytes()
    except FileNotFoundError:
        fix = similar_file(path) or "check the path"
        raise FileError(path, "", f"no such file; {fix}") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise FileError(
            path, "", f"cannot be read ({reason}); check the path and its permissions"
        ) from None


def read_text(path: Path) -> str:
    """Return a file's text, or raise `FileError`."""
    return decode(_read_bytes(path), path)


def decode(data: bytes, path: Path) -> str:
    """Return the text, with no byte order mark, and with every line ending as a line feed."""
    try:
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"this is not {error.encoding.upper()} text; save the file as UTF-8"
        raise FileError(path, f"line {line}", problem) from None
