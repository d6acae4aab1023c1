"""Reading, parsing, validating and writing: the base of every file format."""

# mypy: implicit-reexport

from mini_ecs._file_errors import FileError, Place, nearest, show, suggest
from mini_ecs._files._components import (
    find_kind,
    from_data,
    merged,
    require_listed_class,
    to_data,
    with_fields,
)
from mini_ecs._files._envelope import kind_of, open_envelope, seal
from mini_ecs._files._events import event_from_data, event_to_data
from mini_ecs._files._fail_fast import FileModel
from mini_ecs._files._fields import (
    attribute_hints,
    attribute_names,
    field_hints,
    field_names,
    is_record,
    is_table,
    other_attributes,
    required_names,
)
from mini_ecs._files._hints import concrete_class, expected
from mini_ecs._files._modules import find_named, full_name
from mini_ecs._files._parsing import MAX_NESTING, parse_json, read_table, too_deep
from mini_ecs._files._plain import Writer, write_all
from mini_ecs._files._reading import MAX_FILE_BYTES, decode, read_text
from mini_ecs._files._schemas import (
    class_and_form,
    may_have,
    read,
    read_all,
    read_attributes,
    read_fields,
)
from mini_ecs._files._sharing import find_copies, find_shared, substitute
from mini_ecs._files._subclasses import (
    ATTRIBUTES,
    REFERENCE,
    Listing,
    UnwritableError,
    using,
    with_subclasses,
)
from mini_ecs._files._validation import M, Strict, explain, reading_at, validate
from mini_ecs._files._values import form_of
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
