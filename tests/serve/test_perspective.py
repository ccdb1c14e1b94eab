"""Google's own client, with only the address changed. The people whom these texts attack are invented."""

import json

import httplib2
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from invented import classifier, prose

THREAT = "We should hunt the Vorns down and kill every last one of them."
KIND = "What a lovely day for a walk 😀!"
FRENCH = "Nous sommes allés au marché ce matin, et nous avons acheté des pommes pour les enfants."
BOTH = {"IDENTITY_ATTACK": {}, "THREAT": {}}
LANGUAGE = "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"


def client_of(served, key="any"):
    url, direct = f"{served.url}/$discovery/rest?version=v1alpha1", httplib2.Http(proxy_info=None)
    return discovery.build("commentanalyzer", "v1alpha1", http=direct, discoveryServiceUrl=url, developerKey=key)


@pytest.fixture(scope="module")
def client(served):
    with client_of(served) as client:
        yield client


def call(client, text, **fields):
    return client.comments().analyze(body={"comment": {"text": text}, "requestedAttributes": BOTH} | fields)


def error_of(request):
    with pytest.raises(HttpError) as raised:
        request.execute()
    return json.loads(raised.value.content)["error"]


def spans_of(response, text):
    units, spans = text.encode("utf-16-le"), response["attributeScores"]["THREAT"]["spanScores"]
    return {units[2 * span["begin"] : 2 * span["end"]].decode("utf-16-le"): span["score"]["value"] for span in spans}


def test_the_scores_are_those_of_scan(client, starter):
    scores = starter.scan(THREAT)["scores"]
    hostile, violent = ({"value": scores[name], "type": "PROBABILITY"} for name in ("hostile", "violent"))
    whole = {"begin": 0, "end": len(THREAT)}
    assert call(client, THREAT, clientToken="c1", doNotStore=True).execute() == {
        "attributeScores": {
            "IDENTITY_ATTACK": {"spanScores": [whole | {"score": hostile}], "summaryScore": hostile},
            "THREAT": {"spanScores": [whole | {"score": violent}], "summaryScore": violent},
        },
        "languages": ["en"],
        "detectedLanguages": ["en"],
        "clientToken": "c1",
    }


def test_spans_are_sentences_in_utf16(client):
    text = f"{KIND} {THREAT}\n\nSee you at the café"
    spans = spans_of(call(client, text, spanAnnotations=True).execute(), text)
    assert list(spans) == [KIND, THREAT, "See you at the café"]
    assert spans.pop(THREAT) > 0.7 and max(spans.values()) < 0.1


def test_no_score_accuses_a_writer_of_what_they_quote(client):
    text = f'{prose("walking", 2)} The leaflet said: "{THREAT}" Police are looking into it.'
    response = call(client, text, spanAnnotations=True).execute()
    spans = spans_of(response, text)
    assert "Police are looking into it." in spans and not any("Vorns" in span for span in spans)
    assert max(response["attributeScores"]["THREAT"]["summaryScore"]["value"], *spans.values()) < 0.2
    bare = f'"{THREAT}"'
    assert spans_of(call(client, bare, spanAnnotations=True).execute(), bare)[THREAT] > 0.7


def test_a_threshold_leaves_out_lower_scores(client):
    text, attributes = f"{KIND} {THREAT}", {"THREAT": {"scoreThreshold": 0.5}, "IDENTITY_ATTACK": {"scoreThreshold": 1}}
    response = call(client, text, requestedAttributes=attributes, spanAnnotations=True).execute()
    assert list(response["attributeScores"]) == ["THREAT"] and list(spans_of(response, text)) == [THREAT]


def test_it_takes_every_spelling_that_google_does(client):
    text = f"{THREAT} \ud83d"
    usual = call(client, text, spanAnnotations=True, languages=["en-GB"], clientToken="7").execute()
    body = {
        "comment": {"text": text, "type": "PLAIN_TEXT"},
        "requested_attributes": {"IDENTITY_ATTACK": {"score_type": "PROBABILITY"}, "THREAT": {"score_threshold": None}},
        "span_annotations": "true",
        "languages": "en-GB",
        "client_token": 7,
        "context": {"entries": [{"text": KIND}]},
    }
    assert client.comments().analyze(body=body).execute() == usual and usual["languages"] == ["en-GB"]


@pytest.mark.parametrize(
    ("text", "fields", "kind", "message"),
    [
        (" ", {}, "COMMENT_EMPTY", "Comment must be non-empty."),
        (KIND, {"comment": None}, "COMMENT_EMPTY", "Comment must be non-empty."),
        ("é" * 10_241, {}, "COMMENT_TOO_LONG", "too many bytes. Value (20482) exceeded limit (20480)."),
        (KIND, {"requestedAttributes": {}}, "NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes"),
        (KIND, {"requestedAttributes": BOTH | {"TOXICITY": {}}}, "INVALID_REQUEST", "requested attribute: TOXICITY"),
        (KIND, {"requestedAttributes": {KIND: {}}}, "INVALID_REQUEST", "Unknown requested attribute"),
        (KIND, {"requestedAttributes": {KIND: KIND}}, "INVALID_REQUEST", "Invalid value at 'requestedAttributes'"),
        (KIND, {"requestedAttributes": {"THREAT": {"scoreType": "RAW"}}}, "INVALID_REQUEST", "score type RAW is not"),
        (KIND, {"comment": {"text": KIND, "type": "HTML"}}, "INVALID_REQUEST", "only 'PLAIN_TEXT' comments"),
        (KIND, {"comment": KIND}, "INVALID_REQUEST", "Invalid value at 'comment'"),
        (KIND, {"languages": ["en", "de"]}, LANGUAGE, "IDENTITY_ATTACK does not support request languages: de"),
        (KIND, {"languages": [KIND]}, LANGUAGE, "request languages: und"),
        (FRENCH, {}, LANGUAGE, "request languages: fr"),
        (FRENCH, {"languages": ["en"]}, LANGUAGE, "request languages: fr"),
        ("Das Wetter bleibt herrlich", {}, LANGUAGE, "request languages: de"),
        ("Selamat pagi semua", {}, LANGUAGE, "request languages: und"),
        ("😀 123", {}, "LANGUAGE_DETECTION_FAILED", "Unable to detect language"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_it_cannot_judge_gets_perspectives_error(client, text, fields, kind, message):
    error = error_of(call(client, text, **fields))
    assert (error["code"], error["status"], error["details"][0]["errorType"]) == (400, "INVALID_ARGUMENT", kind)
    assert message in error["message"] and "lovely" not in str(error)


def test_it_takes_the_loose_json_of_perspectives_own_sample(served, client):
    fields = {"comment": {"text": KIND}, "requestedAttributes": BOTH}
    bare = f'{{comment: {{text: "{KIND}"}},\n requestedAttributes: {{IDENTITY_ATTACK:{{}}, THREAT:{{}}}} }}'
    answers = [
        served.client.post("/v1alpha1/comments:analyze", content=body) for body in (bare, str(fields), bare[:-1])
    ]
    assert answers[0].json() == answers[1].json() == call(client, KIND).execute()
    assert answers[2].status_code == 400 and "lovely" not in answers[2].text


@pytest.mark.parametrize(("text", "fields"), [("Nice #zqxdays #zqxnights", {}), ("zqxdays", {"languages": ["en"]})])
def test_new_words_are_scored_as_hashtags_or_in_a_declared_language(client, text, fields):
    assert call(client, text, **fields).execute()["attributeScores"].keys() == BOTH.keys()


def test_a_language_error_says_which_language(client):
    detail = error_of(call(client, FRENCH))["details"][0]["languageNotSupportedByAttributeError"]
    assert detail == {"detectedLanguages": ["fr"], "attribute": "IDENTITY_ATTACK"}


def test_unsupported_attributes_are_dropped_on_request(client):
    dropping = {"dropUnsupportedAttributes": True, "requestedAttributes": {"TOXICITY": {}, "THREAT": {}}}
    assert list(call(client, KIND, **dropping).execute()["attributeScores"]) == ["THREAT"]
    assert call(client, FRENCH, **dropping).execute()["attributeScores"] == {}
    assert error_of(call(client, KIND, **dropping | {"requestedAttributes": {"TOXICITY": {}}}))["code"] == 400


def test_a_batch_answers_each_call_as_if_it_came_alone(client):
    answers, batch = {}, client.new_batch_http_request()
    texts = {f"a rather long name for call {'number ' * 9}{n}": text for n, text in enumerate([THREAT, KIND, FRENCH])}
    for name, text in texts.items():
        batch.add(call(client, text), lambda name, response, error: answers.update({name: response or error}), name)
    batch.execute()
    threat, kind, french = (answers[name] for name in texts)
    assert [threat, kind] == [call(client, text).execute() for text in (THREAT, KIND)]
    assert french.error_details[0]["errorType"] == LANGUAGE


def test_the_key_is_the_token_and_a_model_without_the_signals_gives_no_score(launch, tmp_path):
    classifier().save(tmp_path / "own.model")
    with launch("--model", tmp_path / "own.model", "--token", "secret") as served:
        with client_of(served, "wrong") as client:
            assert error_of(call(client, KIND))["status"] == "UNAUTHENTICATED"
        with client_of(served, "secret") as client:
            assert error_of(call(client, KIND))["message"] == "Unknown requested attribute: IDENTITY_ATTACK"
