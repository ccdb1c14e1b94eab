"""A method's held-out figures on the public corpora, beside a TF-IDF SVM's: python benchmarks/accuracy.py CORPORA"""

import argparse
import time
from pathlib import Path

import ingroup
from ingroup.cli.options import parse_settings

# The field that is judged, and the baseline's figure: macro-F1, or Spearman for a rating.
SETS = {
    "voice": ("label", ".949"),
    "webkb": ("label", ".420"),
    "ar_abuse": ("label", ".650"),
    "he_abuse": ("label", ".621"),
    "fr_abuse": ("label", ".601"),
    "zh_abuse": ("label", ".793"),
    "edos": ("label", ".753"),
    "ar_news": ("label", ".974"),
    "ru_topics": ("labels", ".494"),
    "parler": ("rating", ".623"),
    "militancy": ("rating", ".466"),
}


def shown(figure):
    return "{value:.3f} ({low:.3f} to {high:.3f})".format(**figure).replace("0.", ".")


def cells(found, field):
    """The main figure, and the second one if the set has one."""
    if field == "rating":
        by_site = found["spearman"].get("site_mean")
        return f"Spearman {shown(found['spearman']['page'])}", f"by site {shown(by_site)}" if by_site else ""
    return f"macro-F1 {shown(found['f1'])}", f"accuracy {shown(found['accuracy'])}" if field == "label" else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds voice.jsonl.gz and the rest")
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"by default all: {', '.join(SETS)}")
    parser.add_argument("--method", default="linear")
    parser.add_argument("--set", dest="settings", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    for name in set(options.sets) - set(SETS):
        parser.error(f"there is no set {name}")
    print(f"| Set | Baseline | `{options.method}` (95% interval) | Also | Tested | Skipped | CPU seconds |")
    print("|---|---|---|---|--:|--:|--:|")
    for name in options.sets or SETS:
        (field, baseline), start = SETS[name], time.process_time()
        path, settings = options.corpora / f"{name}.jsonl.gz", parse_settings(options.settings)
        result = ingroup.evaluate(path, method=options.method, settings=settings).figures["methods"][options.method]
        counts = f"{result['tested']:,}", f"{result['tested'] - result['scored']:,}"
        row = [name, baseline, *cells(result[field], field), *counts, f"{time.process_time() - start:.0f}"]
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
