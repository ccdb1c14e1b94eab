"""Taking every path of a request once, so that no client waits for a kernel, the encoder or the HTML parser."""

from ingroup.model.model import Model
from ingroup.scan.warm_up import PAGE, REPORT, sample_texts, without_gate
from ingroup.serve.batching import FEW, scan_each
from ingroup.serve.perspective.analysis import analyze
from ingroup.serve.perspective.messages import parse_request


def warm_up(model: Model) -> None:
    texts = sample_texts(model)
    for variant in (without_gate(model), model):
        for documents in (*texts, texts, PAGE, [PAGE, {"title": "News", "text": REPORT, "date": "2 May 2026"}]):
            variant.scan(documents, "all")
    scan_each(model, [REPORT] * FEW)
    analyze(model, parse_request({"comment": {"text": REPORT}, "spanAnnotations": True}))
