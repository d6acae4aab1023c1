"""What the library's other packages need from `data`, and users do not."""

# mypy: implicit-reexport

from mini_ecs._control_names import plain
from mini_ecs.data.configs._config import FASTEST_FPS, SLOWEST_FPS, action_names
from mini_ecs.data.configs._file import read_config
from mini_ecs.data.replays._file import read_replay
from mini_ecs.data.replays._input import Controls, controls_of, input_of
from mini_ecs.data.replays._recorder import terms_of
from mini_ecs.data.replays._replay import OLD_FORMAT_NOTICE, run_from_terms
from mini_ecs.data.replays._tape import Mark, Tape
from mini_ecs.data.saves._data import read_save
from mini_ecs.data.saves._value_file import read_value
from mini_ecs.data.saves._visuals import IMAGE_FORMS, VISUAL_FORMS, ImageForm, VisualForm
