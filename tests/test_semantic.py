import hashlib
import json
import os
import pickle
import shutil
import string
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from needs import need

import ingroup
from ingroup.demo.web import BACKGROUND, MOVEMENT, training_documents
from ingroup.errors import IngroupError
from ingroup.features.embeddings.encoder import RUNTIMES, open_encoder
from ingroup.features.embeddings.onnx_model import OnnxModel
from ingroup.features.embeddings.sentences import LONGEST, plain_texts, sentences
from ingroup.model.card import headline
from ingroup.text.passages import passages
from ingroup.text.quotations import separate_quotations
from ingroup.text.tokens import tokenize_strings

need("onnx")

OPENINGS = ["We said that", "It is true that", "They wrote that", "I heard that", "You know that"]
ENGLISH = {
    "food": [
        "the soup needs more salt and onions",
        "she baked fresh bread in the oven",
        "the chef fried the fish in butter",
        "dinner was rice with chicken",
    ],
    "sport": [
        "the striker scored a goal in the match",
        "the team won the championship",
        "the referee sent the player off",
        "the runner took a gold medal",
    ],
}
ABROAD = {
    "fr": (
        "Nous avons mangé une tarte aux pommes dans le restaurant.",
        "Le gardien de but a sauvé son équipe pendant la finale.",
    ),
    "ru": ("На обед мы ели борщ и пироги.", "Вратарь спас свою команду в финале."),
    "ar": ("أكلنا الخبز واللحم في المطعم.", "فاز الفريق في مباراة كرة القدم."),
    "he": ("אכלנו מרק ועוגה במסעדה.", "הקבוצה ניצחה במשחק הכדורגל."),
    "zh": ("我们在饭馆吃了饺子和面条。", "我们的球队赢了足球比赛。"),
}
POSTS = [{"text": f"{a} {b}.", "label": label} for label, facts in ENGLISH.items() for b in facts for a in OPENINGS]


@pytest.fixture(scope="module")
def model():
    return ingroup.train(POSTS, method="semantic")


def write_encoder(folder, seed=0, architecture="bert", pooling="mean", after=(), dtype="float32", prompt=None):
    """An untrained encoder that reads letter by letter, and at most 30 at once."""
    need("sentence_transformers")
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules
    from transformers import AutoConfig, AutoModel, BertTokenizer

    letters = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *string.ascii_lowercase, *(f"##{c}" for c in string.ascii_lowercase)]
    torch.manual_seed(seed)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"vocab_size": len(letters), "max_position_embeddings": 34, "initializer_range": 0.3}
    AutoModel.from_config(AutoConfig.for_model(architecture, **sizes)).save_pretrained(folder)
    BertTokenizer(vocab={letter: number for number, letter in enumerate(letters)}).save_pretrained(folder)
    steps = [modules.Transformer(str(folder), max_seq_length=32), modules.Pooling(16, pooling)]
    steps += [{"dense": modules.Dense(16, 8), "normalise": modules.Normalize()}[step] for step in after]
    whole = SentenceTransformer(modules=steps, prompts={"own": prompt or ""}, default_prompt_name=prompt and "own")
    whole.to(getattr(torch, dtype)).save(str(folder), create_model_card=False)
    return folder


def forget(model):
    model.predictor.scorer.encoder.remembered.clear()


def test_english_labels_carry_over_to_other_languages(model):
    for code, texts in ABROAD.items():
        results = model.scan(list(texts), explain="all")
        assert [(result["label"], result["lang"]) for result in results] == [("food", code), ("sport", code)]
        assert {piece["kind"] for result in results for piece in result["evidence"]} == {"sentence"}
        assert model.card["languages"][code] == 0
    assert "English; by its encoder alone, Arabic" in headline(model.card)


@pytest.mark.parametrize(
    "text",
    [
        "Habari ya asubuhi, tunakwenda sokoni kwa sababu ya chakula na watoto wetu.",
        "நாங்கள் உணவகத்தில் சாப்பிட்டோம்",
        "ዛሬ ምሳ በላን",
    ],
)
def test_a_language_that_the_encoder_lacks_is_skipped(model, text):
    assert model.scan(text)["reason"] == "unknown language"


def test_a_score_is_the_same_in_any_batch_and_after_saving(model):
    texts = [
        "Goal!",
        "a",
        "b",
        "",
        *ABROAD["ru"],
        *ABROAD["zh"],
        "The cake is in the oven.",
        "The team is in the final.",
    ]
    forget(model)
    together, alone = [result["scores"] for result in model.scan(texts)], []
    for text in texts:
        forget(model)
        alone.append(model.scan(text)["scores"])
    assert alone == together == [result["scores"] for result in pickle.loads(pickle.dumps(model)).scan(texts)]


def test_the_end_of_a_long_text_is_read_and_quoted(model):
    opening = "🙂 It is true that they wrote to us, and we said that you know it. " * 60
    endings = [
        "Our goalkeeper saved a penalty at the stadium last night",
        "Grandmother is cooking a delicious stew for us",
    ]
    sport, food = model.scan([f"{opening}{ending}." for ending in endings], explain="all")
    assert sport["scores"]["sport"] > food["scores"]["sport"]
    assert {sport["evidence"][0]["quote"], food["evidence"][0]["quote"]} & set(endings)
    for piece in sport["evidence"]:
        assert sport["text"][piece["start"] : piece["end"]] == piece["quote"]


@pytest.mark.parametrize("text", [" ".join(post["text"] for post in POSTS[18:21]), "\n".join(ABROAD["ru"])])
def test_weights_add_up_to_the_score(model, text):
    scorer, tokens, output = model.predictor.scorer, tokenize_strings([text]), np.array([1])
    (spans, *_), added, foreign = scorer.trace(tokens, tokens.documents)
    words = scorer.linear.bias[1] + scorer.linear.contributions(tokens, output).sum()
    assert scorer.score(tokens)[0, 1] == pytest.approx(
        added[:, 1].sum() + (scorer.bias_alone[1] if foreign[0] else words)
    )
    evidence = scorer.explain(tokens, output)
    best = added[:, 1].argmax()
    assert (evidence.kind[0], evidence.start[0], evidence.weight[0]) == (
        "sentence",
        tokens.start[spans.first[best]],
        added[best, 1],
    )


def test_disguise_changes_nothing(model):
    plain = "The striker scored, and the team won the café."
    disguised = "The ｓｔｒｉｋｅｒ sc\u043ered,  and the t3am w\u200bon the cafe\u0301."
    assert model.scan(disguised)["scores"] == model.scan(plain)["scores"]
    assert model.scan("فَازَ الفـريق في مباراة")["scores"] == model.scan("فاز الفريق في مباراة")["scores"]


def test_sentences_cover_a_text_and_keep_accents_and_numbers():
    tokens = tokenize_strings(["Mr. Lé wrote to kim@example.org on 9/11, twice! Why?\nTitle", "", "word, " * 200])
    spans, row_ids = sentences(tokens, tokens.documents)
    assert plain_texts(tokens, spans)[:3] == ["mr. lé wrote to @ on 9/11, twice!", "why?", "title"]
    assert spans.first.tolist() == [0, *spans.last[:-1]]
    assert spans.last[-1] == len(tokens.word)
    assert (spans.last - spans.first).max() <= LONGEST
    assert set(row_ids) == {0, 2}


def test_a_symbol_reaches_the_encoder_as_it_is_read(model):
    forget(model)
    model.scan("The pitch is 7140 m² in all")
    assert list(model.predictor.scorer.encoder.remembered) == ["the pitch is 7140 m2 in all"]


def test_each_sentence_is_encoded_once(tmp_path, monkeypatch):
    encoder, seen = open_encoder(str(write_encoder(tmp_path).resolve()), "8-bit"), []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts: seen.extend(texts) or encode(texts))
    posts = [{"text": f"we say {letter * 3}", "label": letter < "n"} for letter in string.ascii_lowercase]
    ingroup.evaluate(posts, method="semantic", settings={"encoder": tmp_path})
    assert sorted(seen) == [post["text"] for post in posts]


def test_a_sentence_past_the_encoders_limit_is_read_whole(tmp_path):
    encoder = open_encoder(str(write_encoder(tmp_path)), "8-bit")
    first, second = encoder.vectors(["abc " * 40 + end for end in ("x", "y")])
    assert np.abs(first - second).max() > 1e-4


@pytest.mark.parametrize(
    ("options", "in_onnx"),
    [
        ({}, True),
        ({"architecture": "xlm-roberta", "after": ["normalise"]}, True),
        ({"architecture": "mpnet", "pooling": "cls"}, True),
        ({"dtype": "bfloat16"}, True),
        ({"architecture": "distilbert"}, False),
        ({"pooling": "max"}, False),
        ({"after": ["dense", "normalise"]}, False),
        ({"prompt": "q "}, False),
    ],
)
def test_every_runtime_gives_the_vectors_of_sentence_transformers(tmp_path, options, in_onnx):
    texts = ["a", "the quick brown fox jumps over a dog", "soup pot", "goal net", "team won", "abc " * 20]
    folder = str(write_encoder(tmp_path, **options))
    encoders = {runtime: open_encoder(folder, runtime) for runtime in RUNTIMES}
    exact = encoders["pytorch"].vectors(texts)
    assert encoders["32-bit"].vectors(texts) == pytest.approx(exact, abs=1e-4)
    assert np.linalg.norm(encoders["8-bit"].vectors(texts) - exact) < 0.15 * np.linalg.norm(exact - exact.mean(axis=0))
    assert isinstance(encoders["8-bit"].model, OnnxModel) == in_onnx
    for encoder in encoders.values():
        together = encoder.vectors(texts)
        encoder.remembered.clear()
        assert np.array_equal(together, np.concatenate([encoder.vectors([text]) for text in texts]))


@pytest.mark.parametrize("runtime", ["8-bit", "pytorch"])
def test_a_scan_opens_no_connection_and_imports_pytorch_only_if_asked(runtime, tmp_path):
    if runtime == "pytorch":
        need("sentence_transformers")
    ingroup.train(POSTS, method="semantic", settings={"runtime": runtime}).save(tmp_path / "model")
    program = f"""
import sys, ingroup
events = []
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and events.append(event))
result = ingroup.load({str(tmp_path / "model")!r}).scan("The team won the match.")
print(result["label"], "torch" in sys.modules, events)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == f"sport {runtime == 'pytorch'} []\n"


def test_screening_scores_passages_as_it_explains_them(tmp_path):
    documents = training_documents()[::6]
    settings = {"encoder": write_encoder(tmp_path), "cost": 0.3}
    pages = [d | {"text": d["text"][:900]} for d in documents]  # a passage long: a model of posts asks more of a page
    model = ingroup.train(pages, method="semantic", background=BACKGROUND, settings=settings)
    group = max((d for d in documents if d["label"] == MOVEMENT), key=lambda d: d["rating"])["text"]
    ordinary = " ".join(d["text"] for d in documents[-4:])
    results = model.scan([f"{ordinary}\n{group}", ordinary, f'{ordinary} "{group}" {ordinary}'])
    assert [(result["flagged"], result["quoted"]) for result in results] == [
        (True, False),
        (False, False),
        (False, True),
    ]
    assert "sentence" in {piece["kind"] for piece in results[2]["evidence"]}
    tokens, parts = separate_quotations(tokenize_strings([results[2]["text"]]))
    scorer, spans = model.predictor.rule.scorer, passages(tokens, parts)[0]
    assert scorer.score(tokens, spans) == pytest.approx(scorer.score(tokens.excerpt(spans)))
    assert list(model.card["languages"]) == ["en"]


@pytest.mark.parametrize("name", ["encoder", "./encoder", "models/encodr", "a/b/c", "~/no-such-encoder", ""])
def test_a_mistyped_folder_is_not_downloaded(tmp_path, monkeypatch, name):
    (tmp_path / "models").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(IngroupError, match="There is no encoder folder"):
        ingroup.train(POSTS, method="semantic", settings={"encoder": name})


def test_an_encoders_own_code_is_never_run(tmp_path):
    folder = write_encoder(tmp_path / "encoder")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    modules = json.loads((folder / "modules.json").read_text())
    modules[-1]["type"] = "own.Pooling"
    (folder / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(IngroupError, match="Could not load the encoder"):
        ingroup.train(POSTS, method="semantic", settings={"encoder": folder})
    assert not (tmp_path / "ran").exists()


def test_a_moved_encoder_is_found_again_and_another_is_refused(tmp_path, monkeypatch):
    model = ingroup.train(POSTS, method="semantic", settings={"encoder": write_encoder(tmp_path / "old")})
    model.save(file := tmp_path / "model")
    expected = model.scan(POSTS)
    shutil.move(tmp_path / "old", tmp_path / "new")
    with pytest.raises(IngroupError, match="set INGROUP_ENCODER"):
        ingroup.load(file).scan(POSTS)
    monkeypatch.setenv("INGROUP_ENCODER", str(tmp_path / "new"))
    assert ingroup.load(file).scan(POSTS) == expected
    monkeypatch.setenv("INGROUP_ENCODER", str(write_encoder(tmp_path / "other", seed=1)))
    with pytest.raises(IngroupError, match="not the encoder that this model was trained with"):
        ingroup.load(file).scan(POSTS)


def test_a_name_is_downloaded_once_from_a_mirror_that_lacks_some_files(tmp_path):
    folder, asked = write_encoder(tmp_path / "encoder"), []

    class Mirror(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(file := folder / self.path.partition("/resolve/")[2].partition("/")[2])
            content = file.read_bytes() if file.is_file() else b""
            self.send_response(200 if content else 404)
            self.send_header("Content-Length", len(content))
            if content:
                self.send_header("ETag", hashlib.sha1(content).hexdigest())
                self.send_header("X-Repo-Commit", "a" * 40)
            self.end_headers()
            self.wfile.write(content * (self.command == "GET"))

        do_HEAD = do_GET

    program = "from ingroup.features.embeddings.encoder import *; print(open_encoder('a/b', '8-bit').fingerprint)"
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_CACHE": str(tmp_path / "cache")}
        environment = os.environ | settings | {"HF_HUB_DISABLE_TELEMETRY": "1", "NO_PROXY": "127.0.0.1"}
        for first in (True, False):
            asked.clear()
            printed = subprocess.check_output([sys.executable, "-c", program], text=True, env=environment)
            assert (printed, bool(asked)) == (f"{open_encoder(str(folder), '8-bit').fingerprint}\n", first)
        server.shutdown()
