"""What the library's other packages need from `game`, and users do not. It loads no pygame."""

# mypy: implicit-reexport

from typing import TYPE_CHECKING

from mini_ecs.game._catalog import describe_games, find_game, is_installed, resolve
from mini_ecs.game._command import exit_status, load_to_play, make_runner, play, printable_output
from mini_ecs.game._environment import silence
from mini_ecs.game._folders import temporary_folder
from mini_ecs.game._game import first_scene, launch_from, level_file
from mini_ecs.game._messages import CommandError, say
from mini_ecs.game._options import Options, add_flags, has_flags, read_options, require_writable
from mini_ecs.game._outputs import save_png
from mini_ecs.game._pyproject import PyProject, project_folder, read_pyproject
from mini_ecs.game._replays import load_runs, version_notice

if TYPE_CHECKING:
    from mini_ecs.game._runner import GameRunner
