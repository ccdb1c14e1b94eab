"""How likely a candidate is to speak of us, them or a threat, and not to be a habit of speech or a mere subject."""

import numpy as np
import polars as pl

from ingroup.features.markers import dictionary
from ingroup.features.markers.identities import identities
from ingroup.features.markers.phrases import Phrases
from ingroup.native.jit import Array
from ingroup.text.identify import likeliest_language
from ingroup.text.lexicon import keys_of
from ingroup.text.tokens import Spans

UNKNOWN = 0.5  # the relevance of any word in a language that has no dictionary
COINED, RARE, PLACE, EVERYDAY = 0.9, 0.25, 0.3, 0.08  # of a word that names no people, creed or harm
MINOR = 0.2  # a share of a word's senses that counts for nothing, whether for or against
RARE_RATE = 3e-6
OVERUSED = 12  # times its ordinary rate, from which a word is fully the group's own
ADOPTED = 50  # and from which it is no mere habit, whatever it means to others
LEAST_RELEVANCE = 0.05
MODIFIER = 0.6  # how much a phrase's other words count, against its last
NOUN = 0.35  # the share of its uses in which a noun shows itself as one
PLACED = 3  # how fast relevance falls with the share of uses as a place
CREDITED = 0.5  # the share of uses in a byline, above which a word is a member's name
FRAMED = 0.2  # the share of uses that take a side, from which any word is relevant


def describe_words(phrases: Phrases, inside: Array) -> pl.DataFrame:
    """The dictionary's row for each word of the lexicon, and how many times its ordinary rate the group uses it."""
    lexicon, words = phrases.tokens.lexicon, phrases.tokens.word
    stems = np.zeros(len(lexicon), np.uint64)
    stems[words] = phrases.keys
    rates = np.bincount(words[inside], minlength=len(lexicon)) / max(inside.sum(), 1)
    return dictionary.look_up(lexicon.keys[: len(lexicon)], stems).with_columns(
        identity=np.isin(lexicon.keys[: len(lexicon)], keys_of(identities())), overuse=pl.Series(rates) / pl.col("rate")
    )


def by_dictionary() -> pl.Expr:
    """The relevance of a word that the dictionary has."""
    naming = pl.sum_horizontal("people", "creed", "harm")
    return pl.max_horizontal(
        ((naming - MINOR) / (1 - 2 * MINOR)).clip(0, 1),
        pl.col("identity") * (1 - pl.col("place")),
        PLACE * pl.col("place"),
        RARE * (pl.col("rate") < RARE_RATE),
        EVERYDAY,
    )


def meanings(uses: pl.DataFrame, phrases: Phrases, inside: Array) -> pl.DataFrame:
    """For each `key`, what its last word names in English, on average over its uses. Its other words count less."""
    spans = Spans(uses["first"].to_numpy(), uses["last"].to_numpy())
    members, offsets = spans.members()
    words = describe_words(phrases, inside).select(
        "people", "harm", "overuse", coined=(~pl.col("defined")).cast(float), known=by_dictionary()
    )[phrases.tokens.word[members]]
    most = {name: np.maximum.reduceat(words[name].to_numpy(), offsets[:-1]) for name in ("known", "overuse")}
    found = words[offsets[1:] - 1].with_columns(
        uses["key"],
        known=pl.max_horizontal("known", pl.Series(MODIFIER * most["known"])),
        overuse=most["overuse"],
        english=in_english(phrases)[uses["document"].to_numpy()],
    )
    return found.group_by("key").mean()


def in_english(phrases: Phrases) -> Array:
    english = np.array([code == "en" for code in phrases.codes] or [False])
    return np.asarray(english[likeliest_language(phrases.tokens, phrases.codes)])


def with_relevance(uses: pl.DataFrame, usage: pl.DataFrame, phrases: Phrases) -> pl.DataFrame:
    """Add `relevance`, from 0 to 1, and `habit` to `usage`, which has the columns of `meanings` and `count_sides`.

    The dictionary vouches for a word that names people, a creed or a harm, if the group uses it far more than others
    do. A word that it lacks must be used as a noun, which interjections, tags and handles are not.
    """
    first, last = uses["first"].to_numpy(), uses["last"].to_numpy()
    noun = phrases.follows("naming", first) | phrases.precedes("acting", last)
    credited = phrases.follows("markup", first) | phrases.precedes("quoted", last)
    syntax = uses.select("key", noun=noun, located=phrases.follows("locating", first), credited=credited)
    as_noun = (pl.col("noun") / NOUN).clip(0.3, 1) ** 2
    meant = (
        pl.max_horizontal("known", COINED * pl.col("coined"), MODIFIER * pl.col("named_threat") / pl.col("settings"))
        * as_noun
    )
    framed = (pl.max_horizontal("ours", "theirs", "feared") - 1) / pl.col("settings") / FRAMED
    overused = (pl.col("overuse").log(OVERUSED)).clip(0.1, 1)
    english = pl.max_horizontal(meant * (1 - pl.col("located")) ** PLACED, framed.clip(0, 1) ** 2) * overused
    found = usage.join(syntax.group_by("key").mean(), "key").with_columns(
        relevance=UNKNOWN + pl.col("english") * (english - UNKNOWN)
    )
    everyday = (pl.col("relevance") < LEAST_RELEVANCE) & (pl.col("overuse") < ADOPTED)
    return found.with_columns(habit=everyday | (pl.col("credited") > CREDITED))
