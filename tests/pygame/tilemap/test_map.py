"""The renderer's own promises. test_map_against_tiled.py compares it with Tiled, if installed."""

import pygame
import pytest

from mini_ecs.data import FileError
from mini_ecs.pygame import Camera, MapRenderer
from mini_ecs.tiled import load_map

RED, GREEN, BLUE, BLACK = map(pygame.Color, ("red", "green", "blue", "black"))
BLINK = '<frame tileid="1" duration="100"/><frame tileid="2" duration="100"/>'


@pytest.fixture
def renderer_of(tmp_path):
    """Tile 1 is red with a blue top left pixel, 2 is green, and 3 blinks from green to blue."""
    sheet = pygame.Surface((24, 8))
    for number, color in enumerate((RED, GREEN, BLUE)):
        sheet.fill(color, (8 * number, 0, 8, 8))
    sheet.set_at((0, 0), BLUE)
    pygame.image.save(sheet, tmp_path / "sheet.png")

    def renderer_of(*layers):
        body = "".join(
            f'<layer {more}><data encoding="csv">{",".join(map(str, cells * 40))}</data></layer>'
            for more, cells in layers
        )
        (tmp_path / "map.tmx").write_text(
            '<map width="80" height="1" tilewidth="8" tileheight="8">'
            '<tileset firstgid="1" tilewidth="8" tileheight="8"><image source="sheet.png"/>'
            f'<tile id="2"><animation>{BLINK}</animation></tile></tileset>{body}</map>'
        )
        return MapRenderer(load_map(tmp_path / "map.tmx"))

    return renderer_of


def view(renderer, x=0, **options):
    screen, camera = pygame.Surface((40, 8)), Camera((40, 8))
    camera.x = x
    renderer.draw(screen, camera, **options)
    return screen


@pytest.mark.parametrize("x", [-5, 0, 110, 125.7, 620])
def test_any_view_is_that_part_of_the_whole_map(renderer_of, x):
    renderer, expected = renderer_of(("", [1, 2])), pygame.Surface((40, 8))
    expected.blit(renderer.render(), (-(x // 1), 0))
    assert pygame.image.tobytes(view(renderer, x), "RGB") == pygame.image.tobytes(expected, "RGB")


@pytest.mark.parametrize(("flips", "corner"), [(0, (0, 0)), (2**31, (7, 0)), (2**30, (0, 7))])
def test_tiles_are_flipped(renderer_of, flips, corner):
    assert view(renderer_of(("", [1 + flips, 0]))).get_at(corner) == BLUE


def test_cached_blocks_still_animate(renderer_of):
    renderer = renderer_of(("", [3, 0]))
    seen = [view(renderer, time=time).get_at((1, 1)) for time in (0.05, 0.15, 0.25)]
    assert seen == [GREEN, BLUE, GREEN]


def test_a_distant_layer_moves_less_than_the_camera(renderer_of):
    renderer = renderer_of(('parallaxx="0.5"', [1, 0]))

    def corners(x):
        return [column for column in range(16) if view(renderer, x).get_at((column, 0)) == BLUE]

    assert (corners(100), corners(106)) == ([8], [5])


def test_hidden_layers_are_drawn_only_when_named(renderer_of):
    renderer = renderer_of(('name="back"', [1, 0]), ('name="secret" visible="0"', [0, 2]))
    usual, secret = view(renderer), view(renderer, layers=["secret"])
    assert [s.get_at((x, 1)) for s in (usual, secret) for x in (1, 9)] == [RED, BLACK, BLACK, GREEN]
    with pytest.raises(FileError, match="did you mean 'secret'"):
        view(renderer, layers=["secrte"])


def test_a_tiles_image_can_be_had_for_a_sprite(renderer_of, tmp_path):
    renderer = renderer_of(('name="ground"', [1 + 2**31, 0]))
    image = renderer.tile_image(load_map(tmp_path / "map.tmx").tile_layer("ground").get(0, 0))
    assert (image.get_size(), image.get_at((0, 0)), image.get_at((7, 0))) == ((8, 8), RED, BLUE)


@pytest.mark.parametrize("smooth", [True, False])
@pytest.mark.parametrize("side", [9000, 10**8])
@pytest.mark.parametrize("rotation", [0, 1e-7])
def test_a_vastly_stretched_object_is_drawn_in_little_memory(
    renderer_of, tmp_path, smooth, side, rotation
):
    (tmp_path / "vast.tmx").write_text(
        '<map width="1" height="1" tilewidth="8" tileheight="8"><tileset firstgid="1" '
        'tilewidth="8" tileheight="8"><image source="sheet.png"/></tileset><objectgroup>'
        f'<object gid="2" x="{-side // 2}" y="{side // 2}" width="{side}" height="{side}" '
        f'rotation="{rotation}"/></objectgroup></map>'
    )
    screen = view(MapRenderer(load_map(tmp_path / "vast.tmx"), smooth=smooth), -20)
    assert pygame.surfarray.array_green(screen).min() > 250


def zoomed(renderer, zoom, x, **options):
    screen, camera = pygame.Surface((300, 40)), Camera((300, 40), zoom=zoom)
    camera.x = x
    renderer.draw(screen, camera, **options)
    return screen, camera


@pytest.mark.parametrize("zoom", [2, 3, 7, 200, 10_000])
@pytest.mark.parametrize("x", [-3, 111.5, 127.99])
def test_a_whole_zoom_enlarges_each_pixel_exactly(renderer_of, zoom, x):
    renderer = renderer_of(("", [1, 2]))
    (screen, camera), whole = zoomed(renderer, zoom, x), renderer.render()
    for at in [(column, row) for column in range(300) for row in (0, 5, 15, 39)]:
        source = [int(each // 1) for each in camera.to_world(*at)]
        inside = whole.get_rect().collidepoint(source)
        assert screen.get_at(at) == (whole.get_at(source) if inside else BLACK)


def test_a_changing_zoom_leaves_no_seam_and_keeps_to_the_cameras_edges(renderer_of):
    renderer = renderer_of(('opacity="0.5"', [2, 2]))  # An overlap would show as a brighter line.
    green = view(renderer).get_at((0, 0))
    for step in range(90):
        screen, camera = zoomed(renderer, 0.2 * 1.037**step, 100.3)
        (left, _), (right, bottom) = camera.to_screen(0, 0), camera.to_screen(640, 8)
        expected = pygame.Surface((300, 40))
        expected.fill(green, expected.get_rect().clip(left, 0, right - left, bottom))
        assert pygame.image.tobytes(screen, "RGB") == pygame.image.tobytes(expected, "RGB")


def test_zoomed_tiles_animate(renderer_of):
    renderer = renderer_of(("", [3, 0]))
    seen = [zoomed(renderer, 2.5, 0, time=time)[0].get_at((1, 1)) for time in (0.05, 0.15, 0.25)]
    assert seen == [GREEN, BLUE, GREEN]


@pytest.mark.parametrize("zoom", [1, 2])
@pytest.mark.parametrize(
    ("version", "side"), [("", -1), ("1.10.2", -1), ("1.10.91", 1), ("1.11", 1)]
)
def test_the_parallax_origin_follows_the_editor_that_saved_the_map(
    renderer_of, tmp_path, zoom, version, side
):
    (tmp_path / "far.tmx").write_text(
        f'<map width="1" height="1" tilewidth="8" tileheight="8" tiledversion="{version}" '
        'parallaxoriginx="20"><imagelayer parallaxx="0"><image source="sheet.png"/></imagelayer>'
        "</map>"
    )
    screen, _ = zoomed(MapRenderer(load_map(tmp_path / "far.tmx")), zoom, 70)
    assert next(x for x in range(300) if screen.get_at((x, 0)) == BLUE) == 150 + side * 20 * zoom


@pytest.mark.parametrize("room", [0, 2**25])
def test_scaled_objects_are_drawn_alike_whether_prepared_or_not(
    renderer_of, tmp_path, monkeypatch, room
):
    monkeypatch.setattr("mini_ecs.pygame.tilemap._art._MOST_PREPARED", room)
    (tmp_path / "big.tmx").write_text(
        '<map width="50" height="50" tilewidth="8" tileheight="8"><tileset firstgid="1" '
        'tilewidth="24" tileheight="8"><image source="sheet.png"/></tileset><objectgroup>'
        '<object gid="1" x="3.5" y="300" width="333" height="290"/>'
        '<object gid="1" x="50" y="200" width="300" height="40" rotation="20"/></objectgroup></map>'
    )
    renderer = MapRenderer(load_map(tmp_path / "big.tmx"))
    screen, expected = pygame.Surface((400, 400)), pygame.Surface((400, 400))
    renderer.draw(screen)
    expected.blit(renderer.render())
    difference = pygame.surfarray.array3d(screen).astype(int) - pygame.surfarray.array3d(expected)
    assert screen.get_at((30, 280)) == RED
    assert abs(difference).max() <= 1
