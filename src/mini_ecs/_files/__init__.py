"""Reading, parsing, validating and writing: the base of every file format."""

from mini_ecs._file_errors import FileError, Place, nearest, show, suggest
from mini_ecs._files._bulk import all_from_data, all_to_data
from mini_ecs._files._columns import first_difference
from mini_ecs._files._components import (
    NO_PLAIN_FORM,
    UNWRITABLE,
    by_name,
    find_kind,
    from_data,
    merged,
    require_listed_class,
    to_data,
    value_from_data,
    value_to_data,
    why_unwritable,
    with_fields,
)
from mini_ecs._files._envelope import kind_of, open_envelope, seal, unseal
from mini_ecs._files._events import event_from_data, event_to_data
from mini_ecs._files._fields import field_hints, field_names, is_record
from mini_ecs._files._parsing import MAX_NESTING, parse_json, read_table, too_deep
from mini_ecs._files._reading import MAX_FILE_BYTES, read_text
from mini_ecs._files._sharing import SharedPath, find_shared, may_share, share
from mini_ecs._files._subclasses import Listing, is_standard, using_classes, with_subclasses
from mini_ecs._files._validation import M, Strict, explain, validate
from mini_ecs._files._writing import (
    free_name,
    json_text,
    locked,
    recovering,
    set_aside,
    spell_floats,
    user_data_folder,
    write_atomically,
)
from mini_ecs._paths import StrPath, locate, locate_beside, require_beside

__all__ = [
    "MAX_FILE_BYTES",
    "MAX_NESTING",
    "NO_PLAIN_FORM",
    "UNWRITABLE",
    "FileError",
    "Listing",
    "M",
    "Place",
    "SharedPath",
    "StrPath",
    "Strict",
    "all_from_data",
    "all_to_data",
    "by_name",
    "event_from_data",
    "event_to_data",
    "explain",
    "field_hints",
    "field_names",
    "find_kind",
    "find_shared",
    "first_difference",
    "free_name",
    "from_data",
    "is_record",
    "is_standard",
    "json_text",
    "kind_of",
    "locate",
    "locate_beside",
    "locked",
    "may_share",
    "merged",
    "nearest",
    "open_envelope",
    "parse_json",
    "read_table",
    "read_text",
    "recovering",
    "require_beside",
    "require_listed_class",
    "seal",
    "set_aside",
    "share",
    "show",
    "spell_floats",
    "suggest",
    "to_data",
    "too_deep",
    "unseal",
    "user_data_folder",
    "using_classes",
    "validate",
    "value_from_data",
    "value_to_data",
    "why_unwritable",
    "with_fields",
    "with_subclasses",
    "write_atomically",
]
