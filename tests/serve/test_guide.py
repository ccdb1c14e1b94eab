import json
import re
from pathlib import Path

import pytest
from needs import need

GUIDE = (Path(__file__).parents[2] / "docs" / "guides" / "trust-and-safety.md").read_text("utf-8")


def test_the_first_request_gets_the_answer_that_is_shown(served):
    body, shown = re.search(r"-d '(.*?)'.*?\n(\{.*?\})\n", GUIDE, re.DOTALL).groups()
    answer, shown = served.client.post("/scan", content=body).json(), json.loads(shown)
    assert {name: answer[name] for name in shown} == pytest.approx(shown, abs=0.05)  # processors round differently


def test_googles_client_works_as_is_shown(served, capsys, monkeypatch):
    need("googleapiclient")
    monkeypatch.setenv("no_proxy", "*")
    exec(re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1].replace("http://127.0.0.1:8000", served.url), {})
    assert "PROBABILITY" in capsys.readouterr().out


def test_the_query_for_drift_names_real_counters(served):
    counters = re.findall(r"rate\((\w+)\[", GUIDE)
    assert counters and all(f"\n{name} " in served.client.get("/metrics").text for name in counters)
