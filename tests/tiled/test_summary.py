import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mini_ecs.tiled import load_map

needs_tiled = pytest.mark.skipif(not shutil.which("tiled"), reason="Tiled is not installed")


def printed(path):
    return json.dumps(load_map(path).summary(), allow_nan=False)


def export(path, out):
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    command = ["tiled", "--export-map", "json", str(path), str(out)]
    subprocess.run(command, env=environment, check=True, capture_output=True, timeout=60)
    return out


@needs_tiled
def test_tmx_and_tileds_json_export_print_the_same(rich_map, tmp_path_factory):
    exported = printed(export(rich_map, tmp_path_factory.mktemp("out") / "a.tmj"))
    # Tiled 1.8 exports an unset colour as an empty string property.
    assert exported.replace('"unset": ""', '"unset": null') == printed(rich_map)


@needs_tiled
def test_an_infinite_map_prints_the_same_however_it_is_chunked(folder):
    chunk = '<chunk x="-1" y="-17" width="2" height="2">1,2,0,3</chunk>'
    layer = f'<layer width="2" height="2"><data encoding="csv">{chunk}</data></layer>'
    path = folder.tmx(layer, infinite=1, orientation="orthogonal")
    assert printed(export(path, folder.path / "map.tmj")) == printed(path)


def test_the_summary_names_no_folder_and_notices_one_flipped_tile(rich_map):
    before = printed(rich_map)
    assert rich_map.parent.name not in before
    assert "map.tmx" not in before
    rich_map.write_bytes(rich_map.read_bytes().replace(b"2147483930", b"282"))
    assert printed(rich_map) != before


def test_reading_a_map_needs_no_pygame(rich_map):
    code = "import sys, mini_ecs.tiled as t; t.load_map(sys.argv[1]); exit('pygame' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, rich_map], timeout=60).returncode == 0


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
    assert sum(layer.get("tiles", 0) for layer in level.summary()["layers"]) == tiles
    assert len(level.objects()) == objects
    if shutil.which("tiled"):
        assert printed(export(path, tmp_path / "map.tmj")) == printed(path)
