"""The table of methods."""

from functools import partial

from ingroup.errors import UsageError
from ingroup.features.embeddings.encoder import RUNTIMES
from ingroup.features.graphs.vector_space import TERMS, WEIGHTS
from ingroup.features.graphs.vectorizer import GRAPHS
from ingroup.features.markers.vocabulary import MOST_INFORMATIVE
from ingroup.methods.cascade.training import BUNDLED, CascadeMethod, fit_cascade
from ingroup.methods.gawron.training import MarkerMethod, sim, sim_tfidf, tfidf
from ingroup.methods.graphs.training import RATES, fit_graph_knn, fit_hybrid, fit_words
from ingroup.methods.linear.training import fit_linear
from ingroup.methods.method import Method, Setting
from ingroup.methods.semantic.training import SemanticMethod, fit_semantic

EVERYTHING = ("label", "labels", "rating")
COST = Setting(0.25, tried=(0.25, 0.125, 0.5))
SEMANTIC = {
    "cost": COST,
    "encoder": Setting("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"),
    "runtime": Setting("8-bit", RUNTIMES),
}
CASCADE = {
    "cost": Setting(0.25),
    "mix": Setting(0.7, tried=(0.7, 0.4, 0.1), most=1),
    "passed": Setting(0.1, most=1),
    "encoder": Setting(BUNDLED),
    "tune": Setting(False),
    "epochs": Setting(2, most=100),
}
GRAPH = {
    "graph": Setting("standard", GRAPHS),
    "nodes": Setting(100, tried=(100, 50, 20)),
    "n": Setting(3),
}
WORDS = {
    "learner": Setting("svm", ("c45", "nb", "knn", "svm")),
    "weight": Setting("binary", WEIGHTS),
    "terms": Setting("words", TERMS),
    "nodes": GRAPH["nodes"],
    "n": Setting(2),
    "keyphrases": Setting(10),
    "k": Setting(10),
    "distance": Setting("cosine", ("cosine", "jaccard")),
    "tune": Setting(False),
}
GRAPH_KNN = GRAPH | {
    "k": WORDS["k"],
    "distance": Setting("mmcsn", ("mcs", "wgu", "ugu", "mmcs", "mmcsn")),
    "tune": Setting(False),
}
HYBRID = GRAPH | {
    "learner": Setting("c45", ("c45", "nb", "svm")),
    "mining": Setting("smart", ("naive", "smart", "threshold")),
    "t_min": Setting(0.1, tried=(0.1, 0.2, 0.02), most=1),
    "cr_min": Setting("auto", tried=RATES),
    "features": Setting(500),
    "tune": Setting(False),
}
VOCABULARIES = ("full", "mi", "markers", "phrases")
SUM = {"vocabulary": Setting("phrases", VOCABULARIES), "words": Setting(MOST_INFORMATIVE)}
SVM = SUM | {"vocabulary": Setting("full", VOCABULARIES), "cost": Setting(1.0)}
SIM, SVM_SIM = (settings | {"parser": Setting("installed")} for settings in (SUM, SVM))
LABEL, RATED = ("label",), ("label", "rating")
MARGIN = "the margin of an SVM, above 0 on the group's side"

TABLE = (
    Method("linear", fit_linear, {"cost": COST}, EVERYTHING, "screening", balances=True, self_trains=True),
    CascadeMethod("cascade", fit_cascade, CASCADE, EVERYTHING, "two-stage", balances=True, self_trains=True),
    SemanticMethod("semantic", fit_semantic, SEMANTIC, EVERYTHING, "screening", balances=True),
    Method("words", fit_words, WORDS),
    Method("graph-knn", fit_graph_knn, GRAPH_KNN),
    Method("hybrid", fit_hybrid, HYBRID),
    MarkerMethod("tfidf", tfidf, SUM, LABEL, ranks="the sum of TF-IDF over the vocabulary", needs_documents=False),
    MarkerMethod("sim", sim, SIM, LABEL, ranks="the sum of conformity to the group's usage"),
    MarkerMethod("sim-tfidf", sim_tfidf, SIM, LABEL, ranks="the sum of TF-IDF x conformity"),
    MarkerMethod("svm-tfidf", partial(tfidf, svm=True), SVM, RATED, ranks=MARGIN),
    MarkerMethod("svm-sim", partial(sim, svm=True), SVM_SIM, RATED, ranks=MARGIN),
    MarkerMethod("svm-sim-tfidf", partial(sim_tfidf, svm=True), SVM_SIM, RATED, ranks=MARGIN),
)
METHODS = {method.name: method for method in TABLE}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise UsageError(f"There is no method {name!r}. The methods are: {', '.join(METHODS)}.")
    return METHODS[name]
