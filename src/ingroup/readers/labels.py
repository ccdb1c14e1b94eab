"""Reading a whole training set, and joining a file of labels to it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from ingroup.documents import TARGETS, Batch
from ingroup.errors import IngroupError
from ingroup.readers import coders, formats
from ingroup.readers.chats import address_of, with_one_name_for_each_chat
from ingroup.readers.chunking import read_sources
from ingroup.readers.fields import TRAINING, Fields, tidy
from ingroup.readers.hosts import site_of
from ingroup.readers.inputs import Source, sources
from ingroup.readers.pages import Page
from ingroup.readers.rows import page_rows, to_batch
from ingroup.readers.targets import read_column, read_targets, unify_classes
from ingroup.readers.values import as_strings

FILE = pl.col("source").str.replace(r":\d+$", "")
DOCUMENT = [FILE.alias("file"), pl.col("id"), pl.col("site"), pl.col("text")]  # what the rows of its coders share


@dataclass(frozen=True)
class EveryField(Fields):
    """Reads all of a table's columns, and needs no text among them."""

    reads_posts = False

    def field_map(self, names: Iterable[str], where: str) -> dict[str, str]:
        named = [name for name in names if name.strip()]
        return {f"column:{tidy(name)}": next(n for n in named if tidy(n) == tidy(name)) for name in named}

    def possible_field_map(self, names: Iterable[str], where: str) -> dict[str, str]:
        return self.field_map([*names, *TRAINING], where)


@dataclass(frozen=True)
class CoderFields(Fields):
    """Reads who coded each row, if it says."""

    keep: tuple[str, ...] = (*coders.CODER_COLUMNS, coders.OWN_LABEL)
    requires_kept = False


def table(path: str | Path) -> pl.DataFrame:
    """A small table in any format, as strings under tidy lower-case names. Empty cells are null."""
    return table_with_sources(path)[0]


def table_with_sources(path: str | Path) -> tuple[pl.DataFrame, pl.Series]:
    """A table, and the source of each of its rows."""
    frames = []
    for source in sources([str(path)]):
        with formats.open_source(source, EveryField(), unknown="csv") as opened:
            for item in (item for task in formats.cut(opened, EveryField()) for item in task()):
                rows = page_rows([item]) if isinstance(item, Page) else item
                if "reason" in rows and (broken := rows.drop_nulls("reason")).height:
                    raise IngroupError(f"{broken['source'][0]} cannot be read ({broken['reason'][0]}). Correct it.")
                frames.append(pl.DataFrame(map(as_strings, rows)))
            if opened.format in ("json", "jsonl"):
                frames = [frame.select(c for c in frame if c.null_count() < len(c)) for frame in frames]
    rows = pl.concat([pl.DataFrame(schema={"source": pl.String}), *frames], how="diagonal")
    columns = [column.alias(column.name.removeprefix("column:")) for column in rows if ":" in column.name]
    return pl.DataFrame(columns), rows["source"]


def read_all(inputs: Sequence[str], fields: Fields, labels: Path | None = None) -> tuple[Batch, list[str]]:
    """Every document in one frame, and notes for the user. A file of labels takes the place of folder names."""
    found = sources(inputs)
    if labels is not None:
        fields, found = replace(fields, targets=True), [replace(source, label=None) for source in found]
        known, places = table_with_sources(labels)
    taken = list(read_sources(found, fields))
    batch = pl.concat(taken, rechunk=True) if taken else to_batch(page_rows([]), fields, {})
    batch = with_one_name_for_each_chat(batch)
    notes: list[str] = []
    if labels is not None:
        batch, notes = join_labels(batch, known, places, str(labels))
    elif fields.targets and (tables := with_repeats(batch, found)):
        coded = pl.concat(read_sources(tables, CoderFields(fields.text, encoding=fields.encoding)))
        batch, notes = merge_repeats(batch, coded)
    return unify_classes(batch) if fields.targets else batch, notes


def with_repeats(batch: Batch, found: list[Source]) -> list[Source]:
    """The files that have a labelled document in several rows, as they would for several coders."""
    rows = batch.filter(pl.col("id").is_duplicated(), pl.any_horizontal(pl.col(*TARGETS).count().over(FILE) > 0))
    files = set(rows.filter(pl.len().over(DOCUMENT) > 1).select(FILE).to_series())
    return [one for one in found if files and one.size and not one.remote and (one.name in files or len(found) == 1)]


def merge_repeats(batch: Batch, coded: Batch) -> tuple[Batch, list[str]]:
    """A document's first row stands for those of all its coders. `coded` has the rows again, with `CoderFields`."""
    coded = coded.select(
        "source", read_column("label", coded[coders.OWN_LABEL], coded["source"]).alias("own"), coder=coders.coder_name()
    )
    coded = coded.filter(pl.col("coder").count().over(FILE) > 0).unique("source")
    rows = batch.join(coded, "source", maintain_order="left").with_columns(
        pl.when(pl.col("own").count().over(FILE) > 0).then("own").otherwise("label").alias(coders.OWN_LABEL),
        pl.col("coder").fill_null(coders.UNNAMED),
        key=pl.first("source").over(DOCUMENT),
    )
    if rows.is_empty():
        return batch, []
    merged = one_for_each_key(rows, "The input", "document at").rename({"key": "source"})
    batch = batch.join(rows.filter(pl.col("source") != pl.col("key")), "source", "anti", maintain_order="left")
    batch = batch.with_columns(codings=pl.lit(None, coders.CODINGS))
    batch = batch.update(merged.select("source", *TRAINING, "codings"), "source", include_nulls=True)
    return without_lone_codings(batch, rows["coder"]), coders.coder_notes(batch)


def without_lone_codings(batch: Batch, coder: pl.Series) -> Batch:
    """The column `codings` stays only if several coders are named, and it holds something."""
    return batch if coder.n_unique() > 1 and batch["codings"].count() else batch.drop("codings")


def id_key(name: str) -> str:
    """pandas writes 501.0 for 501 in a column that has a gap."""
    return re.sub(r"^(\d+)\.0$", r"\1", name.strip())


def url_key(url: str) -> str:
    host, _, path = re.sub(r"^https?://|#.*", "", url.strip(), flags=re.IGNORECASE).partition("/")
    return f"{host.lower().removeprefix('www.')}/{path.rstrip('/')}"


def site_key(site: str) -> str:
    site = address_of(site.strip())
    return (site_of(site) if re.fullmatch(r"(?:\w+://|www\.)\S+|[\w.-]+\.\w+/?", site) else None) or tidy(site)


def file_key(name: str) -> str:
    return name.strip().replace("\\", "/").rpartition("/")[2]


# The ways to join, most exact first: what the user is told, the column, and what of its value is compared.
KEYS: list[tuple[str, str, Callable[[str], str]]] = [
    ("id", "id", id_key),
    ("URL", "url", url_key),
    ("file name", "id", file_key),
    ("site", "site", site_key),
]


def join_labels(
    batch: Batch, known: pl.DataFrame, places: pl.Series, name: str, strict: bool = False
) -> tuple[Batch, list[str]]:
    """Put a table's targets on the documents that it names. The others keep what they had.

    Each row of the table is joined on the most exact key that it has, of those that match any document at all.
    With `strict`, or in a table of posts, a row that has an id or a URL never labels a whole site.
    If the table names coders, the documents also get `codings`.
    """
    known, places = coders.with_coders(known, places)
    if not any(target in known for target in TARGETS) or not any(column in known for _, column, _ in KEYS):
        raise IngroupError(
            f"{name} needs a column id, url or site, and one of {', '.join(TARGETS)}. "
            f"Its columns are: {', '.join(known.columns)}."
        )
    targets = pl.DataFrame(read_targets({column.name: column for column in known}, places))
    targets = targets.with_columns(coder=known["coder"] if "coder" in known else pl.lit(coders.UNNAMED))
    own = read_column("label", known[coders.OWN_LABEL], places) if coders.OWN_LABEL in known else targets["label"]
    targets = targets.with_columns(own.alias(coders.OWN_LABEL))
    batch = batch.with_columns(codings=pl.lit(None, coders.CODINGS))
    waiting = targets.select(pl.any_horizontal(pl.col(*TARGETS, coders.OWN_LABEL).is_not_null())).to_series()
    total = unused = int(waiting.sum())
    done = pl.repeat(False, batch.height, eager=True)
    used: list[str] = []
    for title, column, to_key in (key for key in KEYS if key[1] in known):
        ours, theirs = document_keys(batch, column, to_key), keys_of(known[column], to_key)
        if title == "id" and "site" in known and known["site"].filter(waiting).is_not_null().all():
            shared = ours.filter(batch.select(pl.col("text").n_unique().over("id") > 1).to_series())
            ours, theirs = within_site(ours, batch["site"], shared), within_site(theirs, known["site"], shared)
        if column == "site" and (strict or lists_posts(known)):
            named = pl.any_horizontal(False, pl.selectors.by_name("id", "url", require_all=False).is_not_null())
            waiting &= ~known.with_columns(named=named)["named"]
        labelled = targets.with_columns(key=theirs).filter(waiting).drop_nulls("key")
        if (matched := ours.is_in(labelled["key"].implode()).fill_null(False) & ~done).any():
            if column == "id":
                check_distinct(batch.select("source", "text", key=ours).filter(matched), name, title)
            keys = pl.select(key=pl.when(matched).then(ours))
            joined = keys.join(one_for_each_key(labelled, name, title), on="key", how="left", maintain_order="left")
            batch = batch.with_columns(pl.coalesce(joined[target], target) for target in (*TRAINING, "codings"))
            unused -= int(labelled["key"].is_in(ours.implode()).sum())
            waiting, done, used = waiting & theirs.is_null(), done | matched, [*used, title]
    if not used:
        column = next(column for _, column, _ in KEYS if column in known)
        offered, wanted = (frame[column].drop_nulls().head(2).to_list() for frame in (known, batch))
        raise IngroupError(
            f"No row of {name} matches a document. Its {column}s are like {offered}, the input's {wanted}."
        )
    notes = [f"{name} labels {done.sum():,} of {batch.height:,} documents, joined on {' and '.join(used)}."]
    notes += coders.coder_notes(batch) + [f"{unused:,} of its {total:,} labelled rows match no document."] * bool(
        unused
    )
    return without_lone_codings(batch, targets["coder"]), notes


def lists_posts(known: pl.DataFrame) -> bool:
    """As against sites, which may be numbered too, or given with their home page."""
    names = known.drop_nulls("site").select(pl.selectors.by_name("site", "id", "url", require_all=False))
    return "text" in known or names.n_unique() > names["site"].n_unique()


def document_keys(batch: Batch, column: str, to_key: Callable[[str], str]) -> pl.Series:
    """Only a document that has no id of its own goes by the name of its file."""
    values = pl.when(pl.col("id") == pl.col("source")).then("id") if to_key is file_key else pl.col(column)
    return keys_of(batch.select(values).to_series(), to_key)


def within_site(ids: pl.Series, sites: pl.Series, shared: pl.Series) -> pl.Series:
    """Each channel numbers its own posts, so an id that several texts have counts only with its site."""
    sites = keys_of(sites.zip_with(is_shared := ids.is_in(shared.implode()), sites.clear(len(sites))), site_key)
    return (sites + "/" + ids).zip_with(is_shared & sites.is_not_null(), ids)


def keys_of(values: pl.Series, to_key: Callable[[str], str]) -> pl.Series:
    return pl.Series([to_key(value) if value else None for value in values], dtype=pl.String)


def one_for_each_key(labelled: pl.DataFrame, name: str, title: str) -> pl.DataFrame:
    labels = pl.col("labels").list.eval(pl.element().str.to_lowercase()).list.sort()
    gist = pl.struct("key", "coder", "label", labels, "rating", "ratings")
    labelled = coders.unify_spellings(labelled).filter(gist.is_first_distinct())
    coders.check_one_each(labelled, name, title)
    return coders.merge_coders(labelled)


def check_distinct(matched: pl.DataFrame, name: str, title: str) -> None:
    different = matched.unique(["key", "text"], keep="first", maintain_order=True)
    if (shared := different.filter(pl.col("key").is_duplicated())).height:
        key = shared["key"][0]
        first, second = shared.filter(pl.col("key") == key)["source"][:2]
        raise IngroupError(
            f"The {title} {key!r} in {name} is ambiguous: both {first} and {second} have it. "
            "Give each document an id of its own, or join on url, or on site and id."
        )
