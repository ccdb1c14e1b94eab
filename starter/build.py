"""Build the bundled starter model. It needs the `tune` extra, and about 90 minutes of one core.

INGROUP_CHECKPOINTS=FOLDER python starter/build.py CORPORA [--keep-encoder]

With --keep-encoder the bundled encoder is used as it is, which takes ten minutes and no PyTorch. Its head is then
fitted anew, and finds a little less.
"""

import logging
import sys
import tomllib
import zlib
from dataclasses import replace
from pathlib import Path

import corpus
import numpy as np
import polars as pl

from ingroup.methods.targets import Outputs, Targets
from ingroup.methods.training_set import TrainingSet, factorize
from ingroup.model.inputs import to_labelled
from ingroup.model.model import STARTER, Model
from ingroup.screening.predictor import ScreeningPredictor
from ingroup.training.card import write_card
from ingroup.training.communities import COMMUNITIES
from ingroup.training.config import TrainConfig
from ingroup.training.data import prepare
from ingroup.training.folds import grouped_split
from ingroup.training.screening import fit_screening
from ingroup.training.two_stage import Plan, fit_two_stage

BACKGROUND = "other"
SETTINGS = {"encoder": "intfloat/e5-small-v2", "tune": True, "epochs": 2, "cost": 0.1, "mix": 0.65, "passed": 0.025}
CONFIG = TrainConfig(
    "cascade",
    SETTINGS,
    background=BACKGROUND,
    max_false_positives=0.0015,
    subject="hostility to people for who they are, and calls to violence",
)
VOICES = TrainConfig(settings={"cost": 0.25}, background=BACKGROUND)
VOICE_SOURCES = 5  # sites that must use a term
LONG_SOURCES = ["reddit", "usenet", "news", "sermons"]
SHORT_SOURCES = "cad gab civil parler edos redditbias comments debate tweets wikitalk gamechat".split()  # noqa: SIM905


def documents(corpora: Path) -> pl.DataFrame:
    """A third of `ordinary`, by whole sites, and a twelfth of the posts are `held` out to set the thresholds.

    The two forums are not among those, since the voices learn from them.
    """
    posts, ordinary = corpus.hostility(corpora), corpus.ordinary(corpora)
    folds = grouped_split(*(factorize(ordinary[name]) for name in ("site", "text", "source")), 3)
    parts = [
        posts.with_columns(held=corpus.one_in(12) & pl.col("movement").is_null(), kind=pl.lit("post")),
        ordinary.with_columns(held=folds.fold == 0, kind=pl.lit("ordinary")),
        corpus.harmless().with_columns(held=False, kind=pl.lit("harmless")),
    ]
    return pl.concat(parts, how="diagonal_relaxed")


def training_set(frame: pl.DataFrame, config: TrainConfig) -> tuple[TrainingSet, pl.Series, pl.DataFrame]:
    """Also the language of each document that is used, and its row. `violent` is a topic that may be unknown."""
    dataset, codes = prepare(to_labelled(frame.select(pl.selectors.matches("^(id|text|site|label)$")))[0], config)
    rows = dataset.ids.to_frame().join(frame, "id", maintain_order="left")
    if "violent" in rows:
        values = np.column_stack([dataset.targets.values, rows["violent"].cast(pl.Float64)])
        dataset = replace(
            dataset, targets=Targets(Outputs(dataset.targets.outputs.classes, ["violent"], False), values)
        )
    return dataset, codes, rows


def voice_documents(corpora: Path, trained: pl.DataFrame) -> pl.DataFrame:
    """The movements' pages, against long documents and pages of posts from every platform in training."""
    tested = corpus.read(corpora, "channels").filter(split="test")["site"].implode()
    movements = corpus.read(corpora, "voice").filter(pl.col("label") != BACKGROUND, ~pl.col("site").is_in(tested))
    long = trained.filter(pl.col("source").is_in(LONG_SOURCES)).sample(fraction=1, shuffle=True, seed=0)
    parts = [movements, long.group_by("source", maintain_order=True).head(2500)]
    for source in SHORT_SOURCES:
        pages = corpus.rows(source, corpus.as_pages(trained.filter(source=source, label=BACKGROUND)["text"])[:500])
        parts.append(pages.with_columns(site=pl.format("{}-{}", "source", pl.int_range(pl.len()) % 4)))
    parts.append(pl.read_ndjson(COMMUNITIES))
    return pl.concat(part.select("id", "text", "label", "site") for part in parts)


def voices(frame: pl.DataFrame) -> tuple[ScreeningPredictor, dict]:
    """Training proposes markers, and then runs again with only the accepted ones. Their roles are left out."""
    dataset = training_set(frame, VOICES)[0]
    accepted = tomllib.loads((corpus.HERE / "markers.toml").read_text(encoding="utf-8"))
    markers = [
        replace(marker, role="", habit=False)
        for marker in fit_screening(VOICES, dataset)[0].markers
        if f"{zlib.crc32(marker.phrase.encode()):08x}" in accepted[marker.group]
    ]
    predictor, _, report = fit_screening(
        VOICES, replace(dataset, markers=markers, least_sources=VOICE_SOURCES, bigrams=False)
    )
    return predictor, report.metrics


def build(corpora: Path, config: TrainConfig = CONFIG) -> Model:
    frame = documents(corpora)
    trained = frame.filter(~pl.col("held"))
    movements = voice_documents(corpora, trained)
    heard, figures = voices(movements)
    recombined = corpus.recombined(trained.filter(kind="post"), trained.filter(source="comments"))
    dataset, codes, rows = training_set(frame, config)
    masks = rows["held"].to_numpy(), (rows["kind"] == "ordinary").to_numpy()
    plan = Plan(*masks, training_set(recombined, config)[0], "violent", heard, any_length=True)
    predictor, language_filter, report = fit_two_stage(config, dataset, plan)
    card = write_card(config, dataset, codes, report, len(dataset.tokens))
    card |= {"classes": predictor.outputs.classes, "labels": predictor.outputs.topics, "settings": SETTINGS}
    card["flags_as"] = "hostile"
    for name in sorted(set(predictor.outputs.classes) - {BACKGROUND}):
        card["training"]["counts"][name] = len(movements.filter(label=name))
        card["held_out"]["figures"][f"pages of its forum or accounts with both keys, {name}"] = figures[
            f"recall, {name}"
        ]
    written = tomllib.loads((corpus.HERE / "card.toml").read_text(encoding="utf-8"))
    return Model(card | written | {"limits": written["limits"] + card["limits"]}, language_filter, predictor)


if __name__ == "__main__":
    logging.basicConfig()
    logging.getLogger("ingroup").setLevel(logging.INFO)
    kept = {"encoder": "bundled", "tune": False} if "--keep-encoder" in sys.argv else {}
    build(Path(sys.argv[1]), replace(CONFIG, settings=SETTINGS | kept)).save(STARTER)
    print(f"Wrote {STARTER.name}: {STARTER.stat().st_size / 1e6:.1f} MB")
