"""`mini-ecs build`: make a download of a game, or a web page."""

import argparse
from pathlib import Path

SUMMARY = "Make a download of a game, which needs no Python, or a web page."
EPILOG = """\
examples:
  mini-ecs build               write dist/NAME-VERSION-PLATFORM.zip of the game in this folder
  mini-ecs build tapper.py     the same, for one of several games here
  mini-ecs build platformer    the same, for an installed game
  mini-ecs build --web         write a web page, as a folder and as a zip for itch.io

A download needs PyInstaller, and runs only on the kind of system that it was built on."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the game, and the flags."""
    add = parser.add_argument
    add(
        "game",
        nargs="?",
        metavar="GAME",
        help="a name, MODULE:ATTRIBUTE, Python file or folder (default: the game in this folder)",
    )
    add("--output", type=Path, default=Path("dist"), metavar="DIR", help="instead of dist")
    add(
        "--include",
        action="append",
        default=[],
        metavar="MODULE",
        help="keep a module that the build would leave out; may be repeated",
    )
    add = parser.add_argument_group("a web page (each of these implies --web)").add_argument
    add("--web", action="store_true", help="make a web page instead of a download")
    add("--serve", action="store_true", help="then preview it on 127.0.0.1")
    add("--runtime", type=Path, metavar="DIR", help="bundle this Pyodide folder in the page")


def run(options: argparse.Namespace) -> None:
    """Build the game, and print the zip's path."""
    from mini_ecs import shipping  # Here, so that the other commands do not load the builders.

    project = shipping.find_project(Path(), options.game, include=options.include)
    project.describe()
    if not (options.web or options.serve or options.runtime):
        print(shipping.build_desktop(project, options.output, include=options.include))
        return
    shipping.try_source(project, inside=True)
    built = shipping.build_web(project, options.output, runtime=options.runtime)
    print(built.archive, flush=True)
    if options.serve:
        shipping.serve(built.folder)
