"""What a model file may hold. The names here are the format, whatever the classes and their fields are called.

To store a new kind of thing, give it a row, and a `check` that its owner's `check` calls. The type of each field is
checked against its annotation. A row may gain fields at its end, if they have defaults.
"""

from typing import NamedTuple


class StoredClass(NamedTuple):
    dataclass: str  # within the package; it is imported only for a model that holds one
    fields: str  # their stored names, in the order of the dataclass's own


KINDS = {
    "probe": StoredClass("features.probe:Probe", "text language digest"),
    "language_filter": StoredClass(
        "text.language_filter:LanguageFilter", "known native foreign scripts usual_share also"
    ),
    "outputs": StoredClass("methods.targets:Outputs", "classes topics rated"),
    "calibrator": StoredClass("methods.calibration:Calibrator", "outputs offsets slopes intercepts"),
    "plain": StoredClass("model.plain:PlainPredictor", "scorer calibrator background"),
    "screening": StoredClass(
        "screening.predictor:ScreeningPredictor", "rule calibrator thresholds ratings curve budget"
    ),
    "screening_rule": StoredClass("screening.rule:ScreeningRule", "scorer markers classes background languages"),
    "thresholds": StoredClass(
        "screening.decisions:Thresholds", "lengths strength markers slope usual_length length_cost longest power"
    ),
    "budget_curve": StoredClass("screening.curve:BudgetCurve", "budgets rises alone"),
    "marker": StoredClass("features.markers.matcher:Marker", "phrase role group weight habit"),
    # linear and semantic
    "linear": StoredClass("methods.linear.scorer:LinearScorer", "weighted priors bias words"),
    "term_weights": StoredClass("methods.linear.scorer:TermWeights", "terms weights"),
    "terms": StoredClass("features.ngrams.terms:Terms", "kind keys scales"),
    "semantic": StoredClass(
        "methods.semantic.scorer:SemanticScorer",
        "encoder_name fingerprint language_filter linear centre weights bias_alone runtime",
    ),
    # cascade
    "cascade": StoredClass("methods.cascade.scorer:CascadeScorer", "linear encoder weights bias mix"),
    "encoder": StoredClass("methods.cascade.encoder:Encoder", "graph vocabulary probe"),
    "two_stage": StoredClass(
        "screening.two_stage.predictor:TwoStagePredictor", "stages background both first languages budget fast"
    ),
    "stages": StoredClass(
        "screening.two_stage.stages:Stages", "scorer groups gate aggravating voices most_read usual_length length_cost"
    ),
    "held_out_curve": StoredClass(
        "screening.two_stage.curve:HeldOutCurve", "calibrator slope intercept rates thresholds"
    ),
    # Gawron et al.
    "marker_ranker": StoredClass(
        "methods.gawron.scorer:MarkerScorer", "vectors weights bias rated background threshold spread"
    ),
    "marker_vectors": StoredClass("methods.gawron.scorer:MarkerVectorizer", "vocabulary usage tfidf"),
    "vocabulary": StoredClass("features.markers.vocabulary:Vocabulary", "terms roles languages of_phrases idf habits"),
    "usage": StoredClass("features.markers.usage:UsageModel", "languages parsers terms relations others weights"),
    # Last et al.
    "bags": StoredClass(
        "methods.graphs.scorer:BagScorer", "languages representation features classifier spelled limits probes"
    ),
    "graph_settings": StoredClass("features.graphs.vectorizer:GraphVectorizer", "graph nodes n"),
    "term_settings": StoredClass("features.graphs.vector_space:TermVectorizer", "terms weight nodes n keyphrases"),
    "dictionary": StoredClass("features.graphs.vector_space:Dictionary", "keys scales"),
    "subgraphs": StoredClass("features.graphs.subgraphs:Subgraphs", "items members"),
    "sparse_rows": StoredClass("features.sparse:SparseRows", "starts columns values width"),
    "trees": StoredClass("methods.graphs.classifiers:TreeClassifier", "outputs trees"),
    "tree": StoredClass("learners.tree:Tree", "columns thresholds children counts"),
    "feature_weights": StoredClass("methods.graphs.classifiers:LinearClassifier", "outputs weights bias normalises"),
    "votes": StoredClass("methods.graphs.classifiers:NeighbourClassifier", "outputs neighbours values ids"),
    "neighbours": StoredClass("learners.neighbours:Neighbours", "known distance k"),
}
