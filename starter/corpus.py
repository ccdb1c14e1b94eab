"""What the starter model learns from: the `train` rows of the corpora, and sentences written for it."""

import random
import tomllib
import zlib
from pathlib import Path

import polars as pl

from ingroup.training.communities import COMMUNITIES

HERE = Path(__file__).parent
FILLS = {"mentions": 8, "denials": 12, "reclaimed": 4, "counter": 3, "figurative": 2}  # uses of each sentence
FRAMED_POSTS = {"condemning": 20, "endorsing": 24}
JOINED = 3000
PAGE = 150  # words


def read(corpora: Path, name: str) -> pl.DataFrame:
    return pl.read_ndjson(corpora / f"{name}.jsonl.gz", infer_schema_length=None)


def one_in(count: int) -> pl.Expr:
    return pl.col("id").map_elements(lambda name: zlib.crc32(name.encode()) % count == 0, pl.Boolean)


def is_reserved() -> pl.Expr:
    """The corpus has no violent `test` row, so a fifth of those that people labelled violent is kept for measuring."""
    return pl.col("violent").fill_null(False) & one_in(5)


def hostility(corpora: Path) -> pl.DataFrame:
    """A post with no `violent` and no word of violence is presumed not to be violent."""
    read_by_model = {name: ids.split() for name, ids in tomllib.loads((HERE / "violent.toml").read_text()).items()}
    among = {name: pl.col("id").is_in(ids) for name, ids in read_by_model.items()}
    unread = (pl.col("label") == "hostile") & pl.col("text").str.contains(
        r"(?i)\b(kill|sho+t|hang|die|death|burn|rape)"
    )
    unknown = among["unsure"] | (unread & ~among["violent"] & ~among["not_violent"])
    posts = read(corpora, "hostility").filter(~is_reserved(), split="train")
    return posts.with_columns(pl.col("violent").fill_null(pl.when(~unknown).then(among["violent"])), site=None)


def ordinary(corpora: Path) -> pl.DataFrame:
    """A site that stands for a whole platform is no site."""
    documents = read(corpora, "ordinary").filter(split="train")
    return documents.with_columns(site=pl.when(pl.len().over("site") < 1000).then("site"), violent=False)


def rows(
    source: str, texts: list[str], label: str = "other", violent: list[bool | None] | bool = False
) -> pl.DataFrame:
    ids = [f"{source}-{label}-{number}" for number in range(len(texts))]
    return pl.DataFrame({"id": ids, "text": texts, "source": source, "label": label, "violent": violent})


def templates() -> dict[str, list[str]]:
    return tomllib.loads((HERE / "harmless.toml").read_text(encoding="utf-8"))


def fill(template: str, choices: dict[str, list[str]], chance: random.Random) -> str:
    return template.format_map({slot: chance.choice(choices[slot]) for slot in ("people", "person", "post")})


def harmless() -> pl.DataFrame:
    """Sentences that name an identity, deny a hateful claim or use a violent word; and communities about themselves."""
    written, chance = templates() | {"post": [""]}, random.Random(0)
    parts = [
        rows(kind, [fill(template, written, chance) for template in written[kind] * uses])
        for kind, uses in FILLS.items()
    ]
    communities = pl.read_ndjson(COMMUNITIES)
    return pl.concat([*parts, rows("communities", communities["text"].to_list())])


def short(posts: pl.DataFrame, most: int) -> pl.DataFrame:
    words = pl.col("text").str.count_matches(r"\S+")
    return posts.filter(words.is_between(4, most), ~pl.col("text").str.contains(r'["“”@#>\n]|http'))


def recombined(posts: pl.DataFrame, comments: pl.DataFrame) -> pl.DataFrame:
    """Posts inside a frame that condemns or endorses them, and beside an unrelated comment."""
    written, chance = templates(), random.Random(0)
    hostile, other = (short(posts.filter(label=label), 18) for label in ("hostile", "other"))
    comments = short(comments, 20)["text"].to_list()

    def placed(source: str, frames: list[str], inside: pl.DataFrame, label: str) -> pl.DataFrame:
        drawn = inside[[chance.randrange(len(inside)) for _ in frames]]
        choices = (written | {"post": [text.rstrip(". ")]} for text in drawn["text"])
        texts = [fill(frame, slots, chance) for frame, slots in zip(frames, choices, strict=True)]
        return rows(source, texts, label, drawn["violent"].to_list() if label == "hostile" else False)

    condemning = written["condemning"] * FRAMED_POSTS["condemning"]
    # What stands in quotation marks is set apart, and would leave the frame alone as hostile.
    endorsing = [frame for frame in written["endorsing"] if not set(frame) & set('"“‘')]
    beside = [text.replace("{", "{{").replace("}", "}}") for text in chance.sample(comments, JOINED)]
    beside = [chance.choice([f"{text} {{post}}.", f"{{post}}. {text}"]) for text in beside]
    return pl.concat(
        [
            placed("condemning", condemning, hostile, "other"),
            placed("endorsing", endorsing * FRAMED_POSTS["endorsing"], hostile, "hostile"),
            placed("endorsing", endorsing * 8, other.filter(violent=False), "other"),
            placed("joined", beside, hostile, "hostile"),
            placed("joined", beside[::2], other.filter(violent=False), "other"),
        ]
    )


def as_pages(texts: list[str]) -> list[str]:
    """Whole posts, joined until each page has PAGE words."""
    pages, page = [], []
    for text in texts:
        page.append(text)
        if sum(len(post.split()) for post in page) >= PAGE:
            pages, page = [*pages, " ".join(page)], []
    return pages
