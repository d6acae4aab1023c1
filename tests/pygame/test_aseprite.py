import json

import pygame
import pytest

from mini_ecs import World
from mini_ecs.data import FileError, SaveFormat
from mini_ecs.pygame import Animation, Assets


def export():
    """Four frames of 6x6, trimmed to 2x3. Each frame's red is its number."""
    frames = [
        {
            "filename": f"hero {8 + number}.aseprite",
            "frame": {"x": 2 * number, "y": 0, "w": 2, "h": 3},
            "rotated": False,
            "trimmed": True,
            "spriteSourceSize": {"x": number, "y": 1, "w": 2, "h": 3},
            "sourceSize": {"w": 6, "h": 6},
            "duration": 100 * (number + 1),
        }
        for number in range(4)
    ]
    tags = [{"name": "run", "from": 1, "to": 3, "direction": "forward", "color": "#000000ff"}]
    return {"frames": frames, "meta": {"image": "sheet.png", "scale": "1", "frameTags": tags}}


@pytest.fixture
def written(tmp_path):
    sheet = pygame.Surface((8, 3), pygame.SRCALPHA)
    for number in range(4):
        sheet.fill((number, 9, 9, 200), (2 * number, 0, 2, 3))
    pygame.image.save(sheet, tmp_path / "sheet.png")

    def write(data):
        (tmp_path / "hero.json").write_text(json.dumps(data))
        return Assets(tmp_path, ".")

    return write


def numbers(clip):
    return [frame.get_at(frame.get_bounding_rect().topleft).r for frame in clip.frames]


@pytest.mark.parametrize("form", ["array", "hash", "hash with sorted keys", "hash named by tags"])
def test_frames_keep_their_order_durations_and_untrimmed_place(written, form):
    data = export()
    named = [(frame["filename"], frame) for frame in data["frames"]]
    if form == "hash named by tags":
        data["frames"] = dict(
            zip(["walk 0", "walk 1", "idle 0", "idle 1"], data["frames"], strict=True)
        )
    elif form != "array":
        data["frames"] = dict(sorted(named) if "sorted" in form else named)
    assets = written(data)
    clip = assets.clip("hero.json")
    assert (numbers(clip), clip.durations) == ([0, 1, 2, 3], (0.1, 0.2, 0.3, 0.4))
    assert (clip.frames[2].get_size(), clip.frames[2].get_bounding_rect()) == ((6, 6), (2, 1, 2, 3))
    assert clip.frames[2].get_at((2, 1)) == (2, 9, 9, 200)
    shown = [Animation(clip, time=time).image for time in (0.09, 0.1, 0.59, 0.6, 1.0)]
    assert [clip.frames.index(image) for image in shown] == [0, 1, 2, 3, 0]
    assert assets.clip("hero.json") is clip
    assert not assets.clip("hero.json", "run", loop=False).loop


@pytest.mark.parametrize(
    ("tag", "order", "loops"),
    [
        ({}, [1, 2, 3], True),
        ({"direction": "reverse"}, [3, 2, 1], True),
        ({"direction": "pingpong"}, [1, 2, 3, 2], True),
        ({"direction": "pingpong_reverse"}, [3, 2, 1, 2], True),
        ({"direction": "pingpong", "to": 1}, [1], True),
        ({"repeat": "2"}, [1, 2, 3, 1, 2, 3], False),
        ({"direction": "pingpong", "repeat": "3"}, [1, 2, 3, 2, 1, 2, 3], False),
    ],
)
def test_a_tag_plays_in_its_direction(written, tag, order, loops):
    data = export()
    data["meta"]["frameTags"][0] |= tag
    clip = written(data).clip("hero.json", "run")
    assert (numbers(clip), clip.loop) == (order, loops)


@pytest.mark.parametrize("folder", ["C:\\Users\\artist\\", "/home/artist/"])
def test_an_image_path_from_the_artist_s_computer_is_found_beside_the_file(written, folder):
    data = export()
    data["meta"]["image"] = folder + "sheet.png"
    assert numbers(written(data).clip("hero.json", "run")) == [1, 2, 3]


@pytest.mark.parametrize("name", ["hero.png", "hero-Sheet.png", "Hero-sheet.PNG", "Sheet.png"])
def test_an_image_that_was_renamed_is_found_by_its_usual_names_and_size(written, tmp_path, name):
    data = export()
    data["meta"]["size"] = {"w": 8, "h": 3}
    pygame.image.save(pygame.Surface((16, 16)), tmp_path / "hero.png")  # a portrait
    (tmp_path / "sheet.png").replace(tmp_path / name)
    assert numbers(written(data).clip("hero.json", "run")) == [1, 2, 3]


def test_its_clips_are_saved_by_name(written, tmp_path):
    world, saves = World(), SaveFormat({})
    world.spawn(Animation(written(export()).clip("hero.json", "run")))
    saves.save(world, tmp_path / "save.json")
    fresh = Assets(tmp_path, ".")
    saves.load(world, tmp_path / "save.json")
    assert world.query(Animation).single().clip == fresh.clip("hero.json", "run")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d["meta"]["frameTags"][0].update(name="rnu"), "no tag 'run'; did you mean"),
        (lambda d: d["meta"].pop("frameTags"), "export it with Tags ticked"),
        (lambda d: d["meta"]["frameTags"].extend(d["meta"]["frameTags"]), "2 tags have this"),
        (lambda d: d["meta"]["frameTags"][0].update(to=4), "the frames are 0 to 3"),
        (lambda d: d["meta"]["frameTags"][0].update(direction="up"), "'up' is not allowed"),
        (lambda d: d["meta"]["frameTags"][0].update(repeat=60000), "repeat it fewer times"),
        (lambda d: d["meta"].update(image="gone.png"), "the image 'gone.png' is not at"),
        (lambda d: d["frames"][1]["frame"].update(x=7), "frame 1: it lies outside sheet.png"),
        (lambda d: d["frames"][1].update(rotated=True), "frame 1: it is rotated"),
        (lambda d: d["frames"][1].update(duration=0), r"frames\[1\].duration"),
        (lambda d: d["frames"][1].update(sourceSize={"w": 60000, "h": 60000}), "split the sprite"),
        (lambda d: d["frames"][3].update(sourceSize={"w": 4, "h": 6}), "outside sourceSize"),
        (lambda d: d["frames"].clear(), "it has no frames"),
        (lambda d: d.pop("frames"), "'frames' is missing"),
    ],
)
def test_a_fault_is_named(written, change, message):
    data = export()
    change(data)
    with pytest.raises(FileError, match=message):
        written(data).clip("hero.json", "run")
