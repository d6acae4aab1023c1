# PyInstaller runs this, with names of its own. The build writes `options.json` beside a copy.

import json
import sys
from pathlib import Path

from PyInstaller.utils import hooks

from mini_ecs.shipping._rule import is_private

options = json.loads(Path(SPECPATH, "options.json").read_bytes())
name, icon = options["name"], options["icon"]


def each(collect, key):
    return [found for name in options[key] for found in collect(name)]


found = Analysis(
    [options["script"]],
    pathex=options["paths"],
    hiddenimports=[
        *options["modules"],
        *options["imports"],
        *options["packages"],
        *each(hooks.collect_submodules, "included"),
    ],
    excludes=options["excluded"],
    binaries=each(hooks.collect_dynamic_libs, "packages"),
    datas=[
        *options["data"],
        *each(hooks.collect_data_files, "packages"),
        *each(hooks.copy_metadata, "distributions"),
    ],
)
# After the analysis, since the packages' own hooks add files too.
private = [to for to, source, kind in found.datas if kind == "DATA" and is_private(to, Path(source))]
Path(SPECPATH, "private.json").write_text(json.dumps(private))
data = [entry for entry in found.datas if entry[0] not in private]

program = EXE(
    PYZ(found.pure),
    found.scripts,
    exclude_binaries=True,
    name=name,
    console=not options["windowed"],
    icon=icon,
)
folder = COLLECT(program, found.binaries, data, name=name)
if sys.platform == "darwin":
    BUNDLE(folder, name=f"{name}.app", icon=icon)
