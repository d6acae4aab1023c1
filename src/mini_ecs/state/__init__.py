"""The one walk of game state. It is private: users meet it as snapshots, checksums and saves.

`layout` says how a class comes apart into columns, and `Walk` follows those from some roots. An
`Image` is what a snapshot keeps of a walk, and a `Fingerprint` is what a checksum reads of one.
"""

# mypy: implicit-reexport

from mini_ecs.state._contents import is_local, numpy_json
from mini_ecs.state._copying import Copier, Template, copies
from mini_ecs.state._deltas import Patch, Rows, Runs, aligned, changed_rows, runs_between
from mini_ecs.state._fingerprint import Difference, Fingerprint, difference, is_inert
from mini_ecs.state._image import Image, Table, freeze
from mini_ecs.state._layout import (
    UNSET,
    attributes,
    fits,
    is_constant,
    layout,
    parts,
    per_class,
)
from mini_ecs.state._markers import Fixture, Handle, SetUp, Stateful
from mini_ecs.state._places import Places, constants
from mini_ecs.state._roles import is_standard
from mini_ecs.state._views import overlapping
from mini_ecs.state._walk import RefusedValueError, Root, Walk, classes_in, flat
