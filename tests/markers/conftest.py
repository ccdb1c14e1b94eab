"""An invented league of beekeepers, who fear the wasp lords, among ordinary sites."""

from random import Random

import pytest

NOUNS = """
garden window letter morning river table market bread road winter summer school music paper bridge coffee train
village kitchen weekend picture doctor island forest bottle pocket ladder candle carpet mirror button pencil
"""
PLAIN = NOUNS.split()
SAYINGS = [
    "The {} is for our hive brothers and the {}.",
    "A {} was with those wasp lords in the {}.",
    "The {} is in winterblight, to destroy and kill a {}.",
]


def filler(random, sentences):
    return " ".join("The {} is in the {} with a {}.".format(*random.sample(PLAIN, 3)) for _ in range(sentences))


@pytest.fixture(scope="session")
def pages():
    """Ten pages from each of six sites of the league and six others."""
    random, rows = Random(0), []
    for site in range(12):
        for page in range(10):
            parts = [filler(random, random.randint(3, 6))]
            for saying in random.sample(SAYINGS, 2) if site < 6 else ():
                parts += [saying.format(*random.sample(PLAIN, 2)), filler(random, random.randint(3, 6))]
            label = "league" if site < 6 else "other"
            rows.append({"id": f"{site}-{page}", "site": f"s{site}.example", "label": label, "text": " ".join(parts)})
    return rows


@pytest.fixture
def listing(tmp_path):
    def write(text, name="markers.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write
