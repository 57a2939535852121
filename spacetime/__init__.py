"""Is a long-range dependency the task's, or a mirage of its layout?"""

from spacetime.analysis.pipeline import analyze
from spacetime.api import evaluate, train, verify
from spacetime.automata.rules import Rule, Weights, compile_rule
from spacetime.automata.substrates import Neighbour, Substrate
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.arrays import Array, Placement, Read
from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.functions import lookup, maximum, minimum, symbols, where
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.notation.signatures import Signature
from spacetime.core.space.adjacency import Adjacency, Global, Moore, Offsets, Spacetime, VonNeumann
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.lattices import Box, Lattice
from spacetime.core.space.layouts import Layout
from spacetime.core.system.folders import PLUGINS as _PLUGINS
from spacetime.core.tasks import Task
from spacetime.core.types import Bools, Floats, Ints, Progress, Sizes
from spacetime.files.loading import load_model
from spacetime.files.plugins import load_task
from spacetime.files.writing import save_model
from spacetime.supervision.learners import Learner, ProblemLearner
from spacetime.supervision.predictors import LearnedAutomaton, Predictor
from spacetime.supervision.problem_sets import Batch, ProblemSet
from spacetime.supervision.transitions import TransitionSet
from spacetime.training.models import Model

if str(_PLUGINS) not in __path__:  # in a checkout, where tasks/ and the others lie beside this
    __path__.append(str(_PLUGINS))

Drill, Lesson = ProblemSet, TransitionSet

__all__ = [
    "Adjacency",
    "Array",
    "Batch",
    "Bools",
    "Box",
    "Drill",
    "Encoding",
    "Expr",
    "Floats",
    "Global",
    "Ints",
    "Lattice",
    "Layout",
    "LearnedAutomaton",
    "Learner",
    "Lesson",
    "Model",
    "Moore",
    "Neighbour",
    "Offsets",
    "Placement",
    "Predictor",
    "ProblemLearner",
    "ProblemSet",
    "Progress",
    "Read",
    "Recurrence",
    "Rule",
    "Signature",
    "Sizes",
    "Spacetime",
    "SpacetimeError",
    "Substrate",
    "Task",
    "TransitionSet",
    "VonNeumann",
    "Weights",
    "analyze",
    "compile_rule",
    "evaluate",
    "load_model",
    "load_task",
    "lookup",
    "maximum",
    "minimum",
    "save_model",
    "symbols",
    "train",
    "verify",
    "where",
]
