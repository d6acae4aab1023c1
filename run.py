"""Set up a virtual environment in .venv, then run a command in it. Needs only Python.

python run.py play [GAME] [FLAGS]    play a sample; the platformer unless one is named
python run.py test [PYTEST FLAGS]    run the tests, on every core unless you name some
python run.py bench [FLAGS]          run the benchmarks
python run.py docs [--serve]         build the manual as a site in build/docs/site
"""

# So that an old Python gets as far as the message about its version.
from __future__ import annotations

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def install(extras: str) -> None:
    """Install the project, unless this very pyproject.toml is installed with these extras."""
    stamp = VENV / f"installed-{extras or 'plain'}"
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing into {VENV} (once) ...", file=sys.stderr)
    if subprocess.call([sys.executable, "-m", "venv", str(VENV)]):
        sys.exit("Could not make a virtual environment. On Debian: apt install python3-venv")
    target = f".[{extras}]" if extras else "."
    if subprocess.call([str(PYTHON), "-m", "pip", "install", "-q", "-e", target], cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    stamp.write_text(digest)


def workers(flags: list[str]) -> list[str]:
    """Use every core, unless the flags pick a few tests or need the terminal."""
    if any(flag.startswith(("-k", "-s", "--lf", "--pdb")) or ".py" in flag for flag in flags):
        return []
    # A file's tests stay on one worker, since some share a slow fixture.
    return ["--numprocesses=auto", "--dist=loadfile"]


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"mini_ecs needs Python 3.11 or newer; this is {sys.version.split()[0]}.")
    command, *rest = arguments or [""]
    if command == "play":
        install("")
        game = [] if rest and not rest[0].startswith("-") else ["platformer"]
        return subprocess.call([str(PYTHON), "-m", "mini_ecs", "play", *game, *rest])
    if command == "test":
        install("dev")
        return subprocess.call([str(PYTHON), "-m", "pytest", *workers(rest), *rest], cwd=ROOT)
    if command == "bench":
        install("bench")
        return subprocess.call([str(PYTHON), "-m", "benchmarks", *rest], cwd=ROOT)
    if command == "docs":
        install("docs")
        return subprocess.call([str(PYTHON), "-m", "tools.build_docs", *rest], cwd=ROOT)
    print(__doc__)
    return 0 if command in ("-h", "--help") else 2


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
