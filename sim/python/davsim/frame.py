"""One of davsim's web pages as the output of a notebook's cell.

The page is compressed to a quarter of its size, and goes in an iframe with a short script that unpacks it.
"""

from __future__ import annotations

import base64
import gzip
import html

MOST_BYTES = 2 * 2**20
"""What the pages of one cell may add to a notebook, which the browser sends whole each time that it saves."""

TOO_LARGE = f"The page is left out: a cell keeps {MOST_BYTES // 2**20} MiB of pages. Write it to a file with --html."

_UNPACK = """<!DOCTYPE html><script>
const bytes = Uint8Array.from(atob("%s"), (letter) => letter.charCodeAt(0));
onload = async () => {
    const page = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
    document.open();
    document.write(page);
    document.close();
};
</script>"""


def framed(page: str) -> str:
    """The frame has an origin of its own, so the page and the notebook share no styles, scripts or cookies."""
    # Without a base, the page's links to its own parts would lead to the notebook's address.
    page = page.replace("<head>", '<head><base href="about:srcdoc">', 1)
    source = html.escape(_UNPACK % base64.b64encode(gzip.compress(page.encode(), 6, mtime=0)).decode())
    style = "width: 100%; height: 720px; border: 0; resize: vertical"
    return f'<iframe title="davsim" sandbox="allow-scripts" style="{style}" srcdoc="{source}"></iframe>'
