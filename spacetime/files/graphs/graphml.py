"""GraphML, read as it streams past, so that a fault can be given its line."""

from xml.parsers import expat

from spacetime.core.errors import SpacetimeError
from spacetime.core.system.text import decoded_lines
from spacetime.files.graphs.listed import GraphFile, ListedGraph


def read_graphml(path: str) -> GraphFile:
    return _GraphMLReader(path).read()


class _GraphMLReader:
    def __init__(self, path: str) -> None:
        self.path, self.found = path, ListedGraph(path)
        self.parser = parser = expat.ParserCreate("utf-8", namespace_separator=" ")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        self.text: list[str] = []
        parser.CharacterDataHandler = self.text.append
        parser.EntityDeclHandler = lambda *_: self._fail("entities are not read. Write them out")
        self.declared, self.weight_keys = set[str](), set[str]()
        self.is_directed: bool | None = None
        self.key = self.weight = ""
        self.default = "1"
        self.edges = list[tuple[str, str, int]]()
        """The edge whose element is open, if one is."""
        self.waiting = list[tuple[str, str, str, int]]()
        """The edges that come before one of their nodes."""

    def _fail(self, cause: str, line: int | None = None) -> None:
        raise SpacetimeError(cause, f"{self.path}:{line or self.parser.CurrentLineNumber}")

    def read(self) -> GraphFile:
        try:
            for _, text in decoded_lines(self.path):
                self.parser.Parse(text + "\n")
            self.parser.Parse("", True)
        except expat.ExpatError as error:
            self._fail(
                f"this is not well-formed XML: {expat.ErrorString(error.code)}", error.lineno
            )
        if self.is_directed is None:
            self._fail("the file has no <graph>", 1)
        for tail, head, weight, line in self.waiting:
            if stranger := {tail, head} - self.declared:
                self._fail(f"this edge names {min(stranger)!r}, and no <node> has that id", line)
            self.found.edge(tail, head, weight, line)
        return self.found.whole(is_directed=bool(self.is_directed))

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag, line = name.rpartition(" ")[2], self.parser.CurrentLineNumber
        self.text.clear()
        needed = {"node": ["id"], "edge": ["source", "target"], "key": ["id"]}.get(tag, [])
        if missing := [key for key in needed if key not in attributes]:
            self._fail(f"this <{tag}> has no {missing[0]}")
        if tag == "hyperedge" or (tag == "graph" and self.is_directed is not None):
            self._fail("a file holds one plain graph: no second or nested one, and no hyperedge")
        if tag == "graph":
            self.is_directed = attributes.get("edgedefault", "").lower() == "directed"
        elif tag == "key":
            self.key = attributes["id"]
            is_weight = attributes.get("attr.name", self.key).lower() == "weight"
            if is_weight and attributes.get("for", "all") in ("edge", "all"):
                self.weight_keys.add(self.key)
        elif tag == "data":
            self.key = attributes.get("key", "")
        elif tag == "node":
            self.declared.add(attributes["id"])
            self.found.node(attributes["id"], line)
        elif tag == "edge":
            if attributes.get("directed", own := str(self.is_directed).lower()).lower() != own:
                self._fail("this edge is not directed as the graph's edgedefault says")
            self.edges, self.weight = [(attributes["source"], attributes["target"], line)], ""

    def _end(self, name: str) -> None:
        tag, text = name.rpartition(" ")[2], "".join(self.text).strip()
        if tag == "default" and self.key in self.weight_keys:
            self.default = text
        elif tag == "data" and self.key in self.weight_keys:
            self.weight = text
        elif tag == "edge" and self.edges:
            tail, head, line = self.edges.pop()
            edge = tail, head, self.weight or self.default, line
            if {tail, head} <= self.declared:
                self.found.edge(*edge)
            else:
                self.waiting.append(edge)
