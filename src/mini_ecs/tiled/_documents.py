"""Opening a Tiled file. XML is reshaped into the JSON form, so one reader serves both."""

from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from mini_ecs._files import MAX_NESTING, FileError, nearest, parse_json, read_text, show, too_deep
from mini_ecs.tiled._schema import MOST_SPELLING_CHECKS, Table

_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}
_TAGS = (
    *_LAYER_TYPES,
    *("map", "tileset", "template", "tile", "tileoffset", "image", "animation", "frame", "data"),
    *("chunk", "object", "ellipse", "capsule", "point", "polygon", "polyline", "text"),
    *("properties", "property", "item", "chunksize", "export", "grid"),
)


def read_document(path: Path, kind: str) -> Table:
    """Read a map, tileset or template. The content tells the format, whatever the suffix."""
    text = read_text(path)
    start = text.lstrip()[:1]
    if start == "<":
        root = _parse_xml(text, path)
        found, table = root.tag, _reshape(root, path)
    elif start in ("{", ""):
        table = parse_json(text, path)
        found = str(table.get("type", kind))
    else:
        raise FileError(path, "line 1", f"neither XML nor JSON; save the {kind} from Tiled")
    if found != kind:
        raise FileError(path, "", f"this holds a {show(found)}; name a Tiled {kind} instead")
    return table


def _parse_xml(text: str, path: Path) -> Element:
    # ElementTree's own parser has no hook for entities, depth or line numbers.
    builder, parser = TreeBuilder(), expat.ParserCreate("utf-8")
    stripped = text.lstrip()
    skipped = text.count("\n", 0, len(text) - len(stripped))
    seen = set(_TAGS)
    depth = 0

    def line() -> str:
        return f"line {parser.CurrentLineNumber + skipped}"

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_NESTING:
            raise too_deep(path, line())
        if tag not in seen and len(seen) < MOST_SPELLING_CHECKS:
            seen.add(tag)
            if meant := nearest(tag, _TAGS, cutoff=0.8):
                raise FileError(path, line(), f"unknown element <{tag}>; did you mean <{meant}>?")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def doctype(name: str, system: str | None, public: str | None, declares: bool) -> None:
        # Early Tiled wrote a plain DOCTYPE. One with declarations can expand without bound.
        if declares:
            raise FileError(path, line(), "XML entities are not read; remove the DOCTYPE")

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = doctype
    try:
        parser.Parse(stripped.encode(errors="replace"), True)
    except expat.ExpatError as error:
        place = f"line {error.lineno + skipped}, column {error.offset + 1}"
        reason = expat.ErrorString(error.code)
        cut_short = reason.startswith(("no element", "unclosed"))
        fix = "the file ends too soon, so restore it" if cut_short else "mend it there"
        raise FileError(path, place, f"not valid XML ({reason}); {fix}") from None
    return builder.close()


def _reshape(element: Element, path: Path) -> Table:
    table: Table = dict(element.attrib)
    lists: dict[str, list[Table]] = {"layers": []} if element.tag == "map" else {}
    if element.tag in _LAYER_TYPES:
        table["type"] = _LAYER_TYPES[element.tag]
    for child in element:
        match child.tag:
            case "tileset" | "object" if element.tag == "template":
                table[child.tag] = _reshape(child, path)
            case "objectgroup" if element.tag == "tile":
                table[child.tag] = _reshape(child, path)
            case "tileset" | "object" | "tile":
                lists.setdefault(f"{child.tag}s", []).append(_reshape(child, path))
            case tag if tag in _LAYER_TYPES:
                lists.setdefault("layers", []).append(_reshape(child, path))
            case "properties":
                lists.setdefault("properties", []).extend(map(_property, child))
            case "animation":
                table["animation"] = [frame.attrib for frame in child]
            case "tileoffset":
                table["tileoffset"] = child.attrib
            case "ellipse" | "capsule" | "point":
                table[child.tag] = True
            case "polygon" | "polyline":
                pairs = (pair.partition(",") for pair in child.get("points", "").split())
                table[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
            case "text":
                table["text"] = {**child.attrib, "text": child.text or ""}
            case "image":
                table |= _image(child, path)
            case "data":
                table |= _data(child)
    return table | lists


def _image(element: Element, path: Path) -> Table:
    if element.find("data") is not None:
        raise FileError(
            path, "<image>", "embedded images are not read; save it as a file, named in 'source'"
        )
    return {"image": element.get("source", ""), "transparentcolor": element.get("trans")}


def _data(element: Element) -> Table:
    def cells(holder: Element) -> object:
        if len(holder):
            return [tile.get("gid", "0") for tile in holder.findall("tile")]
        return holder.text or ""

    table: Table = dict(element.attrib)
    if chunks := element.findall("chunk"):
        return table | {"chunks": [{**chunk.attrib, "data": cells(chunk)} for chunk in chunks]}
    return table | {"data": cells(element)}


def _property(element: Element) -> Table:
    table: Table = dict(element.attrib)
    if element.get("type") == "class":
        # JSON keeps members as a table of bare values; a list keeps their types for the reader.
        table["value"] = [_property(member) for member in element.findall("properties/property")]
    elif element.get("type") == "list":
        table["value"] = [_property(item) for item in element.findall("item")]
    elif "value" not in table:
        table["value"] = element.text
    return table
