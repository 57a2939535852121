"""A problem on a graph from the command line, where the graph is a file or is typed."""

from collections.abc import Sequence

from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.system.notices import warn
from spacetime.core.system.overwriting import is_file
from spacetime.core.system.text import unpacked_name
from spacetime.files.graphs.edge_lists import read_edge_list
from spacetime.files.graphs.graphml import read_graphml
from spacetime.files.graphs.listed import GraphFile
from spacetime.graphs.arguments import INLINE, to_graph_problem
from spacetime.graphs.problems import GraphProblem, GraphSignature

_OTHER_FORMATS = (".gml", ".gexf", ".dot", ".gv", ".net", ".mtx", ".json", ".adjlist", ".g6")


def read_graph(path: str, *, is_directed: bool) -> GraphFile:
    """Return the graph in a file. GraphML says if it is directed, and an edge list does not."""
    suffix = unpacked_name(path).suffix.lower()
    if suffix in _OTHER_FORMATS:
        advice = "Convert it, as with networkx.write_graphml"
        raise SpacetimeError(f"a graph is read from GraphML or an edge list. {advice}", path)
    if suffix in (".graphml", ".xml"):
        return read_graphml(path)
    return read_edge_list(path, is_directed=is_directed)


def given_graph_problem(
    signature: GraphSignature, arguments: Sequence[str] | None, path: str | None = None
) -> tuple[GraphProblem, list[str] | None]:
    """Return the problem, and the nodes' names if they have any. `path` stands for the graph."""
    given: list[object] = list(arguments or ())
    if len(given) == 1 and INLINE.match(text := str(given[0])) and not is_file(text):
        given = [word.strip("'") for word in text.split()] if signature.parameters[1:] else given
    kinds = [kind for _, kind in signature.parameters]
    place, names = kinds.index("graph"), None
    if path is not None:
        given.insert(place, path)
    if len(given) != len(kinds):
        raise SpacetimeError(
            f"found {len(given)} inputs, and the model takes {signature.outline()}"
        )
    if is_file(source := str(given[place])) or source == "-":
        found = read_graph(source, is_directed=signature.is_directed)
        given[place], names = found.graph, found.names
    elif not INLINE.match(source):
        advice = "Name a GraphML file or an edge list, or type one, as in 3:0-1,1-2=5"
        raise SpacetimeError(f"there is no file {shorten(source)!r}. {advice}")
    if names:
        warn(f"the nodes are numbered from 0 as they first occur: {shorten(', '.join(names[:20]))}")
        for number in (k for k, kind in enumerate(kinds) if kind == "node"):
            if given[number] in names:
                given[number] = names.index(str(given[number]))
            elif not str(given[number]).isdecimal():
                raise SpacetimeError(f"no node is called {shorten(str(given[number]))!r}", source)
    return to_graph_problem(signature, given), names
