"""The README and every page of the manual run, pass the type checker, and link to what exists."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.test_examples import RUN_AND_CLOSE

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def program(page):
    """A page's Python blocks as one program, each line where it stands on the page."""
    text = page.read_text(encoding="utf-8")
    lines = [""] * (text.count("\n") + 1)
    for block in BLOCK.finditer(text):
        if block[1] == "python":
            first = text.count("\n", 0, block.start(3))
            code = block[3].splitlines()
            lines[first : first + len(code)] = code
    return "\n".join(lines)


WITH_CODE = [page for page in PAGES if program(page).strip()]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
each_program = pytest.mark.parametrize("page", WITH_CODE, ids=lambda page: page.stem)


def module_name(page):
    return f"page_{page.stem.replace('-', '_')}.py"


@each_program
def test_the_code_runs(page, tmp_path):
    for _, title, content in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            (tmp_path / title).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / title).write_text(content, encoding="utf-8")
    (tmp_path / module_name(page)).write_text(program(page), encoding="utf-8")
    home = dict.fromkeys(["HOME", "XDG_DATA_HOME", "APPDATA"], str(tmp_path))
    commands = [["-W", "error", "-c", RUN_AND_CLOSE, module_name(page)]]
    if "def test_" in program(page):
        commands.append(["-m", "pytest", module_name(page)])
    for command in commands:
        run = subprocess.run(
            [sys.executable, *command],
            cwd=tmp_path,
            env=os.environ | home,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert run.returncode == 0, run.stdout + run.stderr


@pytest.fixture(scope="module")
def type_errors(request, tmp_path_factory):
    """What one run of mypy says of all the pages under test."""
    folder = tmp_path_factory.mktemp("pages")
    pages = [
        item.callspec.params["page"]
        for item in request.session.items
        if "type_errors" in item.fixturenames
    ]
    for page in pages:
        (folder / module_name(page)).write_text(program(page), encoding="utf-8")
    run = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--config-file=", *map(module_name, pages)],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    assert "source file" in run.stdout, run.stdout + run.stderr
    return run.stdout.splitlines()


@each_program
def test_the_code_type_checks(page, type_errors):
    assert [line for line in type_errors if line.startswith(module_name(page))] == []


def test_the_quoted_type_errors_are_what_mypy_says(tmp_path):
    page = ROOT / "docs" / "type-checking.md"
    (quoted,) = [text for _, title, text in BLOCK.findall(page.read_text("utf-8")) if title]
    mistakes, messages = quoted.splitlines()[::2], quoted.splitlines()[1::2]
    (tmp_path / "page.py").write_text("\n".join([program(page), *mistakes]), encoding="utf-8")
    command = [sys.executable, "-m", "mypy", "--config-file=", "page.py"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert [message for message in messages if message.strip() not in said] == []


@each_page
def test_no_python_block_escapes_these_checks(page):
    text = page.read_text(encoding="utf-8")
    checked = [block for block in BLOCK.findall(text) if block[0] == "python"]
    assert len(re.findall(r"```py", text)) == len(checked)


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
