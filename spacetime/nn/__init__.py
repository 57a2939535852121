"""The kit for writing learners: the training loop, layers, batching and saving weights.

The bundled learners use only this, `spacetime.nn.intervals`, `spacetime.search` and the
top-level names. Importing it imports torch.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from spacetime.analysis.fairness import require_fair
from spacetime.core.examples import thinned
from spacetime.core.mutation import mutate
from spacetime.nn.attention import TransformerBlock, position_angles, sinusoids
from spacetime.nn.automaton import Automaton
from spacetime.nn.automaton_cells import Ingredients
from spacetime.nn.cell_maps import CellEmbedding, CellMap, Cells
from spacetime.nn.checks import require_plain_box, require_positive
from spacetime.nn.decoder_learner import DecoderLearner, DecoderObjective, DecoderPass
from spacetime.nn.lattice_learner import (
    LatticeBody,
    LatticeLearner,
    LatticeNet,
    encoding_with_most_axes,
)
from spacetime.nn.lines import Lines
from spacetime.nn.loop import Schedule, optimize, seeded
from spacetime.nn.predictors import TorchPredictor
from spacetime.nn.rounded_rules import RoundedRule
from spacetime.nn.weights import count_parameters, load_module, module_weights

if _TYPE_CHECKING:
    from spacetime.api.formats import Format
else:

    def __getattr__(name: str) -> object:
        if name == "Format":  # it loads tasks and trains rules, so it lies above this layer
            return _import_module("spacetime.api.formats").Format
        raise AttributeError(f"module 'spacetime.nn' has no attribute {name!r}")


__all__ = [
    "Automaton",
    "CellEmbedding",
    "CellMap",
    "Cells",
    "DecoderLearner",
    "DecoderObjective",
    "DecoderPass",
    "Format",
    "Ingredients",
    "LatticeBody",
    "LatticeLearner",
    "LatticeNet",
    "Lines",
    "RoundedRule",
    "Schedule",
    "TorchPredictor",
    "TransformerBlock",
    "count_parameters",
    "encoding_with_most_axes",
    "load_module",
    "module_weights",
    "mutate",
    "optimize",
    "position_angles",
    "require_fair",
    "require_plain_box",
    "require_positive",
    "seeded",
    "sinusoids",
    "thinned",
]
