"""The immutable plan that passage ranking and the answer operations execute."""

from dataclasses import dataclass
from typing import NamedTuple

from desktop_app.messages import Language
from desktop_app.results import Chip, Reading
from desktop_app.search.query.plan import QueryPlan
from desktop_app.search.question.answer_types import OPEN_TYPES, AnswerType
from desktop_app.search.question.concepts import Concept
from desktop_app.search.scope.resolver import Scope
from desktop_app.text.periods import Period
from desktop_app.text.quantities import Quantity

SCOPE_CHIP_KEY = "scope"


class SectionReference(NamedTuple):
    text: str  # as typed
    kind: str  # "clause", "article", "chapter", "条" and so on; empty for "§"
    number: str  # as in `Section.number`
    items: tuple[str, ...] = ()  # ("a", "ii") for 3.2(a)(ii)


@dataclass(frozen=True)
class QuestionPlan:
    query: QueryPlan  # its intent, corrections and document filter
    text: str  # the question without query syntax, as the user worded it
    language: Language
    scope: Scope
    # `text` with each document's name reduced to its type, and completed from earlier turns in a follow-up.
    asking_text: str
    concepts: tuple[Concept, ...]
    answer_type: AnswerType
    periods: tuple[Period, ...]  # that `asking_text` names
    quantities: tuple[Quantity, ...]  # that `asking_text` gives, apart from `periods`
    section_reference: SectionReference | None
    previous: QuestionPlan | None  # the question that this one follows up

    @property
    def reading(self) -> Reading:
        return self.query.reading

    @property
    def standalone_text(self) -> str:
        """The question as it reads without the turns before it."""
        return f"{self.scope.text} {self.asking_text}".strip() if self.previous else self.text

    @property
    def chips(self) -> list[Chip]:
        """What was inferred from the question: corrections, a date filter and the scope."""
        names = [document.name for document in self.scope.documents]
        read_as = ", ".join(names[:3]) + (f" +{len(names) - 3}" if names[3:] else "")
        scope_chips = [Chip(SCOPE_CHIP_KEY, "scope", self.scope.text, read_as)] if self.scope.text else []
        return self.reading.chips + scope_chips

    @property
    def is_open(self) -> bool:
        return self.answer_type in OPEN_TYPES
