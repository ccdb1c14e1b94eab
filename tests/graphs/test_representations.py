from collections import Counter
from dataclasses import replace
from math import log

import numpy as np
import pytest

from ingroup.features.graphs.bags import spellings
from ingroup.features.graphs.vector_space import Dictionary, TermVectorizer
from ingroup.features.graphs.vectorizer import GraphVectorizer

GRAPHS = ["standard", "simple", "distance", "n-simple", "absolute", "relative"]
TITLE, LINK, TEXT = range(3)
NEWS = """<title>CNN.com International</title><h2><a href="/story">Iraq bomb: Four dead, 110 wounded</a></h2>
<p>A car bomb has exploded outside a popular Baghdad restaurant, killing three Iraqis and wounding more than 110
others, police officials said. Earlier an aide to the office of Iraqi Prime Minister Ibrahim al-Jaafari and his driver
were killed in a drive-by shooting.</p><p><a href="/story">FULL STORY</a></p>"""
NEWS_STEMS = {"iraq": "iraqis", "iraqi": "iraqis", "killed": "killing", "wounded": "wounding", "drive": "driver"}
NEWS_STOPS = "com four a has outside popular three and more than others an to the of his were in by"


def defined_graph(text, graph, nodes, n):
    sentences = [sentence.split() for sentence in text.split(".")]
    kept = dict(Counter(word for sentence in sentences for word in sentence).most_common(nodes))
    edges = Counter(
        (source, target, {"standard": TEXT, "distance": distance}.get(graph, 0))
        for sentence in sentences
        for distance in range(1, (n if graph in ("distance", "n-simple") else 1) + 1)
        for source, target in zip(sentence, sentence[distance:], strict=False)
        if source in kept and target in kept
    )
    if graph == "relative":
        return {item: count / max(part.values()) for part in (kept, edges) for item, count in part.items()}
    return kept | edges if graph == "absolute" else dict.fromkeys(kept | edges, 1)


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("nodes", [1, 4, 100])
def test_each_graph_equals_its_definition(graph, nodes, babble, cut, spelled):
    texts = ["", *babble(1, 60, words=8, length=30), ""]
    tokens, stemmed = cut(texts)
    graphs = spelled(GraphVectorizer(graph, nodes, 3).bags(tokens, stemmed), stemmed)
    assert graphs == [pytest.approx(defined_graph(text, graph, nodes, 3)) for text in texts]


def test_the_slides_news_page(cut, spelled):
    tokens, stemmed = cut([{"html": NEWS}])
    words = [tokens.lexicon.spell(word) for word in tokens.word]
    stems = stemmed.lexicon.add([NEWS_STEMS.get(word, word) for word in words])
    stemmed = replace(stemmed, stem=stems, stop=np.array([w in NEWS_STOPS.split() or w.isdigit() for w in words]))

    def graph(kind):
        return spelled(GraphVectorizer(kind, 10, 1).bags(tokens, stemmed), stemmed)[0]

    once = ["cnn", "international", "dead", "car", "exploded"]  # in this tie, the slides have "baghdad" for "dead"
    frequent = {"iraqis": 3, "killing": 2, "bomb": 2, "wounding": 2, "driver": 2}
    assert {item for item in graph("standard") if isinstance(item, str)} == {*frequent, *once}
    assert {word: graph("absolute")[word] for word in frequent} == frequent
    assert {
        ("cnn", "international", TITLE),
        ("iraqis", "bomb", LINK),
        ("iraqis", "bomb", TEXT),
        *((*pair, label) for pair in (("bomb", "dead"), ("dead", "wounding")) for label in (LINK, TEXT)),
        ("car", "bomb", TEXT),
        ("bomb", "exploded", TEXT),
        ("killing", "iraqis", TEXT),
        ("iraqis", "wounding", TEXT),
        ("driver", "killing", TEXT),
        ("killing", "driver", TEXT),
    } == {item for item in graph("standard") if not isinstance(item, str)}
    assert ("exploded", "baghdad", 0) in graph("simple")
    assert "cnn" not in graph("simple")


def test_stop_words_go_before_edges_are_drawn_and_blocks_break_them(cut, spelled):
    tokens, stemmed = cut([{"html": "<p>Cats of the dog, 12 elk</p><p>fox ann@moth.example hen</p>"}])
    graph = spelled(GraphVectorizer("simple", 9, 1).bags(tokens, stemmed), stemmed)[0]
    edges = [("cat", "dog", 0), ("dog", "elk", 0), ("fox", "hen", 0)]
    assert set(graph) == {"cat", "dog", "elk", "fox", "hen", *edges}


def test_arabic_spellings_of_a_word_are_one_node(cut):
    tokens, stemmed = cut(["الْمَدْرَسَة في والمدرسه من بالمدرسة. أرض ارض"], "ar")
    graph = GraphVectorizer("absolute", 9, 1).bags(tokens, stemmed)
    assert graph.weights[graph.first == graph.last].tolist() == [3, 2]


def test_a_stem_shows_as_its_commonest_form_that_enough_documents_use(cut):
    tokens, stemmed = cut(["Walking walking walking walks", "walks", "walked"])
    shown = [list(spellings(tokens, stemmed, stemmed.stem[:1], least).values()) for least in (1, 2, 3)]
    assert shown == [["walking"], ["walks"], ["walk"]]


@pytest.fixture
def terms(cut):
    def terms(text, kind, weight="tfidf", nodes=100, most=100):
        tokens, stemmed = cut([text])
        bag = TermVectorizer(kind, weight, nodes, 2, most).bags(tokens, stemmed)
        return {tokens.quote(a, b + 1): float(w) for a, b, w in zip(bag.first, bag.last, bag.weights, strict=True)}

    return terms


def test_terms(terms):
    assert terms("cat dog cats elk", "words", nodes=2) == {"cat": 2, "dog": 1}
    assert terms("cat of dog. cat dog", "ngrams") == {"cat": 2, "dog": 2, "cat of dog": 2}
    phrases = ["ant bat cat", "ant bat", "ant", "bat cat dog", "bat cat", "bat", "cat dog", "cat", "dog", "elk", "fox"]
    assert list(terms("ant bat cat dog, elk and fox", "keyphrases")) == phrases
    assert terms("hen. red fox. elk. red fox", "keyphrases", most=4) == {"hen": 1, "red fox": 2, "red": 2, "fox": 2}


def test_weights(terms, cut):
    assert terms("cat dog cat cat cat", "words", "binary") == {"cat": 1, "dog": 1}
    assert terms("cat dog cat cat cat", "words", "tf") == {"cat": 1, "dog": 0.25}
    bags = TermVectorizer("words", "tfidf", 9, 1, 1).bags(*cut(["cat cat dog elk", "dog cat", "dog", "fox"]))
    rows = Dictionary.learn(bags, least=2, with_idf=True).rows(bags)
    assert rows.values[rows.entries(0)] == pytest.approx([2 * log(4 / 2), log(4 / 3)])


def test_the_slides_bags_have_eight_words_in_common(cut):
    one = "Friday further hostilities Israel Khaled leader light Mishaal Movement Palestinian people political rally"
    other = "Expires Friday group Hamas Israel Khaled leader Mashaal Palestinian political rally renew truce year"
    bags = TermVectorizer("words", "binary", 100, 1, 1).bags(*cut([one, other.replace("Mashaal", "Mishaal")]))
    assert len(Dictionary.learn(bags, least=2).keys) == 8
