"""Learning the vocabularies of the default method, and its training matrix."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ingroup.features.idf import LEAST_DOCUMENTS, idf
from ingroup.features.ngrams.scoring import accumulate
from ingroup.features.ngrams.terms import BLOCKS, SECTIONS, STRENGTHS, TEXT_BLOCKS, Terms, candidates
from ingroup.native.jit import Array, kernel
from ingroup.native.vectors import VECTOR_WIDTH
from ingroup.text.tokens import Tokens


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """The training matrix as `rows @ expansion`, which is several times smaller than the product."""

    terms: list[Terms]
    priors: dict[str, float]  # added to each block's squared length, so that a short text is not blown up
    rows: sparse.csr_array  # documents by rows
    expansion: sparse.csr_array  # rows by terms


def kinds_of_term(tokens: Tokens) -> list[str]:
    """Titles, links and leads count apart only where the training documents are pages."""
    pages = any(np.mean(np.bincount(tokens.row_ids()[tokens.marks & section != 0], minlength=len(tokens)) > 0) > 0.5
                for section in SECTIONS.values())  # fmt: skip
    return list(BLOCKS if pages else TEXT_BLOCKS)


def design_matrix(
    tokens: Tokens, sources: Array | None = None, least: int = LEAST_DOCUMENTS, bigrams: bool = True
) -> DesignMatrix:
    """A term is kept if `least` `sources` use it: the document or site of each row, where rows are not their own."""
    needed = dict.fromkeys(BLOCKS, least) | ({} if bigrams else {"bigrams": len(tokens.word) + 1})
    terms, counts, expansions = zip(
        *(learn_terms(kind, tokens, sources, needed[kind]) for kind in kinds_of_term(tokens)), strict=True
    )
    squares = dict.fromkeys((BLOCKS[one.kind] for one in terms), np.zeros(len(tokens)))
    for one, count, expansion in zip(terms, counts, expansions, strict=True):
        squares[BLOCKS[one.kind]] = squares[BLOCKS[one.kind]] + squared(count) @ squared(expansion).sum(axis=1)
    priors = {block: float(square.mean() / 2) + 1e-6 for block, square in squares.items()}
    for one, count in zip(terms, counts, strict=True):
        block = BLOCKS[one.kind]
        factors = (STRENGTHS[block] / np.sqrt(squares[block] + priors[block])).astype(np.float32)
        count.data *= np.repeat(factors, np.diff(count.indptr))
    return DesignMatrix(list(terms), priors, sparse.hstack(counts, "csr"), sparse.block_diag(expansions, "csr"))


def learn_terms(
    kind: str, tokens: Tokens, sources: Array | None, least: int
) -> tuple[Terms, sparse.csr_array, sparse.csr_array]:
    keys = candidates(kind, tokens, least)
    every = Terms(kind, keys, np.ones(len(keys), np.float32))
    bounds, numbers = every.expand(tokens.lexicon)
    counts = gain_matrix(every, tokens, len(bounds) - 1)
    documents = source_counts(counts, np.arange(len(tokens)), bounds, numbers, len(keys))
    kept = (documents if sources is None else source_counts(counts, sources, bounds, numbers, len(keys))) >= least
    scales = np.sqrt(idf(len(tokens), documents[kept], smooth=True)).astype(np.float32)
    # Repeated n-grams of one word stay separate entries, as they are in a compiled table.
    valid = np.concatenate([[False], kept])[numbers]
    columns = (np.cumsum(kept) - 1)[numbers[valid] - 1]
    starts = np.concatenate([[0], np.cumsum(valid)])[bounds]
    expansion = as_csr(scales[columns], columns, starts, len(scales))
    used = np.flatnonzero((np.diff(starts) > 0) & (np.bincount(counts.indices, minlength=len(starts) - 1) > 0))
    used = used if kind == "bigrams" else used[np.argsort(tokens.lexicon.keys[used])]
    return Terms(kind, keys[kept], scales), counts[:, used], expansion[used]


def known_words(tokens: Tokens, sources: Array | None = None) -> Array:
    """The keys of the words that a model may hold."""
    return learn_terms("words", tokens, sources, LEAST_DOCUMENTS)[0].keys


def as_csr(values: Array, columns: Array, starts: Array, width: int) -> sparse.csr_array:
    return sparse.csr_array((values, columns.astype(np.int32), starts.astype(np.int32)), (len(starts) - 1, width))


def squared(values: sparse.csr_array) -> sparse.csr_array:
    """Unlike `power`, this leaves repeated entries apart."""
    return as_csr(values.data**2, values.indices, values.indptr, values.shape[1])


def gain_matrix(terms: Terms, tokens: Tokens, width: int) -> sparse.csr_array:
    rows, gains = terms.rows(tokens), np.zeros(len(tokens.word), np.float32)
    first, last = terms.within(tokens.documents)
    table, sums = np.zeros((width, VECTOR_WIDTH), np.float32), np.zeros((len(tokens), VECTOR_WIDTH), np.float32)
    accumulate(rows, first, last, table, gains, tokens.lexicon.scratch(width), np.zeros(1, np.int64), sums)
    places = np.flatnonzero((gains > 0) & (rows > 0))
    return as_csr(gains[places], rows[places], np.searchsorted(places, tokens.offsets), width)


def source_counts(counts: sparse.csr_array, sources: Array, bounds: Array, numbers: Array, terms: int) -> Array:
    """How many sources use each term."""
    order = np.argsort(sources, kind="stable")
    return count_sources(counts.indptr, counts.indices, order, sources.astype(np.int64), bounds, numbers, terms)[1:]


@kernel
def count_sources(
    starts: Array, rows: Array, order: Array, sources: Array, bounds: Array, numbers: Array, terms: int
) -> Array:
    """How many sources use each term, (terms + 1,), where 0 is no term.

    Document `d` is from `sources[d]` and has `rows[starts[d]:starts[d + 1]]`, and `order` sorts the documents by
    source. Row `r` stands for the terms `numbers[bounds[r]:bounds[r + 1]]`.
    """
    seen = np.zeros((terms + 1, 2), np.int32)  # a count, and the last source counted
    for document in order:
        source = sources[document] + 1
        for row in rows[starts[document] : starts[document + 1]]:
            for place in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
                term = numbers[place]
                seen[term, 0] += seen[term, 1] != source
                seen[term, 1] = source
    return seen[:, 0]
