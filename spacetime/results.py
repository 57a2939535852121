"""The types of the records within results, such as the rows of an `Evaluation`."""

from spacetime.analysis.fairness import Check, Fairness
from spacetime.analysis.growth import Evidence, Growth
from spacetime.analysis.measures import Measure, StepMeasure, Value
from spacetime.analysis.mirage import Condition, Conditions, Judgement, Verdict
from spacetime.analysis.next_symbol.distances import Order
from spacetime.analysis.next_symbol.radius import NextSymbol, OrderRadius
from spacetime.analysis.one_shot.diameter import FanIn
from spacetime.analysis.pipeline import EncodingReport, Judgements, Verdicts
from spacetime.analysis.price import Price
from spacetime.comparison.jobs import Point, Run
from spacetime.comparison.summary import LearnerSummary, Mean
from spacetime.core.agreement import Agreement, Disagreement
from spacetime.core.examples import ChosenFields
from spacetime.inspection.fourier import Fourier, FourierFit
from spacetime.inspection.pipeline import Attention, History
from spacetime.inspection.probes import Probe
from spacetime.inspection.rules import PortInfluence, Register
from spacetime.inspection.sensitivity import Sensitivity
from spacetime.inspection.trees import Edge
from spacetime.layouts.discovering import Proposal
from spacetime.training.models import Challenge, Longest
from spacetime.training.scoring import Row, Score

__all__ = [
    "Agreement",
    "Attention",
    "Challenge",
    "Check",
    "ChosenFields",
    "Condition",
    "Conditions",
    "Disagreement",
    "Edge",
    "EncodingReport",
    "Evidence",
    "Fairness",
    "FanIn",
    "Fourier",
    "FourierFit",
    "Growth",
    "History",
    "Judgement",
    "Judgements",
    "LearnerSummary",
    "Longest",
    "Mean",
    "Measure",
    "NextSymbol",
    "Order",
    "OrderRadius",
    "Point",
    "PortInfluence",
    "Price",
    "Probe",
    "Proposal",
    "Register",
    "Row",
    "Run",
    "Score",
    "Sensitivity",
    "StepMeasure",
    "Value",
    "Verdict",
    "Verdicts",
]
