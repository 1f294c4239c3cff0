"""Runs every cell of every notebook. That takes minutes, so pytest finds this file only by its name."""

import os

import nbformat
import pytest
from cells import error, pages, printed
from conftest import ROOT
from nbclient import NotebookClient

from davsim import notebooks

LESSONS = ROOT / "kernels/lessons"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my course")
    for place, data in notebooks.course_files(ROOT).items():
        notebooks.write_new(folder / place, data)
    return folder


def run_all(file, notebook):
    """Raises if a cell fails that has no tag to say that it may."""
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": str(file.parent)}})
    client.execute(env={**os.environ, "PYTHONPATH": str(ROOT / "sim/python")})
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@pytest.mark.parametrize("name", ["tutorial", "tutorial.zh-CN"])
def test_the_tutorial_runs_each_command_of_its_page(course, name):
    file = course / f"{name}.ipynb"
    _, *cells = run_all(file, nbformat.read(file, 4))
    commands = [line for line in (ROOT / f"docs/{name}.md").read_text().splitlines() if line.startswith("```sh")]
    assert [bool(error(cell)) for cell in cells] == ["status=1" in line for line in commands]
    assert all("PASS" in printed(cell, "stdout") and len(pages(cell)) == 1 for cell in cells)


@pytest.mark.parametrize("name", sorted(file.parent.name for file in LESSONS.glob("*/lesson.yaml")))
def test_a_lesson_runs_and_its_check_fails_the_starter_and_passes_the_solution(course, name):
    file = course / f"lessons/{name}/{name}.ipynb"
    notebook = nbformat.read(file, 4)
    exercise, check = [cell for cell in notebook.cells if cell.cell_type == "code"][-2:]
    solved = exercise.source.partition("\n")[0] + "\n" + (LESSONS / name / "solution.asc").read_text()
    notebook.cells += [nbformat.v4.new_code_cell(source) for source in (solved, check.source)]
    _, results, exercise, check, solved, check_again = run_all(file, notebook)
    assert [len(pages(cell)) for cell in (results, exercise, solved)] == [1, 1, 1]
    assert "status 1" in error(check)
    assert not error(check_again)
