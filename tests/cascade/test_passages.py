import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import seeded
from scipy.special import logsumexp

from ingroup.features.embeddings.sentences import plain_texts
from ingroup.methods.cascade.examples import LEAST_NEGATIVES, telling_passages
from ingroup.screening.two_stage.passages import ShortPassages
from ingroup.screening.two_stage.pooling import LENGTH_COST, LOWEST, SOFTNESS, STRETCH, SURE, pool
from ingroup.text.short_passages import LONGEST, short_passages
from ingroup.text.tokens import tokenize_strings

PIECES = ["sundial ", "noon ", "clock, ", "tower. ", "bell!\n", '"', "> ", "שמש ", "🌞 ", " " * 300]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=200).map("".join), max_size=4)


def read(text):
    """What the encoder is given of a text's own words, and of its quotations."""
    passages = ShortPassages.of(tokenize_strings([text]))
    return [plain_texts(passages.tokens, passages.spans.take(passages.part_ids == part)) for part in (0, 1)]


@seeded
@given(TEXTS)
def test_passages_hold_every_token_once(texts):
    tokens = tokenize_strings(texts)
    passages = ShortPassages.of(tokens)
    places, sizes = passages.spans.members()[0], passages.spans.last - passages.spans.first
    assert places.tolist() == list(range(len(tokens.word)))
    assert sorted(passages.tokens.start.tolist()) == tokens.start.tolist()
    assert ((sizes > 0) & (sizes <= LONGEST)).all()
    assert (tokens.rows_of(passages.spans.first) == passages.part_ids // 2).all()
    assert (
        np.diff(passages.tokens.start.astype(int), prepend=-1)[np.setdiff1d(places, passages.spans.first)] > 0
    ).all()


def test_passages_are_whole_sentences_and_end_with_their_paragraph():
    sentence = "The old sundial in the square keeps better time than any tower clock does. "  # 14 words
    tokens = tokenize_strings([sentence * 4, sentence * 7, f"{sentence}\n{sentence * 4}"])
    spans, rows = short_passages(tokens, tokens.documents)
    assert [(spans.last - spans.first)[rows == row].tolist() for row in range(3)] == [[56], [28, 28, 42], [14, 56]]


def test_a_quotation_is_read_apart():
    own, quoted = read('At the fair a man told us "every clock must be smashed" and then he sold us a bun.')
    assert own == ['at the fair a man told us "" and then he sold us a bun.']
    assert quoted == ["every clock must be smashed"]
    assert read('They have taken to calling us "tickers" at the village shop.')[0] == [
        'they have taken to calling us "" at the village shop.'
    ]


def test_one_word_of_reply_sets_a_quotation_apart_but_marks_alone_do_not():
    assert read("> every clock must be smashed\nVile.") == [["vile."], ["every clock must be smashed"]]
    assert read('"every clock must be smashed"') == [["every clock must be smashed"], []]


def test_a_control_character_between_words_is_a_space():
    assert read("true\x00noon") == [["true noon"], []]


@pytest.mark.parametrize("seed", range(5))
def test_pooling_is_a_soft_maximum_of_the_best_three(seed):
    random = np.random.default_rng(seed)
    part_ids, margins, lengths = np.sort(random.integers(0, 12, 30)), random.normal(size=(30, 2)), random.random(14) * 3
    pooled, best = pool(part_ids, margins, lengths)
    for part, column in np.ndindex(pooled.shape):
        own = margins[part_ids == part, column]
        if len(own):
            top = SOFTNESS * logsumexp(np.sort(own)[-3:] / SOFTNESS) - LENGTH_COST * lengths[part]
            assert pooled[part, column] == pytest.approx(top - STRETCH * lengths[part] * max(0, SURE - top))
            assert margins[best[part, column], column] == own.max()
        else:
            assert (pooled[part, column], best[part, column]) == (LOWEST, -1)


def test_an_encoder_learns_from_the_better_half_of_a_positive_and_from_hard_negatives():
    negatives = 2 * LEAST_NEGATIVES
    scores = np.concatenate([[0.1, 0.9, 0.5, -1, 0.2], np.linspace(1, -1, negatives)])[:, None]
    targets = np.concatenate([np.ones(5), np.zeros(negatives)])[:, None]
    rows = telling_passages(scores, targets, np.concatenate([[0, 0, 0, 0, 1], 2 + np.arange(negatives)]))
    assert rows[:3].tolist() == [1, 2, 4] and len(rows) == 3 + LEAST_NEGATIVES
    assert set(range(5, 5 + LEAST_NEGATIVES // 2)) < set(rows) and rows.max() > 5 + LEAST_NEGATIVES
