"""A trained model, and the one unit of work: from a batch of documents to its results."""

import io
import threading
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import polars as pl

from ingroup import forks
from ingroup.documents import Batch
from ingroup.errors import IngroupError, UsageError
from ingroup.files import OutputFile
from ingroup.methods.predictions import Explain, Predictions, Predictor
from ingroup.methods.scorer import Scorer
from ingroup.methods.targets import Outputs
from ingroup.model.file import INDEX, pack, unpack
from ingroup.model.inputs import in_form_of, materialised, to_batches
from ingroup.model.plain import PlainPredictor
from ingroup.model.results import result_frame, result_row
from ingroup.readers import one_document
from ingroup.text.language_filter import LanguageFilter
from ingroup.text.lexicon import Lexicon
from ingroup.text.texts import Texts
from ingroup.text.tokens import Tokens, tokenize

STARTER = Path(__file__).with_name("starter.model")
EXPLAIN = get_args(Explain)
STRICTER = 4  # the hardest kinds of ordinary text draw several times their share of false flags
MOST_WORDS = 400_000  # in the cache of words, before it is begun afresh


class WordCache(threading.local):
    lexicon: Lexicon | None = None
    most_words: int | None = None  # in place of MOST_WORDS, for this thread


@dataclass(frozen=True, eq=False)
class Model:
    """`card` says what it was trained on, how well it did on held-out data, and what its limits are."""

    card: dict[str, Any]
    language_filter: LanguageFilter
    predictor: Predictor

    @property
    def outputs(self) -> Outputs:
        return self.predictor.outputs

    @property
    def scorer(self) -> Scorer | None:
        """The trained method, if the model is a plain one."""
        return self.predictor.scorer if isinstance(self.predictor, PlainPredictor) else None

    @cached_property
    def languages(self) -> list[str]:
        return list(self.card["languages"])

    @cached_property
    def cache(self) -> WordCache:
        return WordCache()

    def with_options(self, fast: bool = False, max_false_positives: float | None = None) -> "Model":
        """This model, stopping after its first stage or flagging another share of ordinary documents."""
        if max_false_positives is not None:
            check_budget(max_false_positives)
        if (predictor := self.predictor.with_options(fast, max_false_positives)) is self.predictor:
            return self
        used = ["--fast"] * fast + [f"--max-false-positives {max_false_positives}"] * (max_false_positives is not None)
        note = f"These results were made with {' and '.join(used)}, which changes the rates and the budget given here."
        scale = self.card["scale"] + "; by the linear stage alone" * fast
        variant = replace(
            self, predictor=predictor, card=self.card | {"limits": [note, *self.card["limits"]], "scale": scale}
        )
        variant.__dict__["cache"] = self.cache
        return variant

    @property
    def budget(self) -> float | None:
        """The share of ordinary documents that it may flag, if `with_options` can change that."""
        return budgets[1] if (budgets := self.predictor.budgets) else None

    def for_filtering(self, fast: bool = False, max_false_positives: float | None = None) -> "Model":
        """This model as `ingroup filter` uses it, for flags that nobody reads before they act.

        By default it has a quarter of its budget, or the least that its held-out documents can show if that is more.
        A model of format 1 keeps the budget that it was trained with, and one that has none is refused.
        """
        if self.predictor.background is None:
            raise UsageError("This model flags nothing, so it would remove nothing. Train one with --background.")
        if not self.card["screening"]:
            raise UsageError(
                f"A {self.card['method']} model has no budget of false flags, so it would remove many ordinary "
                "documents. Train one with --method linear and --background, which can take the same --markers."
            )
        if max_false_positives is None and (budgets := self.predictor.budgets):
            max_false_positives = max(budgets[0], budgets[1] / STRICTER)
        return self.with_options(fast, max_false_positives)

    def scan(
        self,
        documents: Any,
        explain: Explain = "flagged",
        keep: Sequence[str] = (),
        fast: bool = False,
        max_false_positives: float | None = None,
    ) -> Any:
        """Score documents, and give the results in the form that they came in.

        A string or a dict gives a dict; a list of them gives a list of dicts; a dict of columns gives a dict of
        columns; a pandas or polars frame gives a frame of the same kind; an Arrow table or record batch gives a table;
        and a path, or what `ingroup.read` returns, gives a polars frame. It may be called in a forked process.
        """
        keep = [keep] if isinstance(keep, str) else keep
        documents = documents if isinstance(documents, str) else materialised(documents, keep)
        if forks.is_forked():
            return forks.delegated(self, Model.scan, documents, explain, keep, fast, max_false_positives)
        if fast or max_false_positives is not None:
            return self.with_options(fast, max_false_positives).scan(documents, explain, keep)
        if isinstance(documents, str | Mapping) and not keep:
            document = one_document(documents)
            tokens, predictions = self.predict(Texts.of_document(document), explain)
            return result_row(document, tokens, predictions, self.outputs, self.languages)
        results = [self.scan_batch(batch, explain, keep) for batch in to_batches(documents, keep)]
        return in_form_of(documents, pl.concat(results, how="vertical_relaxed"))

    def scan_batch(self, batch: Batch, explain: Explain = "flagged", keep: Sequence[str] = ()) -> pl.DataFrame:
        """A row of results for each document, which does not depend on the others in the batch."""
        tokens, predictions = self.predict(Texts.of_batch(batch), explain)
        return result_frame(batch, tokens, predictions, self.outputs, self.languages, keep)

    def predict(self, texts: Texts, explain: Explain) -> tuple[Tokens, Predictions]:
        if explain not in EXPLAIN:
            raise UsageError(f"explain takes {', '.join(EXPLAIN)}, not {explain!r}.")
        tokens = self.tokenize(texts)
        return tokens, self.predictor.predict(tokens, self.language_filter, explain)

    def tokenize(self, texts: Texts) -> Tokens:
        cache = self.cache
        if cache.lexicon is None or cache.lexicon.counts.max() > (cache.most_words or MOST_WORDS):
            cache.lexicon = self.language_filter.lexicon()
        return tokenize(texts, cache.lexicon)

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write the model to a file. It replaces a saved model, any other file only with `force`, and never a case."""
        model_output(Path(path), force).check().write([to_bytes(self)])

    def __reduce__(self) -> tuple[Any, ...]:
        return from_bytes, (to_bytes(self),)

    def __repr__(self) -> str:
        return f"<ingroup model: {self.card['subject']}>"


def check_budget(share: float) -> None:
    if not 0 < share < 1:
        raise UsageError(f"--max-false-positives is a share such as 0.005, not {share:g}.")


def to_bytes(model: Model) -> bytes:
    """The content of its file. The same model always gives the same bytes."""
    return pack(model.card, model.language_filter, model.predictor)


def from_bytes(content: bytes, name: str = "The model") -> Model:
    return Model(*unpack(io.BytesIO(content), name))


def model_output(path: Path, force: bool) -> OutputFile:
    return OutputFile(path, "train", force, is_saved_model)


def is_saved_model(path: Path) -> bool:
    """Whether a file is a model as `save` wrote it. Its members then have no dates, which a zip tool would add."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return INDEX in archive.namelist() and all(one.date_time[0] == 1980 for one in archive.infolist())
    return False


def load(path: str | PathLike[str] | None = None) -> Model:
    """Open a saved model; with no path, the starter model."""
    file = STARTER if path is None else Path(path)
    if not file.is_file():
        raise IngroupError(f"There is no model file {file}. Check the name, or make one with `ingroup train`.")
    with file.open("rb") as opened:
        return Model(*unpack(opened, str(file)))
