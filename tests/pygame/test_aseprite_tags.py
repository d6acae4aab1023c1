import json

import pygame
import pytest

from mini_ecs.data import FileError
from mini_ecs.pygame import Assets


def export(folder, names, tags, **meta):
    """Frames of 2x1. The red of each one's left pixel is its place in the sheet."""
    sheet = pygame.Surface((2 * len(names), 1), pygame.SRCALPHA)
    frames = []
    for place, name in enumerate(names):
        sheet.set_at((2 * place + ("(hat)" in name), 0), (place, 0, 0))
        area = {"x": 2 * place, "y": 0, "w": 2, "h": 1}
        frames.append({"filename": name, "frame": area, "duration": 100})
    pygame.image.save(sheet, folder / "cat.png")
    listed = [{"name": name, "from": first, "to": last} for name, (first, last) in tags.items()]
    meta |= {"image": "cat.png", "frameTags": listed}
    (folder / "cat.json").write_text(json.dumps({"frames": frames, "meta": meta}))
    return Assets(folder, ".")


def usual(title, numbers):
    return [f"{title} {number}.aseprite" for number in numbers]


THREE = {"nap": (0, 1), "run": (2, 3), "hop": (4, 5)}
SHEETS = {
    "an empty frame left out": (usual("cat", [0, 2, 3, 4, 5]), THREE, [[0], [1, 2], [3, 4]]),
    "the first left out": (usual("cat", range(1, 6)), THREE, [[0], [1, 2], [3, 4]]),
    "the last left out too": (usual("cat", [0, 2, 3, 4]), THREE, [[0], [1, 2], [3]]),
    "bare numbers": (["0", "2", "3", "4", "5"], THREE, [[0], [1, 2], [3, 4]]),
    "numbers from 1": ([f"cat{n:03}" for n in (1, 3, 4, 5, 6)], THREE, [[0], [1, 2], [3, 4]]),
    "no names": ([""] * 6, THREE, [[0, 1], [2, 3], [4, 5]]),
    "names with no pattern": (list("abcdef"), THREE, [[0, 1], [2, 3], [4, 5]]),
    "a title like a tag": (usual("run", range(6)), THREE, [[0, 1], [2, 3], [4, 5]]),
    "split tags, with frames between": (
        [*usual("cat #run", [0, 1]), "cat #hit2.aseprite", *usual("cat #run up", [0, 2])],
        {"run": (1, 2), "hit2": (4, 4), "run up": (6, 8)},
        [[0, 1], [2], [3, 4]],
    ),
    "one tag exported": (usual("cat #run", [0, 1]), {"run": (2, 3)}, [[0, 1]]),
    "named by tag": (
        ["nap_0", "run_0", "run_1", "hop_0", "hop_1"],
        THREE,
        [[0], [1, 2], [3, 4]],
    ),
    "named by the innermost tag": (
        ["jump_0", "peak_0", "peak_1", "jump_3"],
        {"jump": (0, 3), "peak": (1, 2)},
        [[0, 1, 2, 3], [1, 2]],
    ),
    "named by tag alone": (
        ["hit1", "hit1", "hit2", "hit2"],
        {"hit1": (0, 1), "hit2": (3, 4)},
        [[0, 1], [2, 3]],
    ),
    "an atlas named by tag": (
        ["cat-nap 0", "cat-nap-deep 1", "cat-nap-deep 2", "bee-fly 0", "bee-fly 1"],
        {"cat-nap": (0, 0), "cat-nap-deep": (1, 2), "bee-fly": (0, 1)},
        [[0], [1, 2], [3, 4]],
    ),
    "brackets in the titles": (
        usual("bat (1)", range(2)) + usual("bat (2)", range(2)),
        {"flap": (0, 1), "dive": (0, 1)},
        [[0, 1], [2, 3]],
    ),
    "two sprites": (
        usual("cat", range(2)) + usual("dog", range(4)),
        {"purr": (0, 1), "bark": (0, 1), "dig": (2, 3)},
        [[0, 1], [2, 3], [4, 5]],
    ),
    "sprites with no tags between": (
        [*usual("cat", range(2)), "rock2.aseprite", *usual("dog", range(3)), "bone.aseprite"],
        {"purr": (0, 1), "bark": (0, 2)},
        [[0, 1], [3, 4, 5]],
    ),
    "sprites joined by another tool": (
        usual("cat", range(2)) + usual("dog", range(2)),
        {"purr": (0, 1), "bark": (2, 3)},
        [[0, 1], [2, 3]],
    ),
}


def places(assets, tag, x=0):
    return [frame.get_at((x, 0)).r for frame in assets.clip("cat.json", tag).frames]


@pytest.mark.parametrize("sheet", SHEETS)
def test_a_tag_plays_the_frames_that_their_names_give_it(tmp_path, sheet):
    names, tags, expected = SHEETS[sheet]
    assets = export(tmp_path, names, tags)
    assert [places(assets, tag) for tag in tags] == expected


def test_tags_that_aseprite_has_renumbered_go_by_the_sheet(tmp_path):
    tags = {"nap": (0, 0), "run": (1, 2)}
    assets = export(tmp_path, usual("cat", [0, 2, 3]), tags, version="1.2.15")
    assert places(assets, "run") == [1, 2]


def test_split_layers_are_laid_over_each_other_again(tmp_path):
    names = usual("cat (body)", range(4)) + usual("cat (hat)", [1, 3])
    assets = export(tmp_path, names, {"nap": (0, 1), "run": (2, 3)})
    assert (places(assets, "run"), places(assets, "run", x=1)) == ([2, 3], [0, 5])
    assert places(assets, None) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("names", "meta", "message"),
    [
        (usual("cat", range(6)) + usual("dog", range(6)), {}, "which sprite has it"),
        (usual("cat #nap", range(2)) + usual("cat #hop", range(2)), {}, "only other tags' frames"),
        ([f"{a}_{b}_{n}" for b in THREE for a in "xy" for n in "01"], {}, "several sets of frames"),
        (usual("cat", [0, 1, 4, 5]), {}, "export every frame"),
        (
            usual("cat (body)", range(6)) + usual("cat (hat)", range(6)),
            {"layers": [{"name": "body"}, {"name": "hat", "blendMode": "multiply"}]},
            "has a blend mode",
        ),
    ],
)
def test_a_tag_whose_frames_are_in_doubt_is_refused(tmp_path, names, meta, message):
    with pytest.raises(FileError, match=message):
        export(tmp_path, names, THREE, **meta).clip("cat.json", "run")
