"""Converting and fine-tuning, on small encoders with random weights."""

import numpy as np
import pytest
from invented import prose
from needs import need

import ingroup
from ingroup import IngroupError
from ingroup.demo.web import BACKGROUND, training_documents
from ingroup.methods.cascade import tuning
from ingroup.methods.cascade.conversion import open_pretrained, to_encoder, to_transformers
from ingroup.methods.cascade.encoder import MOST_PIECES

for module in ("torch", "transformers", "onnx"):
    need(module)

import tokenizers  # noqa: E402
import torch  # noqa: E402
import transformers  # noqa: E402

SENTENCES = ["the sundial keeps honest time", "a clock", prose("cooking", 2).lower()]


def save_encoder(folder, architecture="bert"):
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(unk_token="<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    texts = [row["text"].lower() for row in training_documents()]
    tokenizer.train_from_iterator(texts, tokenizers.trainers.WordLevelTrainer(special_tokens=["<unk>", "<pad>"]))
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=tokenizer.get_vocab_size(), pad_token_id=1, initializer_range=0.2, **sizes
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>").save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))


def exact_vectors(model, tokenizer):
    with torch.no_grad():
        states = [model.eval()(torch.tensor([tokenizer.encode(text).ids])).last_hidden_state for text in SENTENCES]
    return np.stack([one.mean(dim=1)[0].numpy() for one in states])


@pytest.mark.parametrize("architecture", ["bert", "xlm-roberta"])
def test_the_graph_computes_what_the_model_does_and_turns_back_into_it(architecture, tmp_path):
    model, tokenizer = open_pretrained(save_encoder(tmp_path, architecture))
    encoder, exact = to_encoder(model, tokenizer), exact_vectors(model, tokenizer)
    for vectors in (encoder.vectors(SENTENCES), exact_vectors(to_transformers(encoder), tokenizer)):
        assert np.linalg.norm(vectors - exact) < 0.15 * np.linalg.norm(exact - exact.mean(axis=0))


def test_the_end_of_a_text_that_is_too_long_is_read(folder):
    first, second = to_encoder(*open_pretrained(folder)).vectors(
        ["the " * MOST_PIECES + end for end in ("noon", "pot")]
    )
    assert not np.array_equal(first, second)


def test_another_architecture_or_a_missing_folder_is_refused(tmp_path):
    transformers.GPT2Config().save_pretrained(tmp_path)
    with pytest.raises(IngroupError, match=r"It is a gpt2 model\. It must be a BERT"):
        open_pretrained(str(tmp_path))
    with pytest.raises(IngroupError, match="no encoder folder"):
        open_pretrained(str(tmp_path / "absent"))


def order_task():
    """Only the order of two words tells the classes apart. The second output is never known."""
    pieces = [[word, *pair] for word in range(10, 42) for pair in ((2, 3), (3, 2))]
    return pieces, np.array([[ids[1] == 2, np.nan] for ids in pieces])


def test_tuning_learns_what_no_bag_of_words_can(folder):
    model, (pieces, targets) = open_pretrained(folder)[0], order_task()
    weights, bias = tuning.tune(model, pieces, targets, epochs=150)
    with torch.no_grad():
        logits = tuning.mean_vectors(model, pieces).numpy() @ weights + bias
    assert np.mean((logits[:, 0] > 0) == targets[:, 0]) > 0.95 and np.isfinite(logits).all()


def test_a_stopped_run_goes_on_from_its_checkpoint(folder, tmp_path, monkeypatch):
    whole = tuning.tune(open_pretrained(folder)[0], *order_task(), epochs=1)
    monkeypatch.setenv(tuning.CHECKPOINTS, str(tmp_path))
    monkeypatch.setattr(tuning, "CHECKPOINT_SECONDS", -1)
    steps, mean_vectors = [], tuning.mean_vectors

    def stopping(*arguments):
        steps.append(None)
        if len(steps) == 21:
            raise KeyboardInterrupt
        return mean_vectors(*arguments)

    monkeypatch.setattr(tuning, "mean_vectors", stopping)
    with pytest.raises(KeyboardInterrupt):
        tuning.tune(open_pretrained(folder)[0], *order_task(), epochs=1)
    resumed = tuning.tune(open_pretrained(folder)[0], *order_task(), epochs=1)
    assert len(steps) == tuning.LEAST_STEPS + 1
    assert resumed[0] == pytest.approx(whole[0], abs=1e-6)


def test_a_tuned_model_screens_and_holds_its_encoder(folder, tmp_path):
    options = {"method": "cascade", "background": BACKGROUND}
    plain, tuned = (
        ingroup.train(training_documents(), settings={"encoder": folder, "tune": tune}, **options)
        for tune in (False, True)
    )
    probes = [model.predictor.stages.scorer.encoder.probe for model in (plain, tuned)]
    assert probes[0].shape == (32,) and not np.array_equal(*probes)
    tuned.save(tmp_path / "tuned.model")
    rows = ingroup.load(tmp_path / "tuned.model").scan([prose("fervent"), prose("cooking")])
    assert [row["flagged"] for row in rows] == [True, False]
