"""What can be checked in the manual without running davsim."""

import re
from pathlib import Path

import pytest
from readme import update as readme
from tutorial import update as tutorial

ROOT = tutorial.ROOT
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("kernels/**/*.md")])
TRANSLATIONS = [(ROOT / "README.md", ROOT / "README.zh-CN.md"), (tutorial.TUTORIAL, tutorial.TRANSLATION)]


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", read(page), flags=re.DOTALL | re.MULTILINE)


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target.partition("#")[::2] for target in targets if "://" not in target]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_page_has_a_title_and_its_links_lead_somewhere(page):
    assert read(page).startswith("# ")
    for file, anchor in links(page):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_index_lists_every_page():
    listed = {file for file, _ in links(ROOT / "docs/README.md")} | {"README.md"}
    assert {page.name for page in ROOT.glob("docs/*.md")} - listed == set()


def test_the_readme_has_the_figures_of_the_accuracy_and_speed_pages():
    assert read(readme.README) == readme.refreshed(read(readme.README)), "run docs/readme/update.py"


def test_the_tutorials_have_the_same_blocks():
    english = tutorial.blocks(read(tutorial.TUTORIAL))
    assert {block.language for block in english} == {"cpp", "sh", "text"}
    assert 2 * len(english) == read(tutorial.TUTORIAL).count("```")
    assert tutorial.blocks(read(tutorial.TRANSLATION)) == english


@pytest.mark.parametrize(("english", "chinese"), TRANSLATIONS, ids=["readme", "tutorial"])
def test_a_translation_has_no_code_or_numbers_of_its_own(english: Path, chinese: Path):
    assert [block for block in tutorial.blocks(read(chinese)) if block not in tutorial.blocks(read(english))] == []
    assert set(re.findall(r"\d+", prose(chinese))) <= set(re.findall(r"\d+", prose(english)))


def test_an_excerpt_takes_the_real_figures_and_refuses_a_line_that_is_gone():
    output = "Time 2 us\nPipes in use\n  MTE2 60 %\nAdvice 3x faster [reload]\n"
    assert tutorial.excerpt("...\nPipes in use\n  MTE2 5 %\n", output) == "...\nPipes in use\n  MTE2 60 %\n"
    with pytest.raises(ValueError, match="nothing like"):
        tutorial.excerpt("Energy 1 J\n", output)
