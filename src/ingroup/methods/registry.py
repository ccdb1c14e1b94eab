"""The table of methods."""

import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING, Any

from ingroup.errors import UsageError
from ingroup.methods.scorer import Scorer

if TYPE_CHECKING:
    from ingroup.methods.training_set import TrainingSet


@dataclass(frozen=True)
class Setting:
    default: Any
    choices: tuple[str, ...] = ()
    tried: tuple[Any, ...] = ()  # the values among which inner folds choose, unless the user gives one
    most: float = 1_000_000

    def parse(self, name: str, value: Any) -> Any:
        kind, text = type(self.default), str(value).strip()
        if self.default == "auto":  # a number that the method finds for itself
            return "auto" if text.lower() == "auto" else Setting(1.0).parse(name, value)
        choices = ("true", "false") if kind is bool else self.choices
        if choices:
            if text.lower() not in choices:
                raise UsageError(f"The setting {name} takes {', '.join(choices)}, not {text!r}.")
            return text.lower() == "true" if kind is bool else text.lower()
        try:
            parsed = kind(text)
            if kind is str or 0 < parsed <= self.most:
                return parsed
        except ValueError:
            pass
        number = "whole number" if kind is int else "number"
        raise UsageError(f"The setting {name} takes a {number} above 0 and up to {self.most:,}, not {text!r}.")


@dataclass(frozen=True)
class Method:
    trainer: str  # "module:function", from a Lesson to a Scorer; imported only when used
    settings: Mapping[str, Setting] = field(default_factory=dict)
    fields: tuple[str, ...] = ("label", "labels")  # what it can learn
    screens: bool = False  # with a background it makes a screening model, so `score` also takes spans
    balances: bool = False  # its decisions are shifted towards rare classes, for the best macro-F1
    ranks: str = ""  # the scale of its own degree of militancy, if it gives one
    limits: tuple[str, ...] = ()  # for the card

    @property
    def fit(self) -> Callable[["TrainingSet"], Scorer]:
        module, _, path = self.trainer.partition(":")
        found: Any = importlib.import_module(f"ingroup.methods.{module}")
        for name in path.split("."):
            found = getattr(found, name)
        return found  # type: ignore[no-any-return]

    def candidates(self, given: Mapping[str, Any]) -> list[dict[str, Any]]:
        """The settings to choose among. A method with a `tune` setting has only one unless that is true."""
        for name in given.keys() - self.settings.keys():
            raise UsageError(f"This method has no setting {name!r}. It has: {', '.join(self.settings) or 'none'}.")
        fixed = {name: self.settings[name].parse(name, value) for name, value in given.items()}
        base = {name: setting.default for name, setting in self.settings.items()} | fixed
        free = {
            name: s.tried
            for name, s in self.settings.items()
            if s.tried and name not in fixed and base.get("tune", True)
        }
        return [base | dict(zip(free, values, strict=True)) for values in product(*free.values())]


EVERYTHING = ("label", "labels", "rating")
COST = Setting(0.25, tried=(0.25, 0.125, 0.5))
SEMANTIC = {"cost": COST, "encoder": Setting("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")}
RATES = (1.1, 0.6, 0.3, 0.1, 0.03)  # the slides' 1.1 suits pages, but hardly a word of short posts reaches it
DRAWING = {
    "graph": Setting("standard", ("standard", "simple", "distance", "n-simple", "absolute", "relative")),
    "nodes": Setting(100, tried=(100, 50, 20)),
    "n": Setting(3),
}
WORDS = {
    "learner": Setting("svm", ("c45", "nb", "knn", "svm")),
    "weight": Setting("binary", ("binary", "tf", "tfidf")),
    "terms": Setting("words", ("words", "ngrams", "keyphrases")),
    "nodes": DRAWING["nodes"],
    "n": Setting(2),
    "keyphrases": Setting(10),
    "k": Setting(10),
    "distance": Setting("cosine", ("cosine", "jaccard")),
    "tune": Setting(False),
}
GRAPH_KNN = DRAWING | {
    "k": WORDS["k"],
    "distance": Setting("mmcsn", ("mcs", "wgu", "ugu", "mmcs", "mmcsn")),
    "tune": Setting(False),
}
HYBRID = DRAWING | {
    "learner": Setting("c45", ("c45", "nb", "svm")),
    "mining": Setting("smart", ("naive", "smart", "threshold")),
    "t_min": Setting(0.1, tried=(0.1, 0.2, 0.02), most=1),
    "cr_min": Setting("auto", tried=RATES),
    "features": Setting(500),
    "tune": Setting(False),
}
VOCABULARIES = ("full", "mi", "markers", "phrases")
SUM = {"vocabulary": Setting("phrases", VOCABULARIES)}
SVM = {"vocabulary": Setting("full", VOCABULARIES), "cost": Setting(1.0)}
PARSER = {"parser": Setting("installed")}
RANKED, MARGIN = ("label", "rating"), "the margin of an SVM, above 0 on the group's side"

METHODS: dict[str, Method] = {
    "linear": Method("linear.scorer:LinearScorer.fit", {"cost": COST}, EVERYTHING, screens=True, balances=True),
    "semantic": Method("semantic.scorer:SemanticScorer.fit", SEMANTIC, EVERYTHING, screens=True, balances=True),
    "words": Method("graphs.training:fit_words", WORDS),
    "graph-knn": Method("graphs.training:fit_graph_knn", GRAPH_KNN),
    "hybrid": Method("graphs.training:fit_hybrid", HYBRID),
    "tfidf": Method("gawron.training:tfidf", SUM, ("label",), ranks="the sum of TF-IDF over the vocabulary"),
    "sim": Method("gawron.training:sim", SUM | PARSER, ("label",), ranks="the sum of conformity to the group's usage"),
    "sim-tfidf": Method("gawron.training:sim_tfidf", SUM | PARSER, ("label",), ranks="the sum of TF-IDF x conformity"),
    "svm-tfidf": Method("gawron.training:svm_tfidf", SVM, RANKED, ranks=MARGIN),
    "svm-sim": Method("gawron.training:svm_sim", SVM | PARSER, RANKED, ranks=MARGIN),
    "svm-sim-tfidf": Method("gawron.training:svm_sim_tfidf", SVM | PARSER, RANKED, ranks=MARGIN),
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise UsageError(f"There is no method {name!r}. The methods are: {', '.join(METHODS)}.")
    return METHODS[name]
