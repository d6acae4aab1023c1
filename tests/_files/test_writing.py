import contextlib
import os
import subprocess
import sys
import time
import unicodedata
from pathlib import Path

import pytest

from mini_ecs._files._writing import write_atomically
from mini_ecs.data import FileError, set_aside, user_data_folder

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and resource limits")

SAVE = """
import os, sys
from mini_ecs import World
from mini_ecs.data import SaveFormat
world = World()
for number in range(500):
    world.spawn(number)
{trouble}
SaveFormat({{"number": int}}).save(world, sys.argv[1])
"""
KILLED = "os.fsync = lambda file: os._exit(9)"
DISK_FULL = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"


def save(path, trouble):
    command = [sys.executable, "-B", "-c", SAVE.format(trouble=trouble), path]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_a_process_killed_mid_write_leaves_the_old_file_whole(write):
    path = write("old")
    assert save(path, KILLED).returncode == 9
    assert path.read_text() == "old"
    assert save(path, "").returncode == 0
    assert '"number":499' in path.read_text()


@posix
def test_a_full_disk_leaves_the_old_file_whole_and_nothing_else(write):
    path = write("old")
    assert "file.toml: cannot be written (File too large)" in save(path, DISK_FULL).stderr
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


@posix
def test_a_link_and_the_permissions_are_kept(write, tmp_path):
    real, link = write("old"), tmp_path / "link"
    real.chmod(0o600)
    link.symlink_to(real)
    write_atomically(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_a_read_only_file_is_not_overwritten(write):
    path = write("old")
    path.chmod(0o444)
    with pytest.raises(FileError, match="it is read-only"):
        write_atomically(path, "new")
    assert (path.read_text(), list(path.parent.iterdir())) == ("old", [path])


@pytest.mark.parametrize(
    ("platform", "refusals", "content"),
    [("win32", 3, "new"), ("win32", 99, "old"), ("linux", 1, "old")],
)
def test_windows_rename_is_retried_briefly(write, monkeypatch, platform, refusals, content):
    path, waits, replace = write("old"), [], os.replace

    def held_by_a_scanner(source, target):
        if len(waits) < refusals:
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    with monkeypatch.context() as patch, contextlib.suppress(FileError):
        patch.setattr(sys, "platform", platform)
        patch.setattr(os, "replace", held_by_a_scanner)
        patch.setattr(time, "sleep", waits.append)
        write_atomically(path, "new")
    assert (path.read_text(), list(path.parent.iterdir())) == (content, [path])
    assert sum(waits) < 1


def test_setting_aside_finds_the_file_that_a_load_finds(write):
    path = write("old", "caf\u00e9.json")
    assert set_aside(unicodedata.normalize("NFD", str(path))).read_text() == "old"


def test_folders_are_made_but_never_replaced(tmp_path):
    write_atomically(tmp_path / "a" / "b" / "c.json", "new")
    with pytest.raises(FileError, match="it is a folder"):
        write_atomically(tmp_path / "a", "new")
    assert (tmp_path / "a" / "b" / "c.json").read_text() == "new"


def test_setting_aside_never_overwrites(write):
    kept = [set_aside(write(text, "save.json")) for text in ("first", "second")]
    assert [(path.name, path.read_text()) for path in kept] == [
        ("save.json.damaged-1", "first"),
        ("save.json.damaged-2", "second"),
    ]


@pytest.mark.parametrize(
    ("platform", "folder"),
    [
        ("linux", ".local/share/fox"),
        ("darwin", "Library/Application Support/fox"),
        ("win32", "AppData/Roaming/fox"),
    ],
)
def test_the_data_folder_follows_the_platform(monkeypatch, tmp_path, platform, folder):
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.delenv("APPDATA", raising=False)
    monkeypatch.setattr(sys, "platform", platform)
    assert user_data_folder("fox") == Path.home() / folder
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert user_data_folder("fox") == tmp_path / "fox"


@pytest.mark.parametrize("name", ["", "..", "a/b", "a\\b"])
def test_the_data_folder_needs_a_plain_name(name):
    with pytest.raises(ValueError, match="cannot name a folder"):
        user_data_folder(name)
