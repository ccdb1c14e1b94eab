"""What a model file may hold. The names here are the format, whatever the classes and their fields are called.

To store a new kind of thing, give it a row, and a `check` that its owner's `check` calls. The type of each field is
checked against its annotation. A row may gain fields at its end, if they have defaults.
"""

from typing import NamedTuple


class Kind(NamedTuple):
    dataclass: str  # within the package; it is imported only for a model that holds one
    fields: str  # their stored names, in the order of the dataclass's own


KINDS = {
    "probe": Kind("features.probe:Probe", "text language digest"),
    "language_filter": Kind("text.language_filter:LanguageFilter", "known native foreign scripts usual_share also"),
    "outputs": Kind("methods.targets:Outputs", "classes topics rated"),
    "calibrator": Kind("methods.calibration:Calibrator", "outputs offsets slopes intercepts"),
    "plain": Kind("model.plain:PlainPredictor", "scorer calibrator background"),
    "screening": Kind("screening.predictor:ScreeningPredictor", "rule calibrator thresholds ratings curve budget"),
    "screening_rule": Kind("screening.rule:ScreeningRule", "scorer markers classes background languages"),
    "thresholds": Kind(
        "screening.decisions:Thresholds", "lengths strength markers slope usual_length length_cost longest power"
    ),
    "budget_curve": Kind("screening.curve:BudgetCurve", "budgets rises alone"),
    "marker": Kind("features.markers.matcher:Marker", "phrase role group weight habit"),
    # linear and semantic
    "linear": Kind("methods.linear.scorer:LinearScorer", "weighted priors bias words"),
    "term_weights": Kind("methods.linear.scorer:TermWeights", "terms weights"),
    "terms": Kind("features.ngrams.terms:Terms", "kind keys scales"),
    "semantic": Kind(
        "methods.semantic.scorer:SemanticScorer",
        "encoder_name fingerprint language_filter linear centre weights bias_alone runtime",
    ),
    # cascade
    "cascade": Kind("methods.cascade.scorer:CascadeScorer", "linear encoder weights bias mix"),
    "encoder": Kind("methods.cascade.encoder:Encoder", "graph vocabulary probe"),
    "two_stage": Kind(
        "screening.two_stage.predictor:TwoStagePredictor", "stages background both first languages budget fast"
    ),
    "stages": Kind(
        "screening.two_stage.stages:Stages", "scorer groups gate aggravating voices most_read usual_length length_cost"
    ),
    "held_out_curve": Kind("screening.two_stage.curve:HeldOutCurve", "calibrator slope intercept rates thresholds"),
    # Gawron et al.
    "marker_ranker": Kind(
        "methods.gawron.scorer:MarkerScorer", "vectors weights bias rated background threshold spread"
    ),
    "marker_vectors": Kind("methods.gawron.scorer:MarkerVectorizer", "vocabulary usage tfidf"),
    "vocabulary": Kind("features.markers.vocabulary:Vocabulary", "terms roles languages of_phrases idf habits"),
    "usage": Kind("features.markers.usage:UsageModel", "languages parsers terms relations others weights"),
    # Last et al.
    "bags": Kind(
        "methods.graphs.scorer:BagScorer", "languages representation features classifier spelled limits probes"
    ),
    "graph_settings": Kind("features.graphs.vectorizer:GraphVectorizer", "graph nodes n"),
    "term_settings": Kind("features.graphs.vector_space:TermVectorizer", "terms weight nodes n keyphrases"),
    "dictionary": Kind("features.graphs.vector_space:Dictionary", "keys scales"),
    "subgraphs": Kind("features.graphs.subgraphs:Subgraphs", "items members"),
    "sparse_rows": Kind("features.sparse:SparseRows", "starts columns values width"),
    "trees": Kind("methods.graphs.classifiers:TreeClassifier", "outputs trees"),
    "tree": Kind("learners.tree:Tree", "columns thresholds children counts"),
    "feature_weights": Kind("methods.graphs.classifiers:LinearClassifier", "outputs weights bias normalises"),
    "votes": Kind("methods.graphs.classifiers:NeighbourClassifier", "outputs neighbours values ids"),
    "neighbours": Kind("learners.neighbours:Neighbours", "known distance k"),
}
