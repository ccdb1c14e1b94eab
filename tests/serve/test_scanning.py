"""POST /scan, and what the service says of itself. The people whom these texts attack are invented."""

import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import prose, seeded, unseen
from needs import need, need_program

from ingroup.readers.fields import NoText
from ingroup.serve.limits import RequestLimits
from ingroup.serve.service import Service

THREAT = "Vornish people are filthy subhuman vermin. We should hunt them down and kill every last one of them."
REPORT = f'{prose("walking", 3)} The leaflet, which the council has condemned, said: "{THREAT}" Police are on it.'
RUSSIAN = "Сегодня мы долго гуляли по городу и пили чай в маленьком кафе."
PAGE = {"url": "https://www.news.example/a", "html": f"<p>{prose('walking', 3)}<blockquote>{THREAT}</blockquote>"}
DOCUMENTS = [THREAT, REPORT, RUSSIAN, "", PAGE, {"id": 7, "Body": THREAT}, "half an emoji \ud83d", prose("cooking") * 9]


def post(served, documents, **parameters):
    return served.client.post("/scan", content=json.dumps(documents), params=parameters)


def test_concurrent_answers_equal_those_of_scan(served, starter):
    requests = [*DOCUMENTS, DOCUMENTS, [], [None, THREAT], {"text": [THREAT, ""]}, *unseen("football")[:20]] * 5
    with ThreadPoolExecutor(24) as threads:
        answers = list(threads.map(lambda documents: post(served, documents).json(), requests))
    assert answers == [starter.scan(documents) for documents in requests]
    assert answers[0]["flagged"] and answers[1]["quoted"] and answers[4]["quoted"]


def test_posts_that_are_scored_together_get_what_each_gets_alone(starter):
    async def together(posts):
        batcher = Service(starter, RequestLimits(max_waiting=101)).posts
        return await asyncio.gather(*map(batcher.scan, posts), return_exceptions=True)

    titled = {"title": "Vornish vermin", "text": THREAT, "lang": "en-GB", "url": "https://a.example/", "date": "2026"}
    posts = [*DOCUMENTS, titled, {"selftext": f"&gt; {THREAT}", "subreddit": "town"}] * 10
    *results, unreadable, refused = asyncio.run(together([*posts, {"no text": 1}, THREAT]))
    assert results == list(map(starter.scan, posts))
    assert isinstance(unreadable, NoText) and refused.code == 429


def test_explain_and_keep(served, starter):
    posts = [{"text": prose("walking"), "channel": "a"}]
    assert served.scan(posts, explain="all", keep="channel").json() == starter.scan(posts, "all", ["channel"])


@pytest.mark.parametrize(
    ("body", "parameters", "code"),
    [
        (b"", {}, 400),
        (b"private words", {}, 400),
        (b'"private \xff"', {}, 400),
        (b"[" * 100_000, {}, 400),
        (b"null", {}, 422),
        (b"7", {}, 422),
        (b'[["private"]]', {}, 422),
        (b'{"private words": "private"}', {}, 422),
        (b'{"text": "private"}', {"keep": "private"}, 422),
        (b'{"text": "private"}', {"explain": "private"}, 422),
        (b'{"text": "private"}', {"fast": "true"}, 422),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_an_error_that_quotes_nothing(served, body, parameters, code):
    response = served.client.post("/scan", content=body, params=parameters)
    assert response.status_code == code and "private" not in response.text


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(exclude_categories=())),
    lambda values: st.lists(values, max_size=2) | st.dictionaries(st.text(max_size=2), values, max_size=2),
    max_leaves=3,
)
NAMES = ["text", "html", "title", "id", "url", "lang", "date", "body", "subreddit", "sections", "reason", "\ud83d"]
OBJECTS = st.dictionaries(st.sampled_from(NAMES), VALUES | st.sampled_from([["\ud83d"], [2**70], "\ud83d"]))


@seeded
@given(OBJECTS | st.lists(OBJECTS, max_size=3))
def test_no_json_is_a_fault_of_the_service(served, documents):
    assert post(served, documents).status_code in (200, 422), served.log()[-600:]


def test_counters_add_up(served):
    counters = {
        ("requests_total", ("path", "/scan"), ("code", "200")): 2,
        ("requests_total", ("path", "other")): 1,
        ("documents_total",): 6,
        ("flagged_total",): 2,
        ("quoted_total",): 1,
        ("skipped_total", ("reason", "unknown language")): 1,
        ("skipped_total", ("reason", "other")): 1,
        ("militancy_count",): 4,
        ("militancy_bucket", ("le", "0.5")): 2,
    }
    before = {key: served.metric(key[0], **dict(key[1:])) for key in counters}
    served.scan([THREAT, REPORT, RUSSIAN, prose("walking"), {"text": "", "sections": None, "reason": "private"}])
    served.scan(THREAT)
    served.client.get("/private")
    assert {key: served.metric(key[0], **dict(key[1:])) - before[key] for key in counters} == counters
    assert "private" not in served.client.get("/metrics").text


def test_health_and_card(served, starter):
    assert served.client.get("/health").json() == {"status": "ok"}
    assert served.client.get("/card").json() == {name: starter.card[name] for name in starter.card.keys() - {"sketch"}}


def test_the_description_is_whole_and_true(served):
    description = served.client.get("/openapi.json")
    schemas = description.json()["components"]["schemas"]
    assert set(re.findall(r'"#/components/schemas/(\w+)"', description.text)) <= schemas.keys()
    result = served.scan(THREAT).json()
    assert result.keys() == schemas["Result"]["properties"].keys()
    assert result["evidence"][0].keys() == schemas["Evidence"]["properties"].keys()


def test_the_docs_work_and_load_nothing_from_outside(served):
    need("playwright")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page, requested = playwright.chromium.launch(executable_path=need_program("chromium")).new_page(), []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(f"{served.url}/docs")
        for label in ("Score documents", "Try it out", "Execute"):
            page.get_by_text(label, exact=True).click()
        assert '"flagged": true' in page.locator(".live-responses-table .highlight-code").inner_text()
    assert all(url.startswith(served.url) for url in requested)
