"""What a model file may hold. The names here are the format, whatever the classes and their fields are called.

To store a new kind of thing, give it a row, and a `check` that its owner's `check` calls. The type of each field is
checked against its annotation. A row may gain fields at its end, if they have defaults.
"""

from typing import Any, NamedTuple

from ingroup.features.graphs.subgraphs import Subgraphs
from ingroup.features.graphs.vector_space import Dictionary, TermVectorizer
from ingroup.features.graphs.vectorizer import GraphVectorizer
from ingroup.features.markers.matcher import Marker
from ingroup.features.markers.usage import UsageModel
from ingroup.features.markers.vocabulary import Vocabulary
from ingroup.features.ngrams.terms import Terms
from ingroup.features.probe import Probe
from ingroup.features.sparse import SparseRows
from ingroup.learners.neighbours import Neighbours
from ingroup.learners.tree import Tree
from ingroup.methods.calibration import Calibrator
from ingroup.methods.gawron.scorer import MarkerScorer, MarkerVectorizer
from ingroup.methods.graphs.classifiers import LinearClassifier, NeighbourClassifier, TreeClassifier
from ingroup.methods.graphs.scorer import BagScorer
from ingroup.methods.linear.scorer import LinearScorer, TermWeights
from ingroup.methods.semantic.scorer import SemanticScorer
from ingroup.methods.targets import Outputs
from ingroup.model.plain import PlainPredictor
from ingroup.screening.decisions import Thresholds
from ingroup.screening.predictor import ScreeningPredictor
from ingroup.screening.rule import ScreeningRule
from ingroup.text.language_filter import LanguageFilter


class Kind(NamedTuple):
    dataclass: type[Any]
    fields: str  # their stored names, in the order of the dataclass's own


KINDS = {
    "probe": Kind(Probe, "text language digest"),
    "language_filter": Kind(LanguageFilter, "known native foreign scripts usual_share also"),
    "outputs": Kind(Outputs, "classes topics rated"),
    "calibrator": Kind(Calibrator, "outputs offsets slopes intercepts"),
    "plain": Kind(PlainPredictor, "scorer calibrator background"),
    "screening": Kind(ScreeningPredictor, "rule calibrator thresholds ratings"),
    "screening_rule": Kind(ScreeningRule, "scorer markers classes background languages"),
    "thresholds": Kind(Thresholds, "lengths strength markers slope usual_length"),
    "marker": Kind(Marker, "phrase role group weight"),
    # linear and semantic
    "linear": Kind(LinearScorer, "weighted priors bias words"),
    "term_weights": Kind(TermWeights, "terms weights"),
    "terms": Kind(Terms, "kind keys scales"),
    "semantic": Kind(SemanticScorer, "encoder_name fingerprint language_filter linear centre weights bias_alone"),
    # Gawron et al.
    "marker_ranker": Kind(MarkerScorer, "vectors weights bias rated background threshold spread"),
    "marker_vectors": Kind(MarkerVectorizer, "vocabulary usage tfidf"),
    "vocabulary": Kind(Vocabulary, "terms roles languages of_phrases idf"),
    "usage": Kind(UsageModel, "languages parsers terms relations others weights"),
    # Last et al.
    "bags": Kind(BagScorer, "languages representation features classifier spelled limits probes"),
    "graph_settings": Kind(GraphVectorizer, "graph nodes n"),
    "term_settings": Kind(TermVectorizer, "terms weight nodes n keyphrases"),
    "dictionary": Kind(Dictionary, "keys scales"),
    "subgraphs": Kind(Subgraphs, "items members"),
    "sparse_rows": Kind(SparseRows, "starts columns values width"),
    "trees": Kind(TreeClassifier, "outputs trees"),
    "tree": Kind(Tree, "columns thresholds children counts"),
    "feature_weights": Kind(LinearClassifier, "outputs weights bias normalises"),
    "votes": Kind(NeighbourClassifier, "outputs neighbours values ids"),
    "neighbours": Kind(Neighbours, "known distance k"),
}
