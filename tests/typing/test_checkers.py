"""What mypy, pyright, ty and pyrefly say of right and wrong uses, with no plugin."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
FILES = ["right.py", "wrong.py"]


def run(folder, *command):
    return subprocess.run(
        [sys.executable, "-m", *command], cwd=folder, capture_output=True, text=True
    ).stdout


def mypy(folder):
    output = run(folder, "mypy", "--strict", "--config-file=", *FILES)
    assert "2 source files" in output
    found = re.findall(r"^(\w+\.py):(\d+): error: (.*)", output, re.MULTILINE)
    return [(name, int(line), message) for name, line, message in found]


def pyright(folder):
    report = json.loads(run(folder, "pyright", "--outputjson", "--pythonpath", sys.executable))
    assert report["summary"]["filesAnalyzed"] == 2
    return [
        (Path(each["file"]).name, each["range"]["start"]["line"] + 1, each["message"])
        for each in report["generalDiagnostics"]
        if each["severity"] == "error"
    ]


def ty(folder):
    """Its warnings count too, since that is how it reports a forgotten `await`."""
    output = run(
        folder, "ty", "check", "--python", sys.executable, "--output-format=concise", *FILES
    )
    assert re.search(r"^Found \d+ diagnostics", output, re.MULTILINE)
    found = re.findall(r"^(\w+\.py):(\d+):\d+: (?:error|warning)(.*)", output, re.MULTILINE)
    return [(name, int(line), message) for name, line, message in found]


def pyrefly(folder):
    """With no config file it would use its `basic` preset, which does not check arguments."""
    options = ["--preset=default", "--output-format=json", "--python-interpreter-path"]
    report = json.loads(run(folder, "pyrefly", "check", *options, sys.executable, *FILES))
    return [
        (Path(each["path"]).name, each["line"], each["description"]) for each in report["errors"]
    ]


@pytest.fixture(scope="module", params=[mypy, pyright, ty, pyrefly])
def checker(request):
    return request.param


@pytest.fixture(scope="module")
def errors(checker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("typing")
    for name in FILES:
        shutil.copy(HERE / name, folder)
    return checker(folder)


def test_pyright_accepts_the_samples_and_examples():
    """mypy checks them in CI. They use far more of the API than right.py does."""
    root = HERE.parents[1]
    folders = ["examples", *map(str, root.glob("games/mini_*"))]
    report = json.loads(
        run(root, "pyright", "--outputjson", "--pythonpath", sys.executable, *folders)
    )
    assert report["summary"]["filesAnalyzed"] > 40
    assert report["generalDiagnostics"] == []


def test_right_uses_pass(errors):
    assert [error for error in errors if error[0] == "right.py"] == []


def test_exactly_the_marked_mistakes_fail(checker, errors):
    lines = dict(enumerate((HERE / "wrong.py").read_text().splitlines(), 1))
    marked = {line for line in lines.values() if "  # error: " in line}
    assert len(marked) >= 25
    excused = {line for line in marked if f"({checker.__name__} misses it)" in line}
    refused = {lines[number] for name, number, _ in errors if name == "wrong.py"}
    assert refused - excused == marked - excused
