"""Whether a writer says anything around a quotation. One who does not is taken to say what it says.

`tokens` and `parts` are from `separate_quotations`. Each answer is (documents,), and true where nothing is quoted.
"""

import numpy as np

from ingroup.documents import Section
from ingroup.native.jit import Array, kernel
from ingroup.text.characters import SENTENCE
from ingroup.text.tokens import Spans, Tokens

TITLE, TITLE_OR_LINK = int(Section.TITLE), int(Section.TITLE | Section.LINK)
NOT_PROSE = TITLE_OR_LINK | SENTENCE  # in a menu, nearly every word starts a line
LEAST_OWN_WORDS = 6  # of prose, which frame a quotation wherever they stand
ENDS_REMARK = np.array([chr(byte) in ".!?:" for byte in range(256)])


def have_own_words(tokens: Tokens, parts: Spans) -> Array:
    """Which documents have any word of their own, besides titles and links."""
    return have_unmarked(tokens.marks, *parts, TITLE_OR_LINK, 1)


def are_framed(tokens: Tokens, parts: Spans) -> Array:
    """Which documents have some prose or a remark, however short. Headings and menus above a quotation are neither."""
    remarks = have_remarks(tokens.texts.data, tokens.start, tokens.end, tokens.marks, *parts)
    return np.asarray(remarks | have_unmarked(tokens.marks, *parts, NOT_PROSE, LEAST_OWN_WORDS))


@kernel
def have_unmarked(marks: Array, first: Array, last: Array, ignored: int, least: int) -> Array:
    """Which documents have `least` tokens of their own with none of the `ignored` marks."""
    found = np.ones(len(first) // 2, np.bool_)
    for document in range(len(found)):
        if last[2 * document + 1] > first[2 * document + 1]:
            count = 0
            for token in range(first[2 * document], last[2 * document]):
                count += marks[token] & ignored == 0
            found[document] = count >= least
    return found


@kernel
def have_remarks(data: Array, start: Array, end: Array, marks: Array, first: Array, last: Array) -> Array:
    """Which documents have a word of their own. Under a title it must end a sentence, or follow a quotation."""
    found = np.ones(len(first) // 2, np.bool_)
    for document in range(len(found)):
        own, quoted = first[2 * document], first[2 * document + 1]
        if last[2 * document + 1] > quoted:
            found[document], titled = False, marks[own] & TITLE != 0
            for token in range(own, quoted):
                placed = not titled or start[token] > start[quoted] or ENDS_REMARK[data[end[token]]]
                if placed and not marks[token] & TITLE_OR_LINK:
                    found[document] = True
                    break
    return found
