"""What a report says of a team's decisions."""

from collections import Counter
from typing import Any

import polars as pl

from ingroup.readers.chats import addresses
from ingroup.review import agreement
from ingroup.review.outcome import TeamOutcome
from ingroup.review.report.masking import mask
from ingroup.review.session import ReviewSession
from ingroup.review.store.decisions import Decision

MOST_TEXTS = 200
MOST_DISPUTES = 50  # of those
MOST_ENTRIES = 4  # on each
MOST_CHOICES = 30
MOST_PAIRS = 15


def review_facts(session: ReviewSession) -> dict[str, Any] | None:
    """None if nothing is decided. Texts that were found to be what is sought come first."""
    outcomes = {digest: outcome for digest, outcome in session.log.outcomes().items() if not outcome.skipped}
    if not outcomes:
        return None
    question, verdicts, disputed = session.question, session.log.decided(), list(session.log.disputed())
    decided = sorted(verdicts, key=lambda digest: verdicts[digest].choice not in question.sought)
    listed = {"disputed": disputed[:MOST_DISPUTES], "decided": decided[: MOST_TEXTS - len(disputed[:MOST_DISPUTES])]}
    pages = session.documents_of([*listed["disputed"], *listed["decided"]])
    counts = Counter(dict.fromkeys(question.choices, 0))
    counts.update(entry.choice or "" for entry in on_subject(session).values())
    return {
        "outcomes": outcomes,
        "pages": pages,
        "superseded": set(session.index.earlier["digest"]),
        "listed": {name: [digest for digest in digests if digest in pages] for name, digests in listed.items()},
        "entries": {digest: shown_entries(outcomes[digest]) for digest in pages},
        "totals": {
            "decided": len(decided),
            "disputed": len(disputed),
            "settled": sum(outcome.settled for outcome in outcomes.values()),
            "imported": sum(entry.imported for entry in verdicts.values()),
        },
        "counts": list(counts.items())[:MOST_CHOICES],
        "question": question,
        "subject_notes": session.log.subject_notes(),
        "sought": mask(", ".join(question.sought)),
        "estimates": session.queue.estimates(),
        "agreement": next(
            (one | {"pairs": one["pairs"][:MOST_PAIRS]} for one in agreement.of_log(session.log).values()), None
        ),
        "reviewers": list(dict.fromkeys(entry.reviewer for entry in reversed(session.log.entries()))),
    }


def on_subject(session: ReviewSession) -> dict[str, Decision]:
    """The verdicts, without those that were reached while another group was sought."""
    verdicts = session.log.decided()
    return {digest: entry for digest, entry in verdicts.items() if not session.question.differs_from(entry.subject)}


def with_cleared(ranking: pl.DataFrame, session: ReviewSession | None) -> pl.DataFrame:
    """Add `cleared`: how many of each site's flagged pages people found not to be what is sought."""
    if session is None:
        return ranking.with_columns(cleared=0)
    digests = [digest for digest, entry in on_subject(session).items() if entry.choice not in session.question.sought]
    pages = session.index.documents.filter(
        "flagged", pl.col("digest").is_in(pl.Series(digests, dtype=pl.String).implode())
    )
    counts = dict(pages.group_by(addresses(pl.col("site").cast(pl.String))).len().rows())
    return ranking.with_columns(cleared=addresses(pl.col("site")).replace_strict(counts, default=0))


def shown_entries(outcome: TeamOutcome) -> tuple[list[Any], int]:
    """The latest decisions on a text, with any settlement, and how many more there are."""
    entries = [entry for entry in outcome.entries if entry.choice]
    return entries[-MOST_ENTRIES:], max(0, len(entries) - MOST_ENTRIES)
