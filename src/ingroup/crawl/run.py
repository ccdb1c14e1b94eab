"""A crawl from its seeds to its three files: the archive, the pages' results and the ranked sites."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from ingroup.crawl.archive import Archive
from ingroup.crawl.crawler import Crawler
from ingroup.crawl.fetching import Fetcher
from ingroup.crawl.results import PageResults
from ingroup.crawl.seeds import Seeds
from ingroup.crawl.state import State
from ingroup.crawl.visits import Limits
from ingroup.errors import IngroupError, UsageError
from ingroup.files import File, OutputFile, temporary_beside
from ingroup.model.model import Model, to_bytes
from ingroup.scan import Receipt, Scan, write_table
from ingroup.scan.formats import json_lines
from ingroup.scan.receipt import ResultFiles
from ingroup.scan.run import load_model
from ingroup.sites import rank_sites

SUFFIX = re.compile(r"\.warc\.gz$", re.IGNORECASE)
OFFLINE = (
    "The crawl is not finished: no server that answered before can be reached now, so the network may be down. "
    "Run the same command again to fetch the rest."
)


class Crawl:
    def __init__(
        self,
        seeds: File | Iterable[str],
        output: File,
        model: Model | File | None,
        label: str | None,
        limits: Limits,
        force: bool = False,
    ) -> None:
        self.output = Path(output)
        if not SUFFIX.search(self.output.name):
            raise UsageError(f"The output is a web archive: end {output} in .warc.gz.")
        self.pages_path = self.output.with_name(SUFFIX.sub(".pages.jsonl", self.output.name))
        self.sites_path = self.output.with_name(SUFFIX.sub(".sites.csv", self.output.name))
        self.force, source = force, Path(seeds) if isinstance(seeds, str | PathLike) else seeds
        self.model, self.model_path = load_model(model)
        self.check_outputs([source if isinstance(source, Path) else None, self.model_path])
        self.seeds, self.fetcher = Seeds.of(source), Fetcher(limits)
        self.results = PageResults(self.model, label, str(self.output))
        self.state = State(self.seeds.links, limits, self.results)
        self.receipt = Receipt()
        self.resumed = 0
        self.offline = False  # it ended for that reason, and can be resumed

    def check_outputs(self, inputs: list[Path | None]) -> None:
        """Whether the archive can be resumed is for `Archive` to tell, once it holds the lock."""
        OutputFile(self.output, "crawl", force=True).check(inputs)
        ResultFiles(self.pages_path, "crawl", self.force).check(inputs)
        OutputFile(self.sites_path, "crawl", self.force).check(inputs)
        for path in (self.pages_path, self.sites_path):
            if path.exists() and not (self.output.exists() or self.force):
                raise IngroupError(f"{path} is left from another crawl. Choose another name, or use --force.")

    def run(self, watch: Callable[[State], None] = lambda _: None) -> pl.DataFrame:
        """Crawl, or go on from where the same crawl was stopped. Gives the ranked sites."""
        archive = Archive(self.output, self.force)
        with archive.opened(self.identity()):
            for stored in archive.visits():
                self.state.take(stored)
                watch(self.state)
            self.resumed = self.state.fetched
            (crawler := Crawler(self.state, self.fetcher, archive, watch)).run()
            self.offline = bool(crawler.stalled)
            if self.offline and not self.results.sites:
                raise IngroupError(OFFLINE)
            pages = self.results.pages()
            if not self.state.answered:
                archive.discard()
                raise unreachable(pages)
            sites = self.write_results(pages)
            if not self.offline:
                archive.finish()
        return sites

    def identity(self) -> dict[str, str]:
        seeds = "\n".join(sorted(seed.url for seed in self.seeds.links))
        values = {"seeds": seeds.encode(), "model": to_bytes(self.model), "label": (self.results.label or "").encode()}
        return {f"crawl-{name}": f"sha256:{sha256(value).hexdigest()}" for name, value in values.items()}

    def write_results(self, pages: pl.DataFrame) -> pl.DataFrame:
        sites, self.receipt = self.ranked_sites(pages), Receipt.of(pages)
        provenance = Scan(self.output, self.model_path or self.model, workers=1).provenance()
        with temporary_beside(self.pages_path) as temporary:
            temporary.write_bytes(json_lines(pages))
            ResultFiles(self.pages_path, "crawl", self.force).commit(temporary, self.receipt, provenance)
        write_table(sites, OutputFile(self.sites_path, "crawl", self.force))
        return sites

    def ranked_sites(self, pages: pl.DataFrame) -> pl.DataFrame:
        """Each site's linkers are in the order of the ranking, so the most militant is first."""
        sites: pl.DataFrame = rank_sites(pages, label=self.results.label)
        rank = {site: place for place, site in enumerate(sites["site"])}
        reasons = dict(pages.select("site", "reason").drop_nulls().iter_rows())
        linkers = [sorted(self.results.linkers[site], key=rank.__getitem__) for site in rank]
        return sites.with_columns(
            seed=pl.Series([site in self.results.seed_sites for site in rank]),
            linked_from=pl.Series(linkers, dtype=pl.List(pl.String)),
            reason=pl.when(pl.col("militancy").is_null()).then(pl.Series(map(reasons.get, rank), dtype=pl.String)),
        )

    def cautions(self) -> Iterator[str]:
        """That the crawl is unfinished, or that the model saw nothing in the seeds' sites that it could follow."""
        if self.offline:
            yield OFFLINE
        pages = self.results.pages().filter(pl.col("site").is_in(list(self.results.seed_sites)))
        read = pages.drop_nulls("digest")
        if len(read) and not read["flagged"].any() and (read["flagged"].count() or not read["reason"].has_nulls()):
            yield (
                "No seed was flagged, so the model may not fit these sites, and the ranking may mean little. "
                "To train one, label pages of this group and ordinary pages, and run:\n"
                f"  ingroup train {self.output} --labels labels.csv --background other -o group.model\n"
                "Then crawl again with --model group.model."
            )


def unreachable(pages: pl.DataFrame) -> IngroupError:
    lines = [f"  {url}: not assessed ({reason})" for url, reason in pages.select("url", "reason").head(20).iter_rows()]
    return IngroupError("\n".join(["No seed could be reached, and nothing was written.", *lines]))


def find_sites(
    seeds: File | Iterable[str],
    output: File,
    model: Model | File | None = None,
    *,
    label: str | None = None,
    force: bool = False,
    **limits: Any,
) -> pl.DataFrame:
    """Crawl from a file or a list of seeds into `output`, a .warc.gz, and give the ranked sites.

    `limits` are the options of `ingroup crawl`, such as `max_pages`, `delay` and `proxy`.
    """
    crawl = Crawl(seeds, output, model, label, Limits(**limits), force)
    for place in crawl.seeds.rejected:
        warnings.warn(f"Skipped {place}, which is no http or https address.", stacklevel=2)
    sites = crawl.run()
    for note in crawl.cautions():
        warnings.warn(note, stacklevel=2)
    return sites
