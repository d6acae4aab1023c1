import json
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from mini_ecs import World
from mini_ecs.data import FileError, SaveError, SaveFile, SaveFormat, set_aside
from tests.data.parts import Health, Mood

FIXTURE = Path(__file__).parent / "fixtures" / "value_v1.json"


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
