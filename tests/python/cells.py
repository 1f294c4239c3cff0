"""Reads the outputs of a notebook's cells."""

import base64
import gzip
import html
import re


def unframed(frame):
    source = re.fullmatch(r'<iframe [^<>]*sandbox="allow-scripts" [^<>]*srcdoc="([^"<>]*)"></iframe>', frame)[1]
    return gzip.decompress(base64.b64decode(re.search(r'atob\("(.*?)"\)', html.unescape(source))[1])).decode()


def printed(cell, stream):
    return "".join(one.text for one in cell.outputs if one.get("name") == stream)


def pages(cell):
    return [unframed(one.data["text/html"]) for one in cell.outputs if one.output_type == "display_data"]


def error(cell):
    return "\n".join(line for one in cell.outputs if one.output_type == "error" for line in one.traceback)
