"""The README and the guides work as written, and the docs' links lead somewhere."""

import re
import shutil

import pytest

from tests.support.extensions import UNOPTIMIZED, needs_paddle
from tests.support.pages import BLOCK, Reader, assert_shown
from tests.support.projects import ROOT

GUIDES = [ROOT / "docs/tutorial.md", *sorted(ROOT.glob("docs/guides/*.md"))]
PAGES = sorted({*ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/README.md")})
USES_PADDLE = re.compile(r"import paddle|--paddle|--target extension")


def case(page):
    blocks = BLOCK.finditer(page.read_text(encoding="utf-8"))
    run = [block["text"] for block in blocks if block["language"] != "sh"]
    marks = [needs_paddle] if USES_PADDLE.search("".join(run)) else []
    return pytest.param(page, id=page.stem, marks=marks)


@pytest.fixture
def reader(tmp_path):
    (tmp_path / "work").mkdir()
    reader = Reader(tmp_path / "work", tmp_path / "state")
    reader.env |= UNOPTIMIZED
    return reader


@pytest.mark.parametrize("page", list(map(case, GUIDES)))
def test_a_guide(page, reader):
    reader.follow(page)
    assert reader.steps > 2


@pytest.mark.parametrize("page", [case(ROOT / "README.md")])
def test_the_readme_in_a_clone(page, reader):
    for name in "ops.yaml", "op_compat.yaml":
        shutil.copy(ROOT / name, reader.folder)
    for name in "generated", "examples":
        shutil.copytree(ROOT / name, reader.folder / name)
    reader.run("git init && git add . && git commit -m All")
    reader.follow(page)
    assert reader.steps > 3


@pytest.mark.parametrize("shown", [["b", "a"], ["a", "c"], ["a ... z"]])
def test_output_that_differs_is_noticed(shown):
    assert_shown(["a", "...", "b"], "a\nx\nb\n", "command")
    with pytest.raises(AssertionError, match="did not print"):
        assert_shown(shown, "a\nx\nb\n", "command")


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {
        re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings
    }


def test_links_lead_to_a_file_and_a_heading():
    broken, count = [], 0
    for page in [ROOT / "README.md", *PAGES]:
        text = re.sub(r"`[^`\n]*`", "", prose(page))
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / path if path else page
            count += 1
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert count > 50
    assert not broken


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    pages = [page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md")]
    assert [page for page in pages if f"]({page}" not in readme] == []
