"""Edge lists: on each line two nodes, and perhaps a weight. A node alone on a line has no edge."""

import ast
import csv
import re
from collections.abc import Sequence
from itertools import chain, islice

import numpy as np

from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.system.text import Line, decoded_lines
from spacetime.core.types import Ints
from spacetime.files.graphs.listed import GraphFile, ListedGraph

_HEAD, _BLOCK, _LONGEST_DATA = 50, 1 << 14, 1000
_COLUMNS = (
    {"source", "from", "tail", "src", "u", "start", "node1", "source_id", "origin"},
    {"target", "to", "head", "dst", "v", "end", "node2", "target_id", "destination", "dest"},
    {"weight", "w", "cost", "length", "distance", "capacity", "value"},
)
_NO_EDGE = re.compile(r"[\s,;]*($|%|#(?![A-Z/0-9]+[!?]?[,;\t]))")
"""A blank line or a comment, which a spreadsheet's #N/A is not."""
_FORM = "A line has two nodes and perhaps a weight, as in `0 1 5`"


def read_edge_list(path: str, *, is_directed: bool) -> GraphFile:
    lines = (line for line in decoded_lines(path) if not _NO_EDGE.match(line[1]))
    head, found = list(islice(lines, _HEAD)), ListedGraph(path)
    delimiter = _delimiter(head)
    start, places = _header(head, delimiter, path)
    rest = chain(head[start:], lines)
    while block := list(islice(rest, _BLOCK)):
        if (rows := _plain_rows(block, delimiter, places)) is not None:
            found.edges(rows)
            continue
        for number, text in block:
            _enter(found, delimiter, places, (number, text))
    _require_one_kind_of_name(found)
    if not (whole := found.whole(is_directed=is_directed)).graph.count:
        raise SpacetimeError("the file lists no node. For the empty graph, type 0: instead", path)
    return whole


def _plain_rows(
    block: Sequence[Line], delimiter: str | None, places: list[int] | None
) -> Ints | None:
    """Return the edges and their lines if all are plain integers, which numpy reads far sooner."""
    numbers, texts = zip(*block, strict=True)
    try:
        rows = np.loadtxt(
            texts, np.int64, delimiter=delimiter, usecols=places, ndmin=2, comments=None
        )
    except (ValueError, OverflowError):
        return None
    if rows.shape[1] not in (2, 3) or rows[:, :2].min() < 0 or np.abs(rows).max() > 10**17:
        return None
    return np.column_stack([rows, np.ones((len(rows), 3 - rows.shape[1]), int), numbers])


def _enter(found: ListedGraph, delimiter: str | None, places: list[int] | None, line: Line) -> None:
    (number, text), place = line, f"{found.path}:{line[0]}"
    cells = _cells(text, delimiter)
    if places:
        cells = [cells[k] if k < len(cells) else "" for k in places]
    while cells and not cells[-1]:
        cells.pop()
    if len(cells) > 2 and cells[2][:1] == "{":
        cells[2:] = [_networkx_weight(text, place)]
    if len(cells) == 2 < len(places or ()):
        raise SpacetimeError("this edge has no weight. Fill it in, or delete the column", place)
    if delimiter == ";" and cells[2:] and re.fullmatch(r"[1-9]\d{0,2}\.000", cells[2]):
        raise SpacetimeError(f"{cells[2]} may be in thousands. Write it with no point", place)
    if not 0 < len(cells) <= 3 or not all(cells):
        raise SpacetimeError(f"{shorten(text)!r} is no edge. {_FORM}", place)
    if cells[1:]:
        found.edge(cells[0], cells[1], cells[2] if cells[2:] else "1", number)
    else:
        found.node(cells[0], number)


def _delimiter(head: Sequence[Line]) -> str | None:
    """Return what parts a line, or None for spaces, going by the last early line with an edge."""
    bare = (text.partition("{")[0].partition("#")[0].strip() for _, text in reversed(head))
    sample = next((text for text in bare if re.search(r"[\s,;|]", text)), "")
    return next((mark for mark in "\t;,|" if mark in sample), None)


def _cells(text: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return text.partition("#")[0].split()
    return [cell.strip() for cell in next(csv.reader([text], delimiter=delimiter))]


def _header(head: Sequence[Line], delimiter: str | None, path: str) -> tuple[int, list[int] | None]:
    """Return how many lines stand above the edges, and which columns those name, if any."""
    for number, (_, text) in enumerate(head):
        cells = [cell.lower() for cell in _cells(text, delimiter)]
        places = [next((k for k, c in enumerate(cells) if c in names), None) for names in _COLUMNS]
        if None not in places[:2]:
            if places[2] is None and len(cells) == 3 and cells[0]:
                cause = "the third column may be the weight. Call it weight, or delete it"
                raise SpacetimeError(cause, f"{path}:{head[number][0]}")
            return number + 1, [place for place in places if place is not None]
        if cells and cells[0].isdecimal():
            break
    return 0, None


def _networkx_weight(text: str, place: str) -> str:
    """Return the weight in the dict that `networkx.write_edgelist` puts after an edge."""
    try:
        data = text[text.index("{") :][:_LONGEST_DATA].strip('" ')
        return str(ast.literal_eval(data).get("weight", 1))
    except (ValueError, SyntaxError, AttributeError, TypeError, RecursionError):
        raise SpacetimeError(f"{shorten(text)!r} is no edge. {_FORM}", place) from None


def _require_one_kind_of_name(found: ListedGraph) -> None:
    """Raise if a few nodes among numbers are not numbers: those are slips, or an unknown header."""
    if found.names and 2 * len(found.names) <= len(lines := found.first_lines()):
        name, code = next(iter(found.names.items()))
        raise SpacetimeError(
            f"{shorten(name)!r} is no node, since the others are numbers from 0. Start a title "
            "with #, and call the columns source, target and weight",
            f"{found.path}:{lines[code]}",
        )
