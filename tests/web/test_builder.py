"""Building a page, which needs no browser and no network."""

import hashlib
import html
import json
import re
import socket
import subprocess
import sys
import zipfile
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from mini_ecs.data import FileError
from mini_ecs.game._internal import CommandError
from mini_ecs.shipping import build_web
from mini_ecs.shipping.web import _builder
from mini_ecs.shipping.web._server import make_server
from tests.web.browser import served

CORE = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"]
PACKAGES = {
    "numpy": [],
    "pydantic": ["pydantic_core"],
    "pydantic-core": [],
    "pygame-ce": [],
    "typing-extensions": [],
    "physics": ["numpy"],
}


def settings_of(build):
    page = (build.folder / "index.html").read_text("utf-8")
    return json.loads(page.partition('application/json">')[2].partition("</script>")[0])


def code_of(build):
    names = []
    for part in settings_of(build)["archives"]:
        with zipfile.ZipFile(build.folder / part) as archive:
            names += archive.namelist()
    return names


def needing(project, dependencies, python=""):
    changes = {"dependencies": dependencies, "python": python}
    return replace(project, settings=project.settings.model_copy(update=changes))


@pytest.fixture
def folder(tmp_path):
    """A runtime's folder, with a few bytes in place of each file."""
    folder = tmp_path / "pyodide"
    folder.mkdir()
    packages = {}
    for name in CORE:
        (folder / name).write_text(name)
    for name, depends in PACKAGES.items():
        (folder / f"{name}.whl").write_text(name)
        digest = hashlib.sha256(name.encode()).hexdigest()
        packages[name] = {"name": name, "version": "2.0", "file_name": f"{name}.whl"}
        packages[name] |= {"sha256": digest, "depends": depends}
    lock = {"info": {"python": "3.14.2"}, "packages": packages}
    (folder / "pyodide-lock.json").write_text(json.dumps(lock))
    return folder


def test_the_zip_holds_the_folder_with_the_page_at_its_top(probe, tmp_path):
    build = build_web(probe, tmp_path / "dist")
    assert sorted(path.name for path in build.folder.parent.iterdir()) == [
        "probe-1.0-web",
        "probe-1.0-web.zip",
    ]
    with zipfile.ZipFile(build.archive) as archive:
        zipped = {name: archive.read(name) for name in archive.namelist()}
    assert "index.html" in zipped
    assert zipped == {path.name: path.read_bytes() for path in build.folder.iterdir()}


def test_by_default_the_page_names_a_pinned_published_runtime(probe, tmp_path):
    url = settings_of(build_web(probe, tmp_path))["runtime"]
    assert url == "https://cdn.jsdelivr.net/pyodide/v314.0.8/full/"


def test_the_title_and_icon_are_in_the_page_and_no_name_can_break_out(probe, tmp_path):
    (tmp_path / "Fox.PNG").write_bytes(b"a picture")
    game = replace(probe.game, name="</script><!--", icon=tmp_path / "Fox.PNG")
    build = build_web(replace(probe, game=game), tmp_path)
    page = (build.folder / "index.html").read_text("utf-8")
    assert f"<title>{html.escape(probe.title)}</title>" in page
    assert 'rel="icon" href="icon.png"' in page
    assert (build.folder / "icon.png").read_bytes() == b"a picture"
    assert settings_of(build)["name"] == game.name


def test_the_bundled_code_is_all_that_the_driver_needs(probe, tmp_path):
    build = build_web(probe, tmp_path)
    settings = settings_of(build)
    with zipfile.ZipFile(build.folder / settings["archives"][0]) as archive:
        archive.extractall(tmp_path / "game")
    code = f"""
import sys
sys.modules["packaging"] = sys.modules["dulwich"] = None
import mini_ecs
from {settings["driver"]} import Driver
driver = Driver()
driver.open({settings["game"]!r}, ["--headless", "--frames=3"])
while driver.running:
    driver.frame(0)
print(mini_ecs.__file__, driver.result)"""
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path / "game", text=True
    )
    assert str(tmp_path / "game") in printed
    assert '"ticks": 3' in printed


def test_building_again_gives_the_same_bytes_and_a_change_renames_the_code(probe, tmp_path):
    first = build_web(probe, tmp_path)
    before, name = first.archive.read_bytes(), settings_of(first)["archives"][0]
    assert build_web(probe, tmp_path).archive.read_bytes() == before
    (tmp_path / "more.txt").write_text("more")
    changed = replace(probe, files={**probe.files, "more.txt": tmp_path / "more.txt"})
    assert settings_of(build_web(changed, tmp_path))["archives"][0] != name
    assert not (first.folder / name).exists()


def test_a_page_that_no_build_wrote_is_not_replaced(probe, tmp_path):
    (tmp_path / "probe-1.0-web").mkdir()
    (tmp_path / "probe-1.0-web" / "index.html").write_text("mine")
    with pytest.raises(FileError, match="no build wrote it"):
        build_web(probe, tmp_path)
    assert (tmp_path / "probe-1.0-web" / "index.html").read_text() == "mine"


def test_a_rebuild_removes_its_own_old_files_and_no_others(probe, folder, tmp_path):
    site = tmp_path / "probe-1.0-web"
    theirs = [site / name for name in (".git/HEAD", "CNAME", "game-art.zip", "pyodide/NOTES")]
    for path in theirs:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    build_web(probe, tmp_path, runtime=folder)
    with zipfile.ZipFile(build_web(probe, tmp_path).archive) as archive:
        written = {site / name for name in archive.namelist()}
    assert {path for path in site.rglob("*") if path.is_file()} - written == set(theirs)


def test_a_large_game_is_split_into_parts(probe, tmp_path, monkeypatch):
    whole = code_of(build_web(probe, tmp_path))
    monkeypatch.setattr(_builder, "_PART_BYTES", 200_000)
    build = build_web(probe, tmp_path)
    sizes = [part.stat().st_size for part in build.folder.glob("game-*.zip")]
    assert len(sizes) > 1
    assert max(sizes) < 200_000
    assert code_of(build) == whole


@pytest.mark.parametrize("megabytes", [[201], [180, 170, 160]])
def test_what_itch_io_would_refuse_is_refused(probe, tmp_path, megabytes):
    tracks = {f"{size}.ogg": tmp_path / f"{size}.ogg" for size in megabytes}
    for size, path in zip(megabytes, tracks.values(), strict=True):
        with path.open("wb") as file:
            file.truncate(size * 10**6)
    with pytest.raises(CommandError, match=rf"{megabytes[0]}\.ogg is .*itch\.io takes"):
        build_web(replace(probe, files=tracks), tmp_path)


@pytest.mark.parametrize(
    ("dependencies", "python", "message"),
    [
        (["pygame_ce>=2.5.8"], "", "needs pygame-ce>=2.5.8, but 2.5.7 is in the runtime"),
        (["maze"], "", "needs numpy<2, but 2.4.6 is in the runtime"),
        ([], "<3.14", "needs Python<3.14, but 3.14.2 is in the runtime"),
        ([], "3", "Python3 cannot be read"),
    ],
)
def test_a_version_that_the_published_runtime_lacks_is_refused(
    probe, install, tmp_path, dependencies, python, message
):
    install("maze", "numpy<2")
    with pytest.raises(CommandError, match=message):
        build_web(needing(probe, dependencies, python), tmp_path)


def test_an_output_that_cannot_be_written_is_named(probe, tmp_path):
    (tmp_path / "dist").write_text("a file")
    with pytest.raises(FileError, match="dist: cannot write the build there"):
        build_web(probe, tmp_path / "dist")


def test_only_the_needed_part_of_a_runtime_is_bundled(probe, folder, tmp_path):
    build = build_web(probe, tmp_path, runtime=folder)
    assert settings_of(build)["runtime"] == "pyodide/"
    wheels = [f"{name}.whl" for name in PACKAGES if name != "physics"]
    bundled = {path.name for path in (build.folder / "pyodide").iterdir()}
    assert bundled == {*CORE, *wheels, "pyodide-lock.json"}


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("pyodide-lock.json", None, None, "pyodide-lock.json cannot be read"),
        ("pyodide.asm.wasm", None, None, "pyodide.asm.wasm cannot be read"),
        ("pydantic-core.whl", None, None, "pydantic-core.whl cannot be read"),
        ("numpy.whl", "numpy", "nump", "numpy.whl does not match"),
        ("pyodide-lock.json", "}}}", "", "is damaged .*Invalid JSON"),
        ("pyodide-lock.json", '"sha256"', '"md5"', "is damaged .*numpy.sha256"),
        ("pyodide-lock.json", '"pygame-ce": ', '"other": ', "it has no pygame-ce"),
        ("pyodide-lock.json", "numpy.whl", "../numpy.whl", "its numpy is outside it"),
    ],
)
def test_a_damaged_runtime_is_refused_and_the_last_build_stays(
    probe, folder, tmp_path, file, old, new, message
):
    build = build_web(probe, tmp_path, runtime=folder)
    before = build.archive.read_bytes()
    if old is None:
        (folder / file).unlink()
    else:
        (folder / file).write_text((folder / file).read_text().replace(old, new))
    with pytest.raises(CommandError, match=message):
        build_web(probe, tmp_path, runtime=folder)
    assert build.archive.read_bytes() == before


def test_pure_dependencies_are_bundled_with_theirs_as_a_browser_would_need_them(
    probe, install, tmp_path
):
    install("maze", "walls", "numpy>=2", "paint; extra == 'art'", "gone; extra == 'dev'")
    install("walls", "maze", "gone; python_version < '3.14'", files=["walls.py", "../bin/walls"])
    install("paint", files=["paint/__init__.py", "paint/colors.txt", "paint/a.pyc", "paint/.env"])
    requirements = ("mini-ecs @ file:///x", "Maze[art]>=1", "gone; sys_platform != 'emscripten'")
    build = build_web(needing(probe, requirements), tmp_path)
    assert {name for name in code_of(build) if not re.match("_?mini_ecs|grapheme", name)} == {
        *("probe.py", "maze/__init__.py", "walls.py", "paint/__init__.py", "paint/colors.txt"),
        *(f"{name}-1.0.dist-info/METADATA" for name in ("maze", "walls", "paint")),
    }
    assert settings_of(build)["packages"] == ["numpy", "pydantic", "pygame-ce", "typing-extensions"]


def test_a_compiled_dependency_needs_a_runtime_that_has_it(probe, install, folder, tmp_path):
    install("physics", files=["physics/_fast.so"])
    project = needing(probe, ("physics",))
    with pytest.raises(CommandError, match=r"physics has compiled code.*--runtime"):
        build_web(project, tmp_path)
    build = build_web(project, tmp_path, runtime=folder)
    assert "physics" in settings_of(build)["packages"]
    assert (build.folder / "pyodide" / "physics.whl").exists()
    assert not any("physics" in name.partition("/")[0] for name in code_of(build))


@pytest.mark.parametrize(
    ("requirement", "message"),
    [
        ("gone", "needs gone, which is not installed"),
        ("maze>1", "needs maze>1, but 1.0 is installed"),
        ("numpy>2", "needs numpy>2, but 2.0 is in the runtime"),
        ("linked", "Install it without -e"),
        ("maze ?", r"'maze \?' cannot be read"),
    ],
)
def test_a_dependency_that_cannot_ship_is_refused(
    probe, install, folder, tmp_path, requirement, message
):
    install("maze")
    install("linked", files=["linked.pth"], editable=True)
    with pytest.raises(CommandError, match=message):
        build_web(needing(probe, (requirement,)), tmp_path, runtime=folder)


def test_imports_stand_in_for_a_missing_list_and_are_checked_against_one(
    probe, install, tmp_path, capsys
):
    install("maze")
    (tmp_path / "more.py").write_text("import maze, json, numpy")
    project = replace(probe, files={**probe.files, "more.py": tmp_path / "more.py"})
    assert "maze/__init__.py" in code_of(build_web(project, tmp_path))
    assert "warning" not in capsys.readouterr().err
    declared = needing(project, ("mini-ecs",))
    assert "maze/__init__.py" not in code_of(build_web(declared, tmp_path))
    assert "imports maze, which the page will lack" in capsys.readouterr().err


def test_the_preview_serves_the_types_that_a_browser_insists_on(probe, folder, tmp_path):
    wanted = {"": "text/html", "main.js": "text/javascript"}
    wanted |= {
        "pyodide/pyodide.mjs": "text/javascript",
        "pyodide/pyodide.asm.wasm": "application/wasm",
    }
    with served(build_web(probe, tmp_path, runtime=folder).folder) as address:
        for path, kind in wanted.items():
            connection = HTTPConnection(urlsplit(address).netloc)
            connection.request("GET", f"/{path}")
            with connection.getresponse() as response:
                assert (response.status, response.headers.get_content_type()) == (200, kind)
            connection.close()


def test_the_preview_listens_on_this_computer_alone_and_leaves_a_taken_port(tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with make_server(tmp_path, port) as server:
            assert server.server_address[0] == "127.0.0.1"
            assert server.server_port != port
    assert f"port {port} is taken" in capsys.readouterr().err
