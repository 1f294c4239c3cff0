"""The folder that `python -m davsim.notebooks` writes. run_notebooks.py runs what is in it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest
from conftest import ROOT
from markdown_it import MarkdownIt

import davsim
from davsim.notebooks import course_files

LESSONS = ROOT / "kernels/lessons"


def write(prefix, folder):
    environment = {"DAVSIM": str(prefix / "bin/davsim"), "PYTHONPATH": str(prefix / "site"), "PATH": os.defpath}
    arguments = [sys.executable, "-B", "-m", "davsim.notebooks", folder]
    return subprocess.run(arguments, env=environment, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation, in which nothing leads back to the checkout."""
    prefix = tmp_path_factory.mktemp("installed")
    build = davsim.find_command().resolve().parents[1]
    subprocess.run(["cmake", "--install", build, "--prefix", prefix], check=True, capture_output=True)
    shutil.copytree(ROOT / "sim/python", prefix / "site")
    assert all(file.resolve().is_relative_to(prefix) for file in prefix.rglob("*"))
    return prefix


@pytest.fixture(scope="module")
def course(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("课程 1")
    assert write(prefix, folder).returncode == 0
    return folder


def tokens(file):
    if file.suffix == ".md":
        return MarkdownIt("js-default").parse(file.read_text())
    cells = nbformat.read(file, 4).cells
    return MarkdownIt("js-default").parse("\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown"))


def test_there_is_a_valid_notebook_for_each_tutorial_and_lesson(course):
    names = ["tutorial", "tutorial.zh-CN", *(file.parent.name for file in LESSONS.glob("*/lesson.yaml"))]
    assert sorted(file.stem for file in course.rglob("*.ipynb")) == sorted(names)
    for file in course.rglob("*.ipynb"):
        nbformat.validate(nbformat.read(file, 4))


def test_every_link_and_picture_leads_to_a_file_or_heading_in_the_folder(course):
    parsed = {file: tokens(file) for file in course.rglob("*") if file.suffix in (".md", ".ipynb")}
    reached = set()
    for file, blocks in parsed.items():
        for token in (child for block in blocks for child in block.children or ()):
            link = token.attrs.get("href") or token.attrs.get("src")
            if link and not link.startswith("http"):
                name, _, anchor = link.partition("#")
                target = (file.parent / unquote(name)).resolve() if name else file
                assert target.is_relative_to(course) and target.is_file(), (file, link)
                reached.add(target)
                if anchor:
                    pairs = zip(parsed[target], parsed[target][1:])
                    headings = [text.children for start, text in pairs if start.type == "heading_open"]
                    anchors = ["".join(part.content for part in one).replace(" ", "-") for one in headings]
                    assert anchor in map(MarkdownIt().normalizeLink, anchors), (file, link)
    assert reached >= {*course.rglob("*.ipynb"), course / "manual/docs/core.svg"}
    assert reached >= {course / "lessons" / file.relative_to(LESSONS) for file in LESSONS.glob("*/*.svg")}


def test_no_solution_is_in_the_folder(course):
    def squeezed(text):
        return re.sub(r"\s", "", text)

    texts = [file.read_text(errors="replace") for file in course.rglob("*.*")]
    texts += [cell.source for file in course.rglob("*.ipynb") for cell in nbformat.read(file, 4).cells]
    everything = squeezed("".join(texts))
    assert squeezed((LESSONS / "sum/starter.asc").read_text()) in everything
    assert not [file for file in LESSONS.glob("*/solution.asc") if squeezed(file.read_text()) in everything]


def test_a_second_run_keeps_a_students_work_and_restores_what_was_deleted(prefix, course):
    shutil.copytree(course, "mine")
    Path("mine/tutorial.ipynb").write_text("my work")
    Path("mine/lessons/sum/sum.ipynb").unlink()
    assert write(prefix, "mine").stdout.startswith("Wrote 1 file")
    assert Path("mine/tutorial.ipynb").read_text() == "my work"
    assert Path("mine/lessons/sum/sum.ipynb").exists()


def test_a_folder_that_cannot_be_made_is_refused(prefix):
    Path("taken").write_text("mine")
    done = write(prefix, "taken")
    assert done.returncode == 2 and "taken" in done.stderr and "Traceback" not in done.stderr
    assert Path("taken").read_text() == "mine"


def test_a_build_gives_the_same_files_as_an_installation(course):
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "sim/python")}
    subprocess.run([sys.executable, "-B", "-m", "davsim.notebooks", "."], env=environment, check=True)
    assert set(Path().rglob("*")) == {file.relative_to(course) for file in course.rglob("*")}


@pytest.mark.parametrize("key", ["  solution: answer.asc\n", ""])
def test_a_teachers_lesson_as_windows_saves_it_gets_a_notebook_without_its_solution(key):
    mine = Path("kernels/lessons/mine")
    shutil.copytree(LESSONS / "sum", mine)
    Path("docs").symlink_to(ROOT / "docs")
    name = "answer.asc" if key else "solution.asc"
    (mine / "solution.asc").rename(mine / name)
    for file, text in {
        "lesson.yaml": (mine / "lesson.yaml").read_text().replace("  solution: solution.asc\n", key),
        "README.md": (mine / "README.md").read_text() + f"\nSee [the answer]({name}), not `a[i](1_scalar.asc)`.\n",
    }.items():
        (mine / file).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    files = course_files(Path())
    cells = nbformat.reads(files[Path("lessons/mine/mine.ipynb")].decode(), 4).cells
    assert cells[0].source.startswith("# ")
    assert cells[-2].source == "%davsim lesson mine --check exercise.asc"
    assert cells[-1].source == "See the answer, not `a[i](1_scalar.asc)`."
    assert Path("lessons/mine", name) not in files
