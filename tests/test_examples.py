"""The manual's examples, run as they are written. The other guides have tests of their own."""

import re
import shlex
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner
from needs import need

import ingroup
from ingroup import cli
from ingroup.demo.web import training_documents, write_web

ROOT = Path(__file__).parents[1]
POSTS = pl.read_csv(ROOT / "examples" / "posts.csv").with_columns(id=pl.col("site"), channel=pl.col("site"))
INNOCENT = ["daily-news.example", "town-forum.example"]


@pytest.fixture(autouse=True)
def in_a_folder_with_a_corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus").mkdir()


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def run(words):
    result = CliRunner().invoke(cli.ingroup, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def run_python(name, number=0, **names):
    """Run one of a page's Python examples, and give the names that it set."""
    exec(re.findall(r"```python\n(.*?)```", page(name), re.DOTALL)[number], names)
    return names


def test_the_data_engineers_guide_runs_from_start_to_end():
    POSTS.write_parquet("corpus/part-0.parquet")
    Path("segment").mkdir()
    write_web(Path("segment"))
    for words in map(shlex.split, re.findall(r"^ingroup (.*)", page("guides/data-engineer.md"), re.MULTILINE)):
        run([*words, "--export", "decisions.csv"] if words[0] == "review" else words)  # in place of the app
    assert pl.read_parquet("kept/part-0.parquet").equals(POSTS.filter(pl.col("site").is_in(INNOCENT)))
    assert pl.read_parquet("removed.parquet")["site"].to_list() == ["vorn-watch.example"]
    assert Path("kept-segment/web.warc.gz").exists() and pl.read_csv("sites.csv")["documents"].sum() == 70


@pytest.mark.parametrize("name", ["graphs.md", "markers.md"])
def test_the_first_example_prints_what_the_page_shows(name):
    pl.DataFrame(training_documents()).write_ndjson("training.jsonl")
    typed, shown = [], []
    for line in page(name).split("```\n")[1].splitlines():
        (typed if line.startswith("$ ") else shown).append(line)
    printed = "".join(run(shlex.split(line)[2:]) for line in typed)
    assert shown and [line for line in shown if line.removesuffix("...") not in printed] == []


def test_the_python_example_of_the_reference():
    pl.DataFrame(training_documents()).write_csv("labelled.csv")
    POSTS.write_csv("posts.csv")
    names = run_python("reference.md")
    assert names["row"]["flagged"] is False and names["results"]["channel"].equals(POSTS["channel"])


def test_the_datasets_example(monkeypatch, tmp_path):
    need("datasets")
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    POSTS.write_ndjson("posts.jsonl")
    assert list(run_python("filter.md")["kept"]["site"]) == INNOCENT


def test_the_datatrove_example():
    need("datatrove")
    POSTS.write_ndjson("corpus/posts.jsonl")
    run_python("filter.md", 1)
    assert [row["id"] for row in ingroup.read("kept")] == INNOCENT
