"""What the page of a model needs from it, whichever kind of lattice it has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from spacetime.report.runs.panels import Panel
from spacetime.training.models import Model

OFFERED = 12
"""How many problems a page lists, where it cannot check the domain itself."""


@dataclass(frozen=True)
class InputBox:
    name: str
    hint: str
    has_rows: bool = False


class Play(ABC):
    """A model and its first problem, which is typed as `texts`, or for `run` as `line`."""

    model: Model
    texts: list[str]
    line: str
    answer: str
    source: str | None
    """What `explain` prints."""
    domain_text: str

    @abstractmethod
    def data(self) -> dict[str, Any]:
        """Return the rule, and the checks on an input, as the page's scripts read them."""

    @abstractmethod
    def panels(self, legend: Mapping[str, str]) -> list[Panel]: ...

    @abstractmethod
    def fields(self, legend: Mapping[str, str]) -> list[InputBox]: ...

    @abstractmethod
    def offered(self) -> list[list[str]] | None:
        """Return the texts of the only problems to answer, or None if the page can check any."""
