"""Build the manual and the API reference as a site, with Zensical. Any warning fails the build.

The pages in docs/ are plain Markdown that links to files all over the repository. This copies them
to a staging folder, and adds a page for each linked file and for each public package.
"""

import argparse
import importlib
import json
import os
import posixpath
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
CORE = ("world", "systems", "loop")  # Users import their names from `mini_ecs` itself.
# A name that two packages export is described under the first.
KIT = ("motion", "collision", "data", "tiled", "online", "pygame", "game", "cli", "testing")
# These open their pages. The other names follow in alphabetical order.
LEADING = ("World", "Query", "Systems", "Context", "Loop", "Phase", "App", "Game")
# The library hands these out. Their constructors are not for users.
HANDED_OUT = {
    *("Batch", "Chunk", "Collector", "Context", "Field", "Index", "Query", "Reader", "Snapshot"),
    *("LoopSnapshot", "Task", "Playback", "RecordedRun", "Replay", "Properties", "TileLayer"),
}
# Code comes first, so that `handlers[kind](event)` is not taken for a link.
CODE_OR_LINK = re.compile(r"^```.*?^```|`[^`\n]*`|\]\((?!\w+:)([^)#\s]+)", re.MULTILINE | re.DOTALL)


def place_of(path: Path) -> str:
    """Where a file or folder of the repository goes among the site's pages."""
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    name = path.relative_to(ROOT).as_posix().removesuffix(".md").replace("README", "overview")
    return f"repository/{name.lstrip('.')}.md"


def as_markdown(path: Path) -> str:
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    if path.is_dir():
        files = sorted(each.name for each in path.iterdir() if not each.name.startswith(("_", ".")))
        body = "\n".join(
            f"- [`{name}`]({path.name}/{name})" if name.endswith(".py") else f"- `{name}`"
            for name in files
        )
    else:
        body = f"```{path.suffix[1:]}\n{path.read_text(encoding='utf-8')}```"
    return (
        f"---\nsearch:\n  exclude: true\n---\n# `{path.relative_to(ROOT).as_posix()}`\n\n{body}\n"
    )


def manual() -> dict[str, str]:
    """The text of each page in docs/, and of everything that they link to."""
    pages: dict[str, str] = {}
    waiting = sorted(DOCS.glob("*.md"))

    def relink(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        target = (path.parent / match[1]).resolve()
        if not target.exists():
            sys.exit(f"{path} links to {match[1]}, which does not exist.")
        if not target.is_relative_to(DOCS) and target not in waiting:
            waiting.append(target)
        return "](" + posixpath.relpath(place_of(target), posixpath.dirname(place_of(path)) or ".")

    for path in waiting:
        pages[place_of(path)] = CODE_OR_LINK.sub(relink, as_markdown(path))
    return pages


def reference() -> Iterator[tuple[str, str, str]]:
    """The title, file name and text of each page of the API reference."""
    top = importlib.import_module("mini_ecs")
    described: dict[tuple[str, int], str] = {}
    for part in (*CORE, "errors", *KIT):
        module = top if part == "errors" else importlib.import_module(f"mini_ecs.{part}")
        public = module if part in KIT else top
        title = module.__name__ if part in KIT else f"mini_ecs: {part}"
        summary = (
            "What the core raises. Import these names from `mini_ecs`."
            if part == "errors"
            else module.__doc__
        )
        lines = [f"# {title}", f"{summary}"]
        moved = []
        names = set(module.__all__) & set(public.__all__)
        for name in [name for name in LEADING if name in names] + sorted(names - set(LEADING)):
            key = (name, id(getattr(module, name)))
            if key not in described:
                described[key] = f"{public.__name__}.{name}"
                options = "\n    options: {merge_init_into_class: false}" * (name in HANDED_OUT)
                lines.append(f"::: {described[key]}{options}")
            elif part in KIT:
                moved.append(f"[`{described[key]}`][{described[key]}]")
        if moved:
            lines.insert(2, f"It also exports {', '.join(moved)}.")
        yield title, f"reference/{part}.md", "\n\n".join(lines) + "\n"


def navigation(index: str, pages: list[str]) -> dict[str, list[tuple[str, str]]]:
    """The links under each heading of index.md. Pages that it leaves out come under "More"."""
    sections = {}
    for section in index.split("\n## ")[1:]:
        heading, _, body = section.partition("\n")
        sections[heading] = re.findall(r"^- \[(.+?)\]\((.+?)\)", body, re.MULTILINE)
    listed = {"index.md", *(page for links in sections.values() for _, page in links)}
    if rest := [page for page in pages if page not in listed and "/" not in page]:
        sections["More"] = [(page.removesuffix(".md").capitalize(), page) for page in rest]
    return sections


def stage(folder: Path) -> None:
    """Write the site's pages and its config into `folder`."""
    pages = manual()
    sections = navigation(pages["index.md"], list(pages))
    for title, page, text in reference():
        pages[page] = text
        pages["reference.md"] += f"\n- [{title}]({page})"
        sections.setdefault("Reference", []).append((title, page))

    for old in ("pages", "theme", "site", ".cache"):
        shutil.rmtree(folder / old, ignore_errors=True)
    shutil.copytree(DOCS, folder / "pages")
    for page, text in pages.items():
        (folder / "pages" / page).parent.mkdir(parents=True, exist_ok=True)
        (folder / "pages" / page).write_text(text, encoding="utf-8")

    shutil.copy(Path(__file__).with_name("griffe_examples.py"), folder)
    shutil.copytree(Path(__file__).with_name("theme"), folder / "theme")
    entries = ['{ "Home" = "index.md" }']
    for heading, links in sections.items():
        items = ", ".join(f'{{ {json.dumps(title)} = "{page}" }}' for title, page in links)
        entries.append(f"{{ {json.dumps(heading)} = [{items}] }}")
    config = Path(__file__).with_name("zensical.toml").read_text(encoding="utf-8")
    config = config.replace("[project]\n", f"[project]\nnav = [{', '.join(entries)}]\n")
    (folder / "zensical.toml").write_text(config, encoding="utf-8")


def build(folder: Path, *, serve: bool = False) -> int:
    """Build the site in `folder / "site"`, and return an exit status."""
    stage(folder)
    command = [sys.executable, "-m", "zensical", *(["serve"] if serve else ["build", "--strict"])]
    # mkdocstrings looks for ruff on the PATH, to wrap long signatures.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    environment = os.environ | {"PATH": path}
    if serve:
        return subprocess.call(command, cwd=folder, env=environment)
    run = subprocess.run(command, cwd=folder, env=environment, stderr=subprocess.PIPE)
    sys.stderr.write(run.stderr.decode(errors="replace"))
    # --strict lets griffe's warnings pass, such as a docstring that names an unknown argument.
    return run.returncode or int(b"griffe: " in run.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(prog="run.py docs", description=__doc__)
    parser.add_argument("--serve", action="store_true", help="serve the site on localhost")
    folder = ROOT / "build" / "docs"
    status = build(folder, serve=parser.parse_args().serve)
    if status == 0:
        print(f"The site is in {folder / 'site'}. Its search needs a web server, such as --serve.")
    return status


if __name__ == "__main__":
    sys.exit(main())
