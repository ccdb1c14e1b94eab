import threading

import pytest
from invented import prose

import ingroup
from ingroup.demo.web import BACKGROUND, training_documents
from ingroup.threads import LOCAL, in_threads


@pytest.fixture(autouse=True)
def four_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")


def test_items_run_at_once_and_come_back_in_order():
    barrier = threading.Barrier(4, timeout=30)

    def work(number):
        barrier.wait()
        assert in_threads(lambda _: threading.get_ident(), range(3)) == [threading.get_ident()] * 3
        return -number

    assert in_threads(work, range(8)) == [-number for number in range(8)]


def test_an_error_stops_the_other_threads_at_their_next_step():
    started, steps = threading.Event(), []

    def step(number):
        steps.append(number)
        started.set()
        LOCAL.over.wait(30)

    def work(fails):
        if fails and started.wait(30):
            raise KeyError
        in_threads(step, range(5))

    with pytest.raises(KeyError):
        in_threads(work, [True, False])
    assert steps == [0]


@pytest.mark.parametrize("options", [{}, {"background": BACKGROUND}, {"method": "hybrid"}])
def test_neither_a_model_nor_an_evaluation_depends_on_the_threads(options, monkeypatch, tmp_path):
    documents, found = [*training_documents()[::3], {"text": prose("cooking")}], []
    for threads in "41":
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        ingroup.train(documents, **options).save(tmp_path / threads)
        figures = None if "background" in options else ingroup.evaluate(documents, **options).figures["methods"]
        found.append(((tmp_path / threads).read_bytes(), figures))
    assert found[0] == found[1]
