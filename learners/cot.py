"""A GPT-style decoder that writes a chain of thought before its answer."""

from spacetime.nn import DecoderLearner

_CPU_STEPS = 10_000


class CoT(DecoderLearner):
    supervisions = ("steps",)
    reads_chains = True

    def __post_init__(self) -> None:
        # Its lines are the longest, and it needs the fewest.
        if self.preset == "cpu":
            self.steps = self.steps or _CPU_STEPS
        super().__post_init__()


learner = CoT
