"""A GPT-style decoder that is shown answers only."""

from spacetime.nn import DecoderLearner


class SFT(DecoderLearner):
    pass


learner = SFT
