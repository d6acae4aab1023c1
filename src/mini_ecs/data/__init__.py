"""Configs, prefabs, saves and replays, validated by pydantic. Needs no pygame."""

from mini_ecs._files import FileError, recovering, set_aside, user_data_folder
from mini_ecs.data.configs._config import Config, Window
from mini_ecs.data.configs._file import load_config
from mini_ecs.data.configs._schema import config_schema
from mini_ecs.data.configs._watcher import ConfigWatcher
from mini_ecs.data.prefabs._file import load_prefabs
from mini_ecs.data.prefabs._prefab import Prefab
from mini_ecs.data.replays._playback import Playback
from mini_ecs.data.replays._player import DivergenceError
from mini_ecs.data.replays._recorder import Recorder
from mini_ecs.data.replays._replay import RecordedRun, Replay, load_replay
from mini_ecs.data.saves._data import SaveData, SavedEntity
from mini_ecs.data.saves._errors import SaveError
from mini_ecs.data.saves._format import SaveFormat
from mini_ecs.data.saves._value_file import SaveFile

__all__ = [
    "Config",
    "ConfigWatcher",
    "DivergenceError",
    "FileError",
    "Playback",
    "Prefab",
    "RecordedRun",
    "Recorder",
    "Replay",
    "SaveData",
    "SaveError",
    "SaveFile",
    "SaveFormat",
    "SavedEntity",
    "Window",
    "config_schema",
    "load_config",
    "load_prefabs",
    "load_replay",
    "recovering",
    "set_aside",
    "user_data_folder",
]
