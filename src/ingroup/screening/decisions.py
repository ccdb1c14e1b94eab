"""From scored passages to a decision on each document."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ingroup.native.checks import ascending, expect, expect_array
from ingroup.native.jit import Array, inlined, kernel
from ingroup.screening.curve import AS_TRAINED, OperatingPoint
from ingroup.screening.passages import SEVERAL, ScoredPassages
from ingroup.screening.rule import PassageScores
from ingroup.text.framing import are_framed
from ingroup.text.language_filter import ACCEPTED, NO_WORDS, UNKNOWN_LANGUAGE
from ingroup.text.passages import LONGEST_WHOLE, PASSAGE
from ingroup.text.tokens import Spans

MARKER_SLOPE = 1.5


class Decisions(NamedTuple):
    """A value for each document."""

    skip_reason: Array
    strongest: Array  # the passage that gives its scores
    shown: Array  # the passage that explains it
    lead: Array  # of its best passage over the threshold for a flag; above 0 it is flagged
    quoted: Array
    militancy: Array


@dataclass(frozen=True, eq=False)
class Thresholds:
    """What turns each key, by a passage's length. Between two lengths the strength needed is interpolated."""

    lengths: Array
    strength: Array
    markers: Array
    slope: float  # of the gate, for each unit of strength
    usual_length: float  # of the longer documents in training; a longer one has more chances of a false flag
    length_cost: float = 0.15  # of strength, for each factor of e by which a document is longer than that
    longest: float = 2000  # length that is counted
    power: float = 1.0  # to which a militancy under 1 is raised, which keeps its order

    def decide(self, passages: ScoredPassages, ratings: list[float], point: OperatingPoint = AS_TRAINED) -> Decisions:
        """Training sets its budget by this, and a scan flags by it."""
        scores, (leads, spare) = passages.scores, self.surplus(passages.scores, passages.spans)
        sizes = (passages.parts.last - passages.parts.first)[passages.part_ids]
        if self.strength[-1] > self.strength[0]:  # a model of posts asks as much of a page's paragraph as of the page
            leads = np.minimum(leads, scores.strength - np.interp(sizes, self.lengths, self.strength))
        leads -= self.cost_of_length(sizes, self.usual_length)
        margins = np.where((scores.voice > 0) & (spare >= 0), leads - point.rise, -np.inf)
        if point.alone is not None:
            needed = np.interp(sizes, self.lengths, point.alone)
            needed += self.cost_of_length(sizes, min(self.usual_length, PASSAGE))
            margins = np.maximum(margins, scores.strength - needed)
        framed = are_framed(passages.tokens, passages.parts)
        judged, skip_reason = judged_passages(passages.part_ids, passages.grades, len(framed))
        by_passage = passages.part_ids, passages.grades, judged, scores.voice, leads, margins, spare
        return Decisions(skip_reason, *decide(*by_passage, degrees(scores, ratings), framed, self.slope, self.power))

    def cost_of_length(self, sizes: Array, free: float) -> Array:
        """The strength that a passage needs besides, for each size of its part, of which `free` tokens cost nothing."""
        return np.asarray(self.length_cost * log_excess(np.minimum(sizes, self.longest), free))

    def surplus(self, scores: PassageScores, spans: Spans) -> tuple[Array, Array]:
        """Each passage's strength and count of markers, less what its length needs."""
        sizes = spans.last - spans.first
        needed = self.markers[self.lengths[:-1].searchsorted(sizes)]
        return scores.strength - np.interp(sizes, self.lengths, self.strength), scores.markers - needed

    def check(self) -> None:
        expect_array(self.lengths, "lengths of passages", np.int64, None, low=1)
        expect_array(self.strength, "thresholds", np.float64, len(self.lengths), low=0)
        expect_array(self.markers, "counts of markers", np.int64, len(self.lengths), low=SEVERAL, high=LONGEST_WHOLE)
        expect(len(self.lengths) and ascending(self.lengths) and self.slope > 0 and 0 < self.power <= 1, "thresholds")
        expect(min(self.usual_length, self.longest) >= 1 and self.length_cost >= 0, "cost of length")


def log_excess(sizes: Array, usual: float) -> Array:
    """By how many factors of e each size exceeds the usual one."""
    return np.log(sizes / usual, out=np.zeros(len(sizes)), where=sizes > usual)


def degrees(scores: PassageScores, ratings: list[float]) -> Array:
    """Always above 0, so that the gate alone can order passages that have no markers or the lowest rating."""
    if not ratings:
        return np.asarray(1 + scores.weight)
    shift = min(ratings[0], 0)
    return np.asarray(np.maximum(scores.raw[:, -1] - shift, 0.05 * (ratings[1] - shift)))


@inlined
def sigmoid(value: float) -> float:
    return float(1 / (1 + np.exp(-value)))


@kernel
def judged_passages(part_ids: Array, grades: Array, documents: int) -> tuple[Array, Array]:
    """Which passages count, (passages,), and the skip reason of each document, (documents,).

    One of an uncertain language counts unless its document has a foreign passage and no plainly known one.
    """
    seen = np.zeros(documents, np.uint8)  # a bit for each grade
    for passage in range(len(grades)):
        seen[part_ids[passage] // 2] |= 1 << grades[passage]
    foreign = (seen & (1 << UNKNOWN_LANGUAGE) != 0) & (seen & (1 << ACCEPTED) == 0)
    judged, skip_reason = np.empty(len(grades), np.bool_), np.full(documents, NO_WORDS, np.uint8)
    for passage in range(len(grades)):
        document, grade = part_ids[passage] // 2, grades[passage]
        judged[passage] = grade != UNKNOWN_LANGUAGE and grade != NO_WORDS and not foreign[document]
        if grade != NO_WORDS:
            skip_reason[document] = UNKNOWN_LANGUAGE if foreign[document] else ACCEPTED
    return judged, skip_reason


@inlined
def has_own_voice(part_ids: Array, grades: Array, leads: Array, first: int, last: int) -> bool:
    """Whether a document's own words have the voice on the whole."""
    voice = 0.0
    for passage in range(first, last):
        if part_ids[passage] % 2 == 0:
            voice += leads[passage] if grades[passage] != UNKNOWN_LANGUAGE else -1.0
    return voice > 0


@kernel
def decide(
    part_ids: Array,
    grades: Array,
    judged: Array,
    voices: Array,
    leads: Array,
    margins: Array,
    spare: Array,
    degrees: Array,
    framed: Array,
    slope: float,
    power: float,
) -> tuple[Array, Array, Array, Array, Array]:
    """The later arrays of Decisions. `framed` is (documents,), and the other arguments are (passages,).

    `leads` is a passage's strength less its trained threshold, `margins` by how much it earns a flag, `spare` its
    markers less those needed, and `degrees` its militancy before the gate. Document `d` has the `part_ids` 2d, for its
    own words, and 2d + 1.
    """
    count, last = len(framed), 0
    strongest, shown = np.zeros(count, np.int64), np.zeros(count, np.int64)
    lead, quoted, militancy = np.empty(count), np.zeros(count, np.bool_), np.zeros(count)
    for document in range(count):
        first = last
        while last < len(part_ids) and part_ids[last] // 2 == document:
            last += 1
        own_voice, lead[document] = has_own_voice(part_ids, grades, leads, first, last), -np.inf
        strongest[document] = shown[document] = min(first, len(part_ids) - 1)
        best, best_quoted = (False, -1.0), 0.0
        for passage in range(first, last):
            if not judged[passage]:
                continue
            turned = margins[passage] > 0
            degree = (
                degrees[passage]
                * sigmoid(slope * min(leads[passage], voices[passage]))
                * sigmoid(MARKER_SLOPE * (spare[passage] + 0.5))
            )
            if part_ids[passage] % 2 == 1 and framed[document] and not own_voice:
                if turned and degree > best_quoted:
                    quoted[document], shown[document], best_quoted = True, passage, degree
                continue
            lead[document] = max(lead[document], margins[passage])
            if (turned, degree) > best:
                best, strongest[document], militancy[document] = (turned, degree), passage, degree
        if power != 1 and militancy[document] < 1:
            militancy[document] **= power
        quoted[document] &= lead[document] <= 0
        if not quoted[document]:
            shown[document] = strongest[document]
    return strongest, shown, lead, quoted, militancy
