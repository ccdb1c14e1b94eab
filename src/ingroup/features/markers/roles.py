"""Whether a marker speaks of us, of them or of a threat, from how the group uses it. In doubt it has no role."""

import numpy as np
import polars as pl

from ingroup.features.markers.matcher import openings
from ingroup.features.markers.phrases import Phrases
from ingroup.text.tokens import Spans

LEAST_USES = 1.8  # different sentences that take a side; a hint is part of one
CHANCE = 0.35  # times the square root of all its sentences: so many take a side by chance
LEAD = 2.5  # times as many as take the other side
LEAST_NOUN = 0.1  # the share of its uses that must show a word to be a noun, for a pronoun to stand for it
AHEAD, CLOSE = 8, 4  # tokens after a marker in which a pronoun may stand for it; in which its object may stand
HINT = 0.5  # what such a pronoun or object counts for, against a cue right beside the marker
USUAL_SHARE = 0.06  # the share of uses that have "they" after them, or a word of fear before, by chance
MOSTLY = 0.6  # of a word's senses, or of its uses


def count_sides(uses: pl.DataFrame, phrases: Phrases) -> pl.DataFrame:
    """For each `key`, its number of `settings`, and in how many of them each kind of cue stands by it."""
    first, last, cue = uses["first"].to_numpy(), uses["last"].to_numpy(), phrases.cue
    several = last > first + 1
    opposed = cue("opposite")[first] & several
    acts = phrases.precedes("acting", last) | ~phrases.stop.take(last, mode="clip")
    acts_on_us = acts & phrases.joined[last] & phrases.precedes("object", last + 1, CLOSE)
    harms_us = acts_on_us & phrases.precedes("threat", last, CLOSE)
    found = uses.select(
        "key",
        "setting",
        ours=phrases.follows("own", first) | phrases.precedes("kin", last),
        theirs=phrases.follows("other", first) | phrases.precedes("scorn", last) | harms_us,
        feared=phrases.follows("feared", first),
        named_ours=((cue("own")[first] & several) | cue("kin")[last - 1]) & ~opposed,
        named_theirs=(cue("other")[first] & several) | cue("scorn")[last - 1],
        named_threat=cue("threat")[last - 1],
        opposed=opposed,
        mine=phrases.follows("mine", first),
        they=phrases.precedes("them", last, AHEAD),
        we=phrases.precedes("us", last, AHEAD),
        acts_on_us=acts_on_us,
        in_danger=phrases.near("threat", first, last, CLOSE),
    )
    counts = found.group_by("key", "setting").agg(pl.all().any()).drop("setting").group_by("key")
    return counts.agg(pl.all().sum().cast(float), settings=pl.len())


def role_by_use() -> pl.Expr:
    """From the columns of `count_sides`, `meanings` and `with_relevance`."""
    settings, col = pl.col("settings"), pl.col
    distant = (col("they") - USUAL_SHARE * settings - col("we") + 2 * col("acts_on_us")).clip(0)
    ours, theirs = col("ours") + col("named_ours"), col("theirs") + col("named_theirs")
    # Any word for people has "they" after it. So hints tell little of a common word, and never settle a dispute.
    undisputed = theirs - ours >= (theirs + ours).sqrt()  # by one standard deviation of a sign test
    hints = pl.min_horizontal(HINT * distant, 2 * theirs + 2)
    hinted = theirs + hints * (undisputed & (col("noun") >= LEAST_NOUN))

    def leads(side: pl.Expr, other: pl.Expr) -> pl.Expr:
        return (side >= (CHANCE * settings.sqrt()).clip(LEAST_USES)) & (side >= LEAD * other)

    thing = col("people") < 1 - MOSTLY
    feared = leads(col("feared") + col("named_threat"), ours + theirs + USUAL_SHARE * settings)
    amid_danger = col("in_danger") - LEAST_USES > MOSTLY * settings
    return (
        pl.when(col("harm") >= MOSTLY)
        .then(pl.lit("threat"))
        .when(leads(ours, theirs))
        .then(pl.lit("us"))
        .when(leads(hinted, ours + col("mine")))
        .then(pl.lit("them"))
        .when(thing & (feared | amid_danger))
        .then(pl.lit("threat"))
    )


def with_roles(usage: pl.DataFrame, uses: pl.DataFrame, phrases: Phrases) -> pl.DataFrame:
    """A phrase for people whose own uses do not tell takes the side of its modifiers, and "non-us" are them."""
    usage = usage.with_columns(role=role_by_use())
    sided = usage.filter(pl.col("role") != "threat").select(word=pl.col("key").cast(pl.UInt64), side="role")
    words = modifiers(uses, phrases).join(sided, "word")
    sides = words.group_by("key").agg(pl.col("side").first(), agreed=pl.col("side").n_unique() == 1).filter("agreed")
    side, opposed = pl.col("side"), pl.col("opposed") > 0
    inherited = (
        pl.when(opposed, side == "us").then(pl.lit("them")).when(~opposed, pl.col("people") >= MOSTLY).then(side)
    )
    at_odds = (pl.col("role") == "them") & (inherited == "us") & (pl.col("named_theirs") == 0)
    role = pl.when(at_odds).then(None).otherwise(pl.coalesce("role", inherited))
    return usage.join(sides, "key", "left").with_columns(role=role)


def modifiers(uses: pl.DataFrame, phrases: Phrases) -> pl.DataFrame:
    """For each `key`, the key of each `word` but its last, which counts only after "non" or "anti".

    A group may speak of "our government" and against "big government".
    """
    spans = uses.unique("key", maintain_order=True)
    first, last = spans["first"].to_numpy(), spans["last"].to_numpy()
    members, offsets = Spans(first, last - ~phrases.cue("opposite")[first]).members()
    keys = np.repeat(spans["key"].to_numpy(), np.diff(offsets))
    return pl.DataFrame({"key": keys, "word": openings(phrases.keys[members])})
