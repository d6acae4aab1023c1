"""The docs site builds with no warning, and its reference has every public name."""

import json
import re

import pytest

from tests.api.listing import exports, listing
from tools import build_docs
from tools.build_docs import build, navigation


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    assert build(folder) == 0
    return folder / "site"


def test_every_public_name_is_in_the_reference(site):
    pages = [page.read_text("utf-8") for page in site.glob("reference/*.html")]
    anchors = set(re.findall(r'<h\d id="(mini_ecs[\w.]+)"', "".join(pages)))

    homes = {}  # A name that two packages export needs one entry.
    for package, name, thing in exports():
        homes.setdefault((name, id(thing)), []).append(f"{package}.{name}")
    names = {line.split()[0] for line in listing()}
    missing = [
        places[0] + member
        for places in homes.values()
        for member in re.findall(rf"^{places[0]}(\.[^_]\w*)?$", "\n".join(sorted(names)), re.M)
        if not any(place + member in anchors for place in places)
    ]
    assert len(anchors) > 500
    assert missing == []
    assert "<blockquote>" not in "".join(pages), "a doctest's >>> was taken for a quotation"


def test_a_search_result_for_a_method_names_its_class(site):
    titles = {item["title"] for item in json.loads((site / "search.json").read_bytes())["items"]}
    assert {"mini_ecs.World.despawn", "mini_ecs.Chunk.despawn"} <= titles


def test_the_404_page_does_not_assume_that_the_site_is_at_the_root(site):
    page = (site / "404.html").read_text("utf-8")
    assert re.findall(r'(?:href|src)="([^"]*)"', page) == ["index.html"]


def test_a_docstring_that_names_an_unknown_argument_fails_the_build(tmp_path, monkeypatch, capsys):
    (tmp_path / "wrong.py").write_text('def f(a):\n """F.\n\n Args:\n     b: Gone.\n """')
    pages = {"index.md": "# Home", "reference.md": ""}
    monkeypatch.setattr(build_docs, "manual", lambda: pages)
    monkeypatch.setattr(build_docs, "reference", lambda: [("Wrong", "wrong.md", "::: wrong.f")])
    (tmp_path / "docs").mkdir()
    monkeypatch.setattr(build_docs, "DOCS", tmp_path / "docs")
    assert build(tmp_path) == 1
    assert "Parameter 'b' does not appear" in capsys.readouterr().err


def test_a_page_that_the_index_leaves_out_is_still_in_the_navigation():
    index = "# Home\n\n## Start\n\n- [One](one.md): the first\n"
    assert navigation(index, ["index.md", "one.md", "two.md"]) == {
        "Start": [("One", "one.md")],
        "More": [("Two", "two.md")],
    }
