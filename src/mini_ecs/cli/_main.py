"""The command line. Each command is a module with `add_arguments` and `run`."""

import argparse
from collections.abc import Sequence
from importlib.metadata import version

from mini_ecs.cli import _build, _check, _new, _play, _schema
from mini_ecs.game._internal import CommandError, exit_status, printable_output

_COMMANDS = {"play": _play, "new": _new, "check": _check, "schema": _schema, "build": _build}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the `mini-ecs` command, on `sys.argv` by default, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="mini-ecs",
        description="Tools for games made with mini_ecs.",
        epilog="Run 'mini-ecs COMMAND --help' for a command's options.",
        allow_abbrev=False,  # Or a flag added later could break someone's script.
    )
    parser.add_argument("--version", action="version", version=f"mini-ecs {version('mini-ecs')}")
    parser.set_defaults(run=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(
            name,
            help=module.SUMMARY[0].lower() + module.SUMMARY[1:].rstrip("."),
            description=module.SUMMARY,
            epilog=module.EPILOG,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        command.set_defaults(run=module.run)
        module.add_arguments(command)

    with printable_output():
        options = parser.parse_args(arguments)
        if options.run is None:
            parser.print_help()
            return 0
        return exit_status(lambda: _run(options))


def _run(options: argparse.Namespace) -> None:
    try:
        options.run(options)
    except OSError as error:
        if options.run is _play.run or not error.filename:  # A game's own keeps its traceback.
            raise
        problem = f"{error.strerror}; check the path, its permissions and the free space"
        raise CommandError(f"{error.filename}: {problem}") from error
