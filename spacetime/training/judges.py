"""A model that gives a verdict on a word by parting it, and running an automaton on the parts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, final

import numpy as np

from spacetime.core.conversion import to_problem
from spacetime.core.errors import SpacetimeError, TooLargeError
from spacetime.core.notation.signatures import Answer, Problem, Signature
from spacetime.core.notation.styles import values_to_text
from spacetime.core.notation.templates import Judging, Template
from spacetime.core.types import Ints, Progress, Sizes
from spacetime.training.models import AutomatonModel, Model


@final
@dataclass(eq=False, kw_only=True, repr=False)
class Judge(Model):
    """Parts a word by a template, and runs an `automaton` on the parts.

    The parting, and any comparing of the automaton's answer with the word's last part, are done
    here and not by cells. The signature is of the whole word. So are the record and the status,
    which the automaton shares.
    """

    automaton: AutomatonModel

    @classmethod
    def around(cls, automaton: Model, signature: Signature) -> "Judge":
        """Return the judge that takes this signature's words."""
        if not isinstance(automaton, AutomatonModel):
            raise SpacetimeError("only an automaton can be run on a word's parts")
        return cls(
            origin=automaton.origin,
            training=automaton.training,
            signature=signature,
            recurrences=None,
            weights=automaton.weights,
            structure=automaton.structure,
            automaton=automaton,
        )

    @property
    def status(self) -> Literal["exact", "not exact", "untested"]:
        return self.automaton.status

    def _check_status(self, inexact: bool) -> None:
        self.automaton._check_status(inexact)

    @property
    def no_rule(self) -> str:
        return "this model parts each word outside its automaton, and is no rule on whole words"

    @cached_property
    def _parts(self) -> Signature:
        """The automaton's signature without the template, so that one operand is not parted."""
        return self.automaton.signature.bare()

    @property
    def template(self) -> Template:
        assert self.automaton.signature.template is not None
        return self.automaton.signature.template

    @property
    def verdicts(self) -> Judging:
        assert self.template.verdicts is not None
        return self.template.verdicts

    def describe(self) -> str:
        """Return what is done outside the automaton, as sentences."""
        template, (output,) = self.template, self.signature.outputs
        member, other = (
            values_to_text(output, self.signature.styles[output.name], np.array([value]), pad=False)
            for value in (self.verdicts.member, self.verdicts.other)
        )
        operands = ", ".join(template.prompt.names)
        if self.verdicts.compares:
            last = template.word.names[-1]
            test = f"its {last} is the automaton's answer to {operands}"
            outside = "The parting and the comparing are"
        else:
            test, outside = f"the automaton accepts {operands}", "The parting is"
        return (
            f'A word gets the answer {member} if it fits "{template.word.text}" and {test}, and '
            f"otherwise {other}. {outside} done outside the automaton."
        )

    def _outputs(
        self, sizes: Sizes, inputs: Ints, engine: str, net: bool, device: str, progress: Progress
    ) -> Ints:
        (array,), found = self.signature.inputs, np.full((len(inputs), 1), self.verdicts.other)
        texts = (values_to_text(array, "symbols", row, pad=True) for row in inputs)
        posed = {row: some for row, text in enumerate(texts) if (some := self._posed(text))}
        problems = [problem for problem, _ in posed.values()]
        answers = self.automaton.answers(
            problems, engine=engine, net=net, device=device, progress=progress
        )
        for (row, (_, last)), answer in zip(posed.items(), answers, strict=True):
            if self._bears_out(answer, last):
                found[row] = self.verdicts.member
        return found

    def _posed(self, text: str) -> tuple[Problem, str] | None:
        """Return the automaton's problem and the word's last part, or None if it is malformed."""
        template = self.template
        if (parts := template.word.part(text)) is None or not template.is_well_formed(parts):
            return None
        operands = [template.read(place, parts[place]) for place in range(len(template.operands))]
        try:
            return to_problem(self._parts, operands), parts[-1]
        except TooLargeError:
            raise
        except SpacetimeError:  # a part has a symbol, or a length, that no member's has
            return None

    def _bears_out(self, answer: Answer, last: str) -> bool:
        if not self.verdicts.compares:
            return bool(answer[0].item())
        signature, result = self.automaton.signature, self.template.result
        (output,) = signature.outputs
        return result.agree(result.write(output, signature.styles[output.name], answer[0]), last)
