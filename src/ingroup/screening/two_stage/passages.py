"""Cutting documents into the passages that the two stages score."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ingroup.native.jit import Array, kernel
from ingroup.screening.decisions import judged_passages
from ingroup.text.framing import have_own_words
from ingroup.text.language_filter import ACCEPTED, LanguageFilter
from ingroup.text.mail import own_bodies
from ingroup.text.passages import PASSAGE
from ingroup.text.quotations import separate_quotations
from ingroup.text.short_passages import short_passages
from ingroup.text.tokens import Spans, Tokens


class ShortPassages(NamedTuple):
    tokens: Tokens  # with quoted words set apart
    parts: Spans  # two for each document: its own words, then those that it quotes
    spans: Spans
    part_ids: Array  # of each passage

    @classmethod
    def of(cls, written: Tokens) -> "ShortPassages":
        """A document that is nothing but quotation, apart from titles and links, is all its writer's own."""
        tokens, parts = separate_quotations(written)
        bare = np.flatnonzero(~have_own_words(tokens, parts))
        if len(bare):
            places = tokens.documents.take(bare).members()[0]
            for moved, original in zip(tokens.columns, written.columns, strict=True):
                moved[places] = original[places]
            parts.last[2 * bare] = parts.first[2 * bare + 1] = parts.last[2 * bare + 1]
        return cls(tokens, parts, *passages_of(tokens, parts))

    @property
    def part_sizes(self) -> Array:
        """The tokens in each part's passages."""
        return np.bincount(self.part_ids, self.spans.last - self.spans.first, len(self.parts.first))

    def take(self, rows: Array) -> "ShortPassages":
        return ShortPassages(self.tokens, self.parts, self.spans.take(rows), self.part_ids[rows])

    def in_known_language(
        self, language_filter: LanguageFilter, are_suspect: Callable[[Tokens, Spans], Array]
    ) -> tuple["ShortPassages", Array]:
        """The passages that a model can judge, and each document's skip reason.

        Known sentences in a foreign passage are judged only if suspect: a harmless one says nothing of the rest.
        """
        grades = language_filter.grade(self.tokens, self.spans)
        judged, skip_reason = judged_passages(self.part_ids, grades, len(self.tokens))
        if judged.all():
            return self, skip_reason
        known, foreign = self.take(np.flatnonzero(judged)), self.take(np.flatnonzero(~judged))
        spans, rows = language_filter.known_sentences(self.tokens, foreign.spans)
        if len(rows) and (suspect := are_suspect(self.tokens, spans)).any():
            part_ids = foreign.part_ids[rows[suspect]]
            known, skip_reason[part_ids // 2] = known.with_more(spans.take(suspect), part_ids), ACCEPTED
        return known, skip_reason

    def with_more(self, spans: Spans, part_ids: Array) -> "ShortPassages":
        both = Spans(*map(np.concatenate, zip(self.spans, spans, strict=True)))
        joined = ShortPassages(self.tokens, self.parts, both, np.concatenate([self.part_ids, part_ids]))
        return joined.take(both.first.argsort())

    def surroundings(self, rows: Array) -> Spans:
        """Around each of these passages, as much of its part as a movement's voice is judged on."""
        return Spans(*widen(rows, *self.spans, self.part_ids, *self.parts))


def passages_of(tokens: Tokens, parts: Spans) -> tuple[Spans, Array]:
    """With the part of each. A mail's header is cut apart from its body, which it would water down."""
    rows, bodies = own_bodies(tokens, Spans(parts.first[::2], parts.last[::2]))
    if not rows:
        return short_passages(tokens, parts)
    own = 2 * np.array(rows)
    pieces = Spans(np.insert(parts.first, own + 1, bodies), np.insert(parts.last, own, bodies))
    spans, piece_ids = short_passages(tokens, pieces)
    return spans, np.insert(np.arange(len(parts.first)), own, own)[piece_ids]


@kernel
def widen(rows: Array, first: Array, last: Array, part_ids: Array, begins: Array, ends: Array) -> tuple[Array, Array]:
    """For passages `rows` of the spans `first` to `last`: PASSAGE tokens, within the parts `begins` to `ends`."""
    starts, stops = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    for place, row in enumerate(rows):
        begin, end = begins[part_ids[row]], ends[part_ids[row]]
        starts[place] = max(begin, min((first[row] + last[row] - PASSAGE) // 2, end - PASSAGE))
        stops[place] = min(end, starts[place] + PASSAGE)
    return starts, stops
