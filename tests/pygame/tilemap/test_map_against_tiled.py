"""The renderer beside Tiled's own `tmxrasterizer`, on a generated map for each feature."""

import os
import random
import shutil
import subprocess
from functools import reduce
from pathlib import Path

import numpy as np
import pygame
import pytest

from mini_ecs.pygame import Camera, MapRenderer
from mini_ecs.tiled import load_map

pytestmark = pytest.mark.skipif(not shutil.which("tmxrasterizer"), reason="Tiled is not installed")

FLIPS = [flags << 29 for flags in range(8)]


def run(*command):
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run(command, env=environment, check=True, capture_output=True, timeout=60)


def pixels(surface):
    data = np.frombuffer(pygame.image.tobytes(surface, "RGBA"), np.uint8)
    data = data.reshape(surface.height, surface.width, 4).astype(int)
    return data * (data[..., 3:] > 0)  # The colour of a transparent pixel means nothing.


def rasterize(path, out, *options):
    run("tmxrasterizer", *options, str(path), str(out))
    return pygame.image.load(out)


def difference(ours, theirs):
    assert ours.get_size() == theirs.get_size()
    return abs(pixels(ours) - pixels(theirs)).max(axis=2)


def on_blue(surface):
    screen = pygame.Surface(surface.size)
    screen.fill("steelblue")
    screen.blit(surface, (0, 0))
    return screen


def astray(ours, *theirs):
    """How far each pixel is outside the range of Tiled's pixels at and around its place."""
    ours, *theirs = (pygame.surfarray.array3d(on_blue(each)) for each in (ours, *theirs))
    around = [
        np.roll(each, (x, y), (0, 1)) for each in theirs for x in (-1, 0, 1) for y in (-1, 0, 1)
    ]
    nearest = ours.clip(reduce(np.minimum, around), reduce(np.maximum, around))
    return abs(nearest.astype(np.int16) - ours).max(axis=2)


def noise(path, size, alphas):
    """An image in which every pixel differs from its neighbours, so that any slip shows."""
    rng = np.random.default_rng(size)
    data = rng.integers(0, 256, (size[1], size[0], 4), np.uint8)
    data[..., 3] = rng.choice(alphas, (size[1], size[0]))
    data[::3, ::4] = (255, 0, 255, 255)
    pygame.image.save(pygame.image.frombytes(data.tobytes(), size, "RGBA"), path)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("art")
    noise(folder / "sheet.png", (64, 48), [0, 255, 255, 255])
    noise(folder / "glass.png", (64, 48), [0, 60, 128, 200, 255])
    noise(folder / "tall.png", (11, 27), [0, 255, 255, 255])
    noise(folder / "wide.png", (40, 14), [0, 255, 255, 255])
    return folder


def sheet(inside="", size=(16, 16), more="", image='source="sheet.png"'):
    return (
        f'<tileset firstgid="1" name="sheet" tilewidth="{size[0]}" tileheight="{size[1]}" {more}>'
        f"<image {image}/>{inside}</tileset>"
    )


def cells(count, tiles, flips=(0,), seed=0):
    rng = random.Random(seed)
    numbers = (rng.randint(1, tiles) | rng.choice(flips) for _ in range(count))
    return ",".join(str(number if rng.random() < 0.8 else 0) for number in numbers)


def layer(more="", tiles=4, flips=(0,), seed=0):
    data = cells(110, tiles, flips, seed)
    return f'<layer width="11" height="10" {more}><data encoding="csv">{data}</data></layer>'


def objects(*attributes, more=""):
    inside = "".join(f"<object {each}/>" for each in attributes)
    return f"<objectgroup {more}>{inside}</objectgroup>"


def picture(more="", source='source="wide.png"'):
    return f"<imagelayer {more}><image {source}/></imagelayer>"


def chunk(x, y):
    return f'<chunk x="{x}" y="{y}" width="16" height="16">{cells(256, 12, FLIPS, x)}</chunk>'


def write(folder, body, more=""):
    path = folder / "map.tmx"
    path.write_text(
        f'<map orientation="orthogonal" width="11" height="10" tilewidth="16" tileheight="16" '
        f"{more}>{body}</map>"
    )
    return path


GLASS = sheet(image='source="glass.png"')
COLLECTION = (
    '<tileset firstgid="1" name="things" tilewidth="40" tileheight="27">'
    '<tile id="0"><image source="tall.png"/></tile><tile id="1"><image source="wide.png"/></tile>'
    "</tileset>"
)
OVERLAPPING = ('gid="1" x="20" y="60"', 'gid="2" x="10" y="50"', 'gid="2" x="15" y="55"')

EXACT = {
    "plain": (sheet() + layer(tiles=12), ""),
    "flips": (sheet() + layer(flips=FLIPS), ""),
    "margin and spacing": (sheet(more='margin="3" spacing="2"') + layer(tiles=6), ""),
    "colour key": (sheet(image='source="sheet.png" trans="ff00ff"') + layer(), ""),
    "tile offset": (sheet('<tileoffset x="5" y="-3"/>') + layer(flips=FLIPS), ""),
    "small tiles": (sheet(size=(8, 10)) + layer(flips=FLIPS), ""),
    **{
        f"oversize tiles, {order}": (
            sheet(size=(32, 24)) + layer(flips=FLIPS),
            f'renderorder="{order}"',
        )
        for order in ("right-down", "right-up", "left-down", "left-up")
    },
    "image collection": (COLLECTION + layer(tiles=2, flips=FLIPS), ""),
    "infinite": (
        sheet() + f'<layer><data encoding="csv">{chunk(-16, -16)}{chunk(16, 0)}</data></layer>',
        'infinite="1"',
    ),
    "offsets": (
        sheet()
        + layer('offsetx="-7" offsety="3"')
        + f'<group offsetx="9">{layer("""offsety="-4" """, seed=1)}</group>',
        "",
    ),
    "fractional offsets": (sheet() + layer('offsetx="2.5" offsety="-3.3"'), ""),
    "hidden": (
        sheet()
        + layer()
        + layer('visible="0"', seed=1)
        + f'<group visible="0">{layer(seed=2)}</group>',
        "",
    ),
    "tint": (sheet() + layer('tintcolor="#80c0ff"'), ""),
    "image layers": (
        picture('offsetx="30" offsety="20"')
        + picture('offsetx="150" offsety="-5"', 'source="tall.png" trans="ff00ff"'),
        "",
    ),
    "repeated images": (
        picture('repeatx="1" repeaty="1" offsetx="7" offsety="3"')
        + picture('repeatx="1" offsetx="0" offsety="40"', 'source="tall.png"')
        + picture('repeaty="1" offsetx="40"', 'source="tall.png"'),
        "",
    ),
    "objects, top down": (COLLECTION + objects(*OVERLAPPING, 'gid="1" y="40" visible="0"'), ""),
    "objects, by index": (COLLECTION + objects(*OVERLAPPING, more='draworder="index"'), ""),
    "objects, shifted": (
        COLLECTION + objects('gid="1" x="20.5" y="60.4"', more='offsetx="6" offsety="-9"'),
        "",
    ),
    "objects, flipped and turned": (
        COLLECTION
        + objects(
            *(
                f'gid="{2 | flip}" x="{30 + 38 * i}" y="{25 + 36 * j}" rotation="{90 * i}"'
                for i in range(4)
                for j, flip in enumerate(FLIPS[::2])
            )
        ),
        "",
    ),
    **{
        f"objects, aligned {side}": (
            sheet('<tileoffset x="2" y="1"/>', more=f'objectalignment="{side}"')
            + objects('gid="2" x="40" y="40"', 'gid="3" x="90" y="90" rotation="90"'),
            "",
        )
        for side in ("topleft", "center", "right", "bottom")
    },
}
TRANSLUCENT = {
    "translucent art": (GLASS + layer() + layer(seed=1), ""),
    "opacity": (sheet() + layer() + layer('opacity="0.37"', seed=1), ""),
    "opacity of overlapping tiles": (sheet(size=(32, 24)) + layer('opacity="0.5"'), ""),
    "translucent tint": (GLASS + layer('tintcolor="#a0ff8040"'), ""),
    "groups": (
        sheet()
        + '<group opacity="0.8" tintcolor="#ffc080">'
        + layer('opacity="0.6" tintcolor="#80ffff"')
        + picture('opacity="0.5"')
        + objects('gid="1" x="50" y="50"')
        + "</group>",
        "",
    ),
}
RESAMPLED = {
    "scaled": (
        'gid="1" x="10" y="120" width="33" height="81"',
        'gid="2" x="60.3" y="70.6" width="97.5" height="50.2"',
        f'gid="{2 | FLIPS[4]}" x="60" y="140" width="25" height="9"',
        'gid="2" x="-30" y="30" width="90" height="20"',
    ),
    "flipped between pixels": (f'gid="{2 | FLIPS[4]}" x="20.3" y="40.7"',),
    "rotated": (
        'gid="1" x="30" y="100" rotation="30"',
        'gid="2" x="70" y="90" width="80" height="28" rotation="-17.5"',
        f'gid="{2 | FLIPS[4]}" x="150" y="110" rotation="160"',
    ),
}


@pytest.mark.parametrize("feature", [*EXACT, *TRANSLUCENT])
def test_a_feature_is_drawn_as_tiled_draws_it(folder, feature):
    path = write(folder, *(EXACT | TRANSLUCENT)[feature])
    theirs = rasterize(path, folder / "out.png")
    assert pixels(theirs).any()
    level = load_map(path)
    renderer = MapRenderer(level)
    if feature in EXACT:
        assert not difference(renderer.render(), theirs).any()
    assert difference(on_blue(renderer.render()), on_blue(theirs)).max() <= 3

    # What a game draws from blocks is the same picture, over its own background.
    screen, expected = pygame.Surface(theirs.size), on_blue(theirs)
    screen.fill("steelblue")
    camera = Camera(theirs.size)
    camera.x = level.box[0] + min(0, *(each.offset[0] for each in level.layers))
    camera.y = level.box[1] + min(0, *(each.offset[1] for each in level.layers))
    renderer.draw(screen, camera)
    assert difference(screen, expected).max() <= (0 if feature in EXACT else 3)


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("feature", RESAMPLED)
def test_resampled_objects_are_within_a_pixel(folder, feature, smooth):
    path = write(folder, COLLECTION + objects(*RESAMPLED[feature]))
    theirs = [rasterize(path, folder / "out.png", *more) for more in ([], ["--no-smoothing"])]
    wrong = astray(MapRenderer(load_map(path), smooth=smooth).render(), *theirs)
    # A slanted edge may take in or leave out pixels.
    assert (wrong > 8).sum() <= (0.02 if feature == "rotated" else 0.01) * pixels(theirs[0])[
        ..., 3
    ].astype(bool).sum()


@pytest.mark.parametrize("milliseconds", [0, 100, 101, 351, 1000])
def test_animations_show_the_same_frame(folder, milliseconds):
    frames = '<frame tileid="4" duration="100"/><frame tileid="5" duration="250"/>'
    stopping = '<frame tileid="6" duration="50"/><frame tileid="7" duration="0"/>'
    tiles = (
        f'<tile id="0"><animation>{frames}</animation></tile>'
        f'<tile id="1"><animation>{stopping}</animation></tile>'
    )
    path = write(folder, sheet(tiles) + layer(flips=FLIPS) + objects('gid="1" x="9" y="29"'))
    theirs = rasterize(path, folder / "out.png", "--advance-animations", str(milliseconds))
    ours = MapRenderer(load_map(path)).render(time=milliseconds / 1000)
    assert not difference(ours, theirs).any()


@pytest.mark.skipif("MINI_ECS_TILED_EXAMPLES" not in os.environ, reason="no example maps")
@pytest.mark.parametrize("name", ["map/sandbox.tmx", "map/sandbox2.tmx", "ui/title.json"])
def test_tileds_own_examples_match(tmp_path, name):
    path = Path(os.environ["MINI_ECS_TILED_EXAMPLES"], "sticker-knight", name)
    # tmxrasterizer 1.8 does not load templates.
    run("tiled", "--export-map", "tmx", "--detach-templates", str(path), str(tmp_path / "map.tmx"))
    theirs = rasterize(tmp_path / "map.tmx", tmp_path / "out.png")
    assert (astray(MapRenderer(load_map(path)).render(), theirs) > 8).mean() < 0.0002
