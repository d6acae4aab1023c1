import shutil
import sys
from pathlib import Path

import pytest

from mini_ecs.shipping import find_project
from tests.shipping.conftest import install  # noqa: F401
from tests.web.browser import RUNTIME_VARIABLE, chromium, runtime_folder


@pytest.fixture(scope="session")
def runtime():
    folder = runtime_folder()
    if folder is None:
        pytest.skip(f"{RUNTIME_VARIABLE} does not name a Pyodide folder")
    return folder


@pytest.fixture(scope="module")
def browser(runtime):
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    """The project of `probe.py`, alone in a folder."""
    folder = tmp_path_factory.mktemp("probe")
    shutil.copy(Path(__file__).with_name("probe.py"), folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", list(sys.path))
        yield find_project(folder)
    del sys.modules["probe"]
