"""Which of a project's files ship."""

import pytest

from mini_ecs.data import FileError
from mini_ecs.shipping import find_project
from mini_ecs.shipping._rule import is_key
from tests.shipping.conftest import game_source

# In pieces, so that no scanner takes this file for a key.
KEY = "-----BEGIN RSA PRIVATE " + "KEY-----\nMIIEow"
TOKEN = "ghp" + "_" + "a1" * 18


def naming(*files):
    """Returns code that names these files, so that they are no strays beside a one-file game."""
    return f"FILES = {[f'./{name}' for name in files]}"


@pytest.fixture(params=["solo.py", "solo/__init__.py"])
def shipped(request, files, folder):
    """Puts files with a one-file game, or in a game's package, and returns those that ship."""
    place = "solo/" if "/" in request.param else ""

    def shipped(contents, include=None):
        files({place + name: text for name, text in contents.items()})
        files({request.param: game_source(naming(*contents))})
        if include:
            files({"pyproject.toml": f"[tool.mini-ecs]\ninclude = {include}"})
        names = set(find_project(folder).files) - {request.param}
        return {name.removeprefix(place) for name in names}

    return shipped


def test_code_known_assets_and_licences_ship_and_nothing_else(shipped):
    wanted = {"a.py", "art/key.PNG", "secret room.tmx", "saves/__init__.py", "LICENSE", "a.json"}
    unwanted = {"tax.pdf", "notes", "a.psd", "saves/1.json", "passwords.txt", "api_keys.json"}
    assert shipped(dict.fromkeys(wanted | unwanted, "")) == wanted


def test_a_project_adds_and_removes_files(shipped):
    contents = dict.fromkeys(["a.lvl", "tokens.json", "made.png", "a.png", "b.dat"], "")
    contents |= {"raw/a.dat": "", "raw/b.psd": ""}
    contents[".gitignore"] = "made.png"
    include = ["*.lvl", "tokens.json", "made.png", "!a.png", "raw/", "!*.psd"]
    assert shipped(contents, include) == {"a.lvl", "tokens.json", "made.png", "raw/a.dat"}


def test_a_key_never_ships_though_it_is_listed(shipped):
    keys = dict.fromkeys(["id_rsa", "sign.pem", "credentials.json", "prod.env", ".netrc"], "")
    keys |= {"a.txt": KEY, "b.json": repr(KEY), "deploy.py": f"TOKEN = {TOKEN!r}"}
    harmless = {"ca.pem": "-----BEGIN CERTIFICATE-----", "a.tmx": "AAAAAKIA" + "A" * 16 + "\n"}
    assert shipped(keys | harmless, ["*", "!pyproject.toml"]) == set(harmless)


def test_keys_and_saves_in_other_forms_stay_out(shipped, folder):
    keys = [
        KEY.replace("\n", r"\r\n"),
        "PuTTY-User-Key" + "-File-3: ssh-rsa",
        "AGE-SECRET" + "-KEY-1" + "A" * 58,
        "AI" + "za" + "a" * 35,
        "gl" + "pat-" + "a" * 20,
        "discord.com/api/web" + "hooks/1/" + "a" * 60,
        '{"client' + '_secret": "made-up-one"}',
    ]
    contents = {f"{number}.txt": key for number, key in enumerate(keys)}
    names = ["secrets/a.json", "Saved Games/a.json", "save.json", "slot_2.json", "prod.env.txt"]
    wanted = {"save_points.json", "slots.json"}
    assert shipped(contents | dict.fromkeys([*names, *wanted], "")) == wanted
    (folder / "wide.txt").write_text(KEY, "utf-16")
    assert is_key(folder / "wide.txt")


def test_gitignore_is_read_as_git_reads_it(shipped, files):
    files({".git/info/exclude": "mine.json", ".gitignore": "\ufeff*.txt"})
    ignores = {"art/.gitignore": "/raw/\r\nbin\\\r\n!keep.txt\r\nlocal.py \r\n"}
    wanted = {"art/keep.txt", "art/a/raw/a.png", "raw/a.png"}
    unwanted = {"mine.json", "a.txt", "art/raw/a.png", "art/local.py"}
    assert shipped(ignores | dict.fromkeys(wanted | unwanted, "")) == wanted


def test_an_exception_in_gitignore_reaches_no_further_than_in_git(shipped):
    ignores = {".gitignore": "**/art/raw/\n!art/\n*.txt\n!notes/", "art/raw/.gitignore": "!*"}
    assert shipped(ignores | dict.fromkeys(["art/raw/a.png", "notes/a.txt"], "")) == set()


def test_a_repository_above_counts_but_cannot_ignore_the_whole_project(files, folder):
    files({".git/HEAD": "", ".gitignore": "*.json", "game/a.json": ""})
    files({"game/solo.py": game_source(naming("a.json"))})
    assert list(find_project(folder / "game").files) == ["solo.py"]
    files({".gitignore": "game/"})
    assert list(find_project(folder / "game").files) == ["a.json", "solo.py"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("a.json".encode("utf-16"), "not UTF-8"), (b"\xef\xbb\xbfa", "mark"), (b"a\rb", "CR alone")],
)
def test_a_gitignore_that_would_be_misread_is_refused(files, folder, content, cause):
    files({"solo.py": game_source(), "art/a.json": ""})
    (folder / "art/.gitignore").write_bytes(content)
    with pytest.raises(FileError, match=cause):
        find_project(folder)


def test_a_file_that_the_game_declares_ships_whatever_its_kind(files, folder):
    files({"solo.py": game_source(fields='levels=[HERE / "1.lvl"]'), "1.lvl": ""})
    assert "1.lvl" in find_project(folder).files


def test_what_goes_in_and_what_does_not_is_printed(files, folder, capsys):
    files({"solo.py": game_source(naming("a.pdf")), ".gitignore": "b.*"})
    files({"id_rsa": "", "a.pdf": "", "b.txt": ""})
    files({f"art/{number}.png": "" for number in range(6)})
    files({"pyproject.toml": '[tool.mini-ecs]\ninclude = ["*.lvl"]'})
    find_project(folder).describe()
    assert capsys.readouterr().err.replace("mini-ecs: ", "").splitlines() == [
        "warning: '*.lvl' in include has no effect on the game's package or folder",
        "in solo 1.2: art/*.png (6), solo.py",
        "left out (like a key): id_rsa",
        "left out (hidden, an environment or a build): .gitignore",
        "left out (in .gitignore): b.txt",
        "left out (not named by the game): pyproject.toml",
        "left out (not a known kind of asset): a.pdf",
    ]
