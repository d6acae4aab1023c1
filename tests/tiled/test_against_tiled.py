"""The reader beside Tiled's own conversion from TMX to JSON."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from mini_ecs.tiled import TileLayer, load_map
from tests.tiled.contents import contents

needs_tiled = pytest.mark.skipif(not shutil.which("tiled"), reason="Tiled is not installed")


def export(path, out):
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    command = ["tiled", "--export-map", "json", str(path), str(out)]
    subprocess.run(command, env=environment, check=True, capture_output=True, timeout=60)
    return out


@needs_tiled
def test_tmx_and_tileds_json_export_read_the_same(rich_map, tmp_path_factory):
    exported = contents(export(rich_map, tmp_path_factory.mktemp("out") / "a.tmj"))
    # Tiled 1.8 exports an unset colour as an empty string property.
    exported["properties"]["unset"] = exported["properties"]["unset"] or None
    assert exported == contents(rich_map)


@needs_tiled
def test_an_infinite_map_reads_the_same_however_it_is_chunked(folder):
    chunk = '<chunk x="-1" y="-17" width="2" height="2">1,2,0,3</chunk>'
    layer = f'<layer width="2" height="2"><data encoding="csv">{chunk}</data></layer>'
    path = folder.tmx(layer, infinite=1, orientation="orthogonal")
    assert contents(export(path, folder.path / "map.tmj")) == contents(path)


@pytest.mark.skipif("MINI_ECS_TILED_EXAMPLES" not in os.environ, reason="no example maps")
@pytest.mark.parametrize(
    ("name", "tiles", "objects"),
    [
        ("forest/forest.tmx", 22, 13),
        ("sticker-knight/map/sandbox.tmx", 0, 114),
        ("sticker-knight/map/sandbox2.tmx", 0, 103),
        ("sticker-knight/ui/title.json", 0, 14),
    ],
)
def test_tileds_own_examples_load(tmp_path, name, tiles, objects):
    path = Path(os.environ["MINI_ECS_TILED_EXAMPLES"], name)
    level = load_map(path)
    layers = [layer for layer in level.layers if isinstance(layer, TileLayer)]
    assert sum(1 for layer in layers for _ in layer.cells()) == tiles
    assert len(level.objects()) == objects
    if shutil.which("tiled"):
        assert contents(export(path, tmp_path / "map.tmj")) == contents(path)
