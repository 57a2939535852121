"""Is a long-range dependency the task's, or a mirage of its layout?"""

import importlib as _importlib
import typing as _typing
from importlib import metadata as _metadata

from spacetime.analysis.reports import Report
from spacetime.api.models import animate, evaluate, read_problems, verify
from spacetime.api.tasks import analyze, sample, scratchpad, train
from spacetime.automata import rules as _rules
from spacetime.automata.rules import ExactRule as ExactRule
from spacetime.automata.rules import Rule, compile_rule
from spacetime.automata.substrates import Neighbour, Substrate
from spacetime.core import types as _types
from spacetime.core.descriptions import Description as Description
from spacetime.core.errors import SpacetimeError
from spacetime.core.examples import Batch as Batch
from spacetime.core.notation import arrays as _arrays
from spacetime.core.notation import expressions as _expressions
from spacetime.core.notation.alphabets import Alphabet as Alphabet
from spacetime.core.notation.arrays import Array, Placement, Read
from spacetime.core.notation.arrays import Previous as Previous
from spacetime.core.notation.domains import Domain
from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.functions import lookup, maximum, minimum, symbols, where
from spacetime.core.notation.programs import Program as Program
from spacetime.core.notation.recurrences import Port as Port
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.notation.signatures import Problem as Problem
from spacetime.core.notation.signatures import Signature as Signature
from spacetime.core.space.adjacency import Adjacency, Global, Moore, Offsets, Spacetime, VonNeumann
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.lattices import Box, Lattice
from spacetime.core.space.layouts import Layout
from spacetime.core.space.neighbour_maps import NeighbourMap
from spacetime.core.space.wires import Wires
from spacetime.core.system.folders import PLUGINS as _PLUGINS
from spacetime.core.tasks import Task
from spacetime.files import plugins as _plugins
from spacetime.files.loading import load_model
from spacetime.files.plugins import load_task
from spacetime.files.writing import save_model
from spacetime.graphs import problems as _graphs
from spacetime.graphs.notation import GraphLattice
from spacetime.graphs.notation import NodeValue as NodeValue
from spacetime.supervision.checkpoints import Checkpoint as Checkpoint
from spacetime.supervision.learners import Learner, ProblemLearner
from spacetime.supervision.predictors import Internals as Internals
from spacetime.supervision.predictors import (
    LearnedAutomaton,
    Predictor,
)
from spacetime.supervision.predictors import Trial as Trial
from spacetime.supervision.problem_sets import ProblemSet
from spacetime.supervision.transitions import TransitionSet
from spacetime.training.models import Model
from spacetime.training.records import Training as Training
from spacetime.training.scoring import Evaluation
from spacetime.training.verification import Verification

if str(_PLUGINS) not in __path__:  # in a checkout, where tasks/ and the others lie beside this
    __path__.append(str(_PLUGINS))

Node = _graphs.Node
"""Annotates a parameter, beside a networkx graph, that is one of its nodes."""
Ints = _types.Ints
"""A numpy array of integers."""
Floats = _types.Floats
"""A numpy array of floats."""
Bools = _types.Bools
"""A numpy array of booleans."""
Sizes = _types.Sizes
"""The value of each size, by name: `{"n": 6, "m": 4}`."""
Cell = _types.Cell
"""A tuple of integers: the coordinates of a cell, an offset, or an index."""
TaskSource: _typing.TypeAlias = _plugins.TaskSource
"""A task, its name or file, a function, or examples: an iterable of dicts, or a DataFrame."""
Progress = _types.Progress
"""A function that is called with what is being done, how much is done, and of how much."""
Weights = _rules.Weights
"""A net's parameters, as numpy arrays by name."""
Operand: _typing.TypeAlias = _expressions.Operand
"""An `Expr`, an integer, or a letter of an alphabet."""
Index = _arrays.Index
"""What goes in an array's brackets: an `Expr` or an integer for each axis."""

# These are imported on first use, to keep `import spacetime` quick.
_LAZY = {
    "compare": "comparing",
    "Comparison": "comparing",
    "diagnose": "diagnosing",
    "Diagnosis": "diagnosing",
    "wrap": "diagnosing",
    "suite": "suites",
    "Suite": "suites",
    "discover": "discovering",
    "Discovery": "discovering",
    "explain": "explaining",
    "Explanation": "explaining",
    "export": "exporting",
    "Export": "exporting",
    "ExportedPage": "exporting",
    "inspect": "inspecting",
    "Inspection": "inspecting",
}
__version__: str

if _typing.TYPE_CHECKING:
    from spacetime import results
    from spacetime.api.comparing import compare
    from spacetime.api.diagnosing import diagnose, wrap
    from spacetime.api.discovering import discover
    from spacetime.api.explaining import explain
    from spacetime.api.exporting import export
    from spacetime.api.inspecting import inspect
    from spacetime.api.suites import suite
    from spacetime.files.golly import Export
    from spacetime.layouts.discovering import Discovery
    from spacetime.report.runs.player import ExportedPage
    from spacetime.studies.comparison.summary import Comparison
    from spacetime.studies.diagnosis.diagnosing import Diagnosis
    from spacetime.studies.explanation.guessing import Explanation
    from spacetime.studies.inspection.measuring import Inspection
    from spacetime.studies.suites import Suite
else:

    def __getattr__(name):
        if name == "__version__":
            return _metadata.version("computational-spacetime")
        if name in ("nn", "results", "search"):
            return _importlib.import_module(f"spacetime.{name}")
        if name in _LAZY:
            return getattr(_importlib.import_module(f"spacetime.api.{_LAZY[name]}"), name)
        raise AttributeError(f"module 'spacetime' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__, "__version__"})


# The names that the manual uses. The other types above occur only in their signatures.
__all__ = [
    "Adjacency",
    "Array",
    "Box",
    "Comparison",
    "Diagnosis",
    "Discovery",
    "Domain",
    "Encoding",
    "Evaluation",
    "Explanation",
    "Export",
    "ExportedPage",
    "Expr",
    "Global",
    "GraphLattice",
    "Inspection",
    "Lattice",
    "Layout",
    "LearnedAutomaton",
    "Learner",
    "Model",
    "Moore",
    "Neighbour",
    "NeighbourMap",
    "Node",
    "Offsets",
    "Placement",
    "Predictor",
    "ProblemLearner",
    "ProblemSet",
    "Read",
    "Recurrence",
    "Report",
    "Rule",
    "Spacetime",
    "SpacetimeError",
    "Substrate",
    "Suite",
    "Task",
    "TransitionSet",
    "Verification",
    "VonNeumann",
    "Wires",
    "analyze",
    "animate",
    "compare",
    "compile_rule",
    "diagnose",
    "discover",
    "evaluate",
    "explain",
    "export",
    "inspect",
    "load_model",
    "load_task",
    "lookup",
    "maximum",
    "minimum",
    "read_problems",
    "results",
    "sample",
    "save_model",
    "scratchpad",
    "suite",
    "symbols",
    "train",
    "verify",
    "where",
    "wrap",
]
