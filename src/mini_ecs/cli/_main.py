"""The command line. Each command's module adds its own arguments, and loads the rest on use."""

import argparse
import os
import warnings
from collections.abc import Sequence
from importlib.metadata import PackageNotFoundError, version

from mini_ecs.cli import _play
from mini_ecs.cli._messages import CommandError, say

_INTERRUPTED = 130  # What a shell reports for Ctrl+C.


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the `mini-ecs` command, on `sys.argv` by default, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="mini-ecs",
        description="Tools for games made with mini_ecs.",
        epilog="Run 'mini-ecs COMMAND --help' for a command's options.",
    )
    parser.add_argument("--version", action="version", version=f"mini-ecs {_version()}")
    parser.set_defaults(run=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    _play.add_command(commands)

    options = parser.parse_args(arguments)
    if options.run is None:
        parser.print_help()
        return 0
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # Standard output is for results.
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *where, **more: say(f"warning: {message}")
            options.run(options)
    except CommandError as error:
        say(error)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0


def _version() -> str:
    try:
        return version("mini-ecs")
    except PackageNotFoundError:  # A frozen game need not carry the package's metadata.
        return "(version unknown)"
