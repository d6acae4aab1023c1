import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from mini_ecs import World
from mini_ecs.data import FileError, SaveError, SaveFile, SaveFormat, recovering, set_aside
from tests.data.parts import Health, Mood

FIXTURE = Path(__file__).parents[1] / "fixtures" / "value_v1.json"


@dataclass
class Medal:
    level: int


@dataclass
class GoldMedal(Medal):
    pass


@dataclass
class Progress:
    best: dict[int, float] = field(default_factory=dict)
    keys: dict[Mood, list[str]] = field(default_factory=dict)
    medals: list[Medal] = field(default_factory=list)
    worn: Medal | None = None


def progress():
    gold = GoldMedal(2)
    return Progress({1: 12.5, 2: float("inf")}, {Mood.CALM: ["z"]}, [Medal(1), gold], gold)


@pytest.fixture
def file(tmp_path):
    return SaveFile(Progress, tmp_path / "new" / "progress.json")


def test_the_defaults_stand_in_until_the_first_save(file):
    assert (file.load(), file.path.exists()) == (Progress(), False)
    file.save(progress())
    assert file.load() == progress()


def test_a_version_1_file_opens_whole():
    loaded = SaveFile(Progress, FIXTURE).load()
    assert loaded == progress()
    assert loaded.worn is loaded.medals[1]


def test_a_class_without_defaults_needs_its_file(tmp_path):
    with pytest.raises(FileError, match="no such file"):
        SaveFile(Medal, tmp_path / "medal.json").load()


def test_migrations_edit_the_table_of_fields(tmp_path):
    SaveFile(Medal, tmp_path / "file").save(Medal(4))
    migrations = {1: lambda fields: fields.update(points=fields.pop("level"))}
    newer = SaveFile(Health, tmp_path / "file", version=2, migrations=migrations)
    assert newer.load() == Health(4)
    newer.save(Health())
    with pytest.raises(FileError, match=r"version 2 is newer than this game reads \(1\)"):
        SaveFile(Medal, tmp_path / "file").load()


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (Progress(best={1: "fast"}), "would not load .*best"),
        (Progress(medals=(Medal(1),)), r"Progress\.medals cannot be saved"),
        (Health(-1), "would not load .*points"),
    ],
)
def test_what_would_not_load_as_it_is_leaves_the_old_file(write, value, message):
    path = write("old")
    with pytest.raises(SaveError, match=message):
        SaveFile(type(value), path).save(value)
    assert path.read_text() == "old"


def test_a_damaged_file_is_refused_until_it_is_set_aside(file):
    file.save(Progress())
    file.path.write_text(json.dumps(json.loads(file.path.read_text()) | {"value": {"bets": {}}}))
    with pytest.raises(FileError, match="value: unknown key 'bets'; did you mean 'best'"):
        file.load()
    set_aside(file.path)
    assert file.load() == Progress()


def test_a_worlds_save_is_not_taken_for_one(file):
    SaveFormat({}).save(World(), file.path)
    with pytest.raises(FileError, match="found a save"):
        file.load()


def test_misuse_is_refused(file):
    with pytest.raises(TypeError, match="pass a dataclass and then a path"):
        SaveFile("settings.json", Progress)
    with pytest.raises(TypeError, match="pass a Progress"):
        file.save(Medal(1))


def test_recovering_passes_over_a_missing_file_and_sets_a_damaged_one_aside(tmp_path):
    path, told = tmp_path / "medal.json", []
    for text in (None, "{", "["):
        if text:
            path.write_text(text)
        with recovering(path, told.append):
            SaveFile(Medal, path).load()
    assert [line.split()[-1] for line in told] == ["medal.json.damaged-1.", "medal.json.damaged-2."]
    assert [each.read_text() for each in sorted(tmp_path.iterdir())] == ["{", "["]


def test_two_copies_of_a_game_keep_each_others_changes(file):
    file.save(Progress({1: 9.0, 5: 5.0}))
    other = SaveFile(Progress, file.path)
    ours, theirs = file.load(), other.load()
    theirs.best[2], theirs.worn = 20.0, Medal(7)
    theirs.medals.append(Medal(2))
    del theirs.best[5]
    other.save(theirs)
    ours.medals.append(Medal(1))
    for seconds in (8.0, 7.0):
        ours.best[1] = seconds
        file.save(ours)
    assert other.load() == Progress({1: 7.0, 2: 20.0}, {}, [Medal(1), Medal(2)], Medal(7))
    assert os.listdir(file.path.parent) == ["progress.json"]


def test_where_two_copies_clash_the_later_wins_and_the_other_file_is_kept(file):
    other = SaveFile(Progress, file.path)
    file.load(), other.load()
    other.save(Progress({1: 2.0, 2: 2.0}))
    file.save(Progress({1: 1.0}))
    assert file.load() == Progress({1: 1.0, 2: 2.0})
    assert SaveFile(Progress, f"{file.path}.other-1").load() == Progress({1: 2.0, 2: 2.0})


def test_a_file_that_a_newer_copy_has_written_since_is_kept(file):
    file.load()
    SaveFile(Progress, file.path, version=2).save(progress())
    file.save(Progress())
    assert SaveFile(Progress, f"{file.path}.other-1", version=2).load() == progress()


def test_copies_that_save_at_once_lose_nothing_even_after_one_was_killed(file):
    def play(first):
        own = SaveFile(Progress, file.path)
        value = own.load()
        for level in range(first, 30, 3):
            value.best[level] = 1.0
            own.save(value)

    (left := file.path.with_name(".progress.json.lock")).mkdir(parents=True)
    os.utime(left, (0, 0))
    file.save(Progress())
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(play, range(3)))
    assert sorted(file.load().best) == list(range(30))
