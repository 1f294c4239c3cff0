"""Runs the code blocks of the manual in order, and holds the output that they show to the real one."""

import os
import re
from pathlib import Path

import pytest
from tutorial import update as tutorial

DAVSIM = Path(os.environ.get("DAVSIM", tutorial.ROOT / "build/bin/davsim"))


@pytest.mark.parametrize("page", tutorial.RUN_PAGES, ids=lambda page: page.name)
def test_a_page_shows_what_its_commands_print(page):
    shown = tutorial.blocks(page.read_text(encoding="utf-8"))
    assert any(block.language == "sh" for block in shown)
    assert tutorial.refreshed(DAVSIM, shown) == shown, "run docs/tutorial/update.py"


def test_the_tutorial_says_of_its_times_what_they_show():
    page = tutorial.TUTORIAL.read_text(encoding="utf-8")
    times = re.findall(r"^Time +([\d.]+) (us|ms)", page, re.MULTILINE)
    scalar, one_buffer, two_buffers, all_cores = (float(time) * (1000 if unit == "ms" else 1) for time, unit in times)
    assert scalar / one_buffer > 100
    assert one_buffer / two_buffers == pytest.approx(2, rel=0.1)
    assert 1 < two_buffers / all_cores < 48
    assert scalar / all_cores > 2000
    assert int(re.search(r"starting it takes (\d+) %", page)[1]) == pytest.approx(50, abs=10)
    for name in ("[scalar-loop]", "[race]", "[idle-cores]", "[double-buffer]", "Advice        none"):
        assert name in page
