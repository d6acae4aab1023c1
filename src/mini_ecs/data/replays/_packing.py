"""Compressed text, for the long parts of a replay."""

import base64
import zlib

from mini_ecs._files import MAX_FILE_BYTES, Place

# No text grows more than this as it is unpacked, so a small file cannot take long to read.
_MAX_RATIO = 100


def pack(text: str) -> str:
    """Return the text as zlib data in Base64."""
    plain = text.encode()
    data = zlib.compress(plain)
    if len(plain) > _MAX_RATIO * len(data):
        weaker = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
        data = weaker.compress(plain) + weaker.flush()
    return base64.b64encode(data).decode()


def unpack(packed: str, place: Place) -> str:
    """Return the text that was packed, or raise `FileError`."""
    try:
        data, stream = base64.b64decode(packed, validate=True), zlib.decompressobj()
        plain = stream.decompress(data, min(_MAX_RATIO * len(data), MAX_FILE_BYTES) + 1)
        if stream.eof:
            return plain.decode()
    except (ValueError, zlib.error):
        pass
    raise place.error("its compressed text is damaged, or too long; record it again")
