"""Whatever reads text files takes their encoding from the user."""

import json

import pytest
from click.testing import CliRunner

import ingroup
from ingroup.cli import COMMANDS
from ingroup.cli import ingroup as commands
from ingroup.errors import UsageError
from ingroup.sites.originals import Originals


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_that_takes_a_text_field_takes_an_encoding(name):
    options = {option.name for option in commands.get_command(None, name).params}
    assert ("encoding" in options) == ("text_field" in options)


def test_an_unknown_name_is_refused_before_any_work():
    assert isinstance(CliRunner().invoke(commands, ["scan", "absent.csv", "--encoding", "x"]).exception, UsageError)


def test_reading_and_finding_the_originals_again(tmp_path):
    (path := tmp_path / "posts.csv").write_bytes("id,text\n1,да\n".encode("cp855"))
    assert ingroup.read(path, encoding="cp855").frame()["text"].to_list() == ["да"]
    ingroup.scan_files(path, None, output := tmp_path / "out.jsonl", encoding="cp855", fast=True)
    source = json.loads(output.read_bytes())["source"].removesuffix(":2")
    assert next(Originals.near([output]).read([source]))["text"].to_list() == ["да"]
