"""`%%davsim` and `%davsim`, in a real kernel of Jupyter's."""

import json
import os
import signal
import threading
import time
from pathlib import Path

import pytest
from cells import error, pages, printed
from conftest import EXAMPLES, ROOT
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

import davsim
from davsim.frame import MOST_BYTES, TOO_LARGE

ADD = (EXAMPLES / "add.asc").read_text()


@pytest.fixture(scope="module")
def client():
    client = NotebookClient(new_notebook(), allow_errors=True, timeout=300)
    with client.setup_kernel(env={**os.environ, "PYTHONPATH": str(ROOT / "sim/python")}):
        yield client


@pytest.fixture
def run(client, tmp_path):
    def run(source):
        client.nb.cells = [new_code_cell(source)]
        return client.execute_cell(client.nb.cells[0], 0)

    assert not error(run(f"%load_ext davsim\nimport os; os.chdir({str(tmp_path)!r})"))
    return run


def line_of(text, source):
    return source[: source.index(text)].count("\n") + 1


def test_a_cell_runs_with_the_options_of_run_and_shows_its_report_and_page(run):
    run("blocks = 3")
    cell = run(f"%%davsim --hw classroom -D BLOCKS={{blocks}} --json 'my report.json'\n{ADD}")
    assert not error(cell)
    assert "PASS add" in printed(cell, "stdout") and "add on classroom" in printed(cell, "stdout")
    assert davsim.Report.load("my report.json").launches[0].blocks == 3
    (page,) = pages(cell)
    assert "The calls only hand instructions to the pipes" in page
    assert os.listdir() == ["my report.json"]


@pytest.mark.parametrize("head", ["%%davsim\n", "\n\n%%davsim\n\n", "%%davsim mine.asc\n"])
def test_a_compile_error_fails_the_cell_at_its_own_line(run, head):
    source = head + ADD.replace("AscendC::Add(", "AscendC::Addd(")
    cell = run(source)
    name = "mine" if "mine" in head else "cell"
    assert f"davsim: {name}.asc:{line_of('Addd(', source)}: error: " in printed(cell, "stderr")
    assert error(cell) == "davsim: the input was refused (status 2)"
    assert not pages(cell)


def test_a_finding_fails_the_cell_at_its_own_line_and_has_its_page(run):
    source = "%%davsim\n" + ADD.replace("xQueue.EnQue(x);", "")
    cell = run(source)
    assert f"\ncell.asc:{line_of('xQueue.DeQue', source)}: error: DeQue finds" in "\n" + printed(cell, "stderr")
    assert error(cell) == "davsim: the program did not pass (status 1)"
    assert "queue-misuse" in pages(cell)[0]


def test_a_cell_finds_headers_beside_the_notebook_and_its_text_stays_text(run):
    Path("greeting.h").write_text('#define GREETING "</iframe><b>你好"\n')
    source = '#include <cstdio>\n#include "greeting.h"\nint main(int, char** v) { printf(GREETING "%s\\xff", v[1]); }'
    cell = run(f"%%davsim -- --no-page\n{source}")
    assert printed(cell, "stdout").startswith("</iframe><b>你好--no-page\ufffd")
    assert len(pages(cell)) == 1


def test_a_named_cell_is_a_file_for_later_commands(run):
    assert not pages(run(f"%%davsim add.asc --no-page\n{ADD}"))
    cell = run("%davsim run add.asc --html=kept.html")
    assert pages(cell)[0].replace('<base href="about:srcdoc">', "") == Path("kept.html").read_text()
    assert not pages(run("%davsim run add.asc --html kept.html --hw nothing"))


def test_a_cell_replaces_its_own_file_and_no_other_text(run):
    file = Path("mine.asc")
    for text in ("first", "second"):
        run(f"%%davsim mine.asc --help\n{text}")
        assert file.read_text().splitlines()[1:] == [text]
    for work in (file.read_text() + "// Added in an editor\n", "// Never a cell's\n"):
        file.write_text(work)
        assert "mine.asc has text that no cell wrote" in error(run("%%davsim mine.asc\nthird"))
        assert file.read_text() == work


@pytest.mark.parametrize(
    ("line", "cause"),
    [("classroom", "ends in .asc"), ("-D 'A", "No closing quotation"), ("no/such.asc", "cannot write no/such.asc")],
)
def test_a_bad_first_line_names_the_cause(run, line, cause):
    assert cause in error(run(f"%%davsim {line}\nint main() {{}}"))


def test_a_notebook_keeps_the_two_ends_of_a_flood(run):
    flood = '#include <cstdio>\nint main() { for (int i = 0; i < 1000000; ++i) printf("line %d\\n", i); }'
    text = printed(run(f"%%davsim --no-page\n{flood}"), "stdout")
    assert text.startswith("line 0\n") and "characters are left out]" in text and "line 999999\n" in text
    assert len(text) < 41_000


def test_the_pages_of_a_loop_stop_at_the_limit_of_a_cell(run):
    cell = run(f"for _ in range(15):\n    %davsim run {EXAMPLES / 'add.asc'}")
    assert 1 < len(pages(cell)) == 15 - printed(cell, "stdout").count(TOO_LARGE) < 15
    assert len(json.dumps(cell)) < 1.1 * MOST_BYTES
    assert pages(run(f"%davsim run {EXAMPLES / 'add.asc'}"))


@pytest.mark.parametrize("kill", [os.killpg, os.kill], ids=["the group, as Jupyter does", "the kernel alone"])
def test_an_interrupt_ends_the_program_and_leaves_the_kernel(run, kill):
    kernel = int(printed(run("print(os.getpid())"), "stdout"))
    started = Path("pid").absolute()

    def interrupt():
        while not started.exists() or not started.read_text():
            time.sleep(0.05)
        kill(kernel, signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    forever = 'int main() { std::ofstream("pid") << getpid(); for (;;) pause(); }'
    assert error(run(f"%%davsim\n#include <fstream>\n#include <unistd.h>\n{forever}")) == "davsim: interrupted"
    assert printed(run("print(os.getpid())"), "stdout") == f"{kernel}\n"
    program = Path("/proc", started.read_text(), "cmdline")
    assert not program.exists() or not program.read_bytes()
