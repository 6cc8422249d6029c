"""`lengthgen.dataset` and `lengthgen.load`, in people's own loops."""

import pickle
from itertools import islice

import pytest
import torch
from support.samples import ROOT, TINY
from torch.utils.data import DataLoader

import lengthgen
from lengthgen import LengthgenError


def rows(batches, count):
    return [tuple(row) for batch in islice(batches, count) for row in batch["input_ids"].tolist()]


def spelt(dataset, numbers):
    return [dataset.vocabulary[number] for number in numbers if number >= 0]


def test_a_row_is_a_whole_example_whose_answer_is_labelled():
    dataset = lengthgen.dataset("copy_unique", lengths=(2, 6), batch_size=40)
    batch, lengths = next(iter(dataset)), set()
    for ids, mask, labels in zip(*batch.values(), strict=True):
        tokens = spelt(dataset, ids[mask == 1])
        word = tokens[1 : tokens.index("<sep>")]
        assert tokens == ["<bos>", *word, "<sep>", *word, "<eos>"]
        assert labels.tolist() == [
            number if len(word) + 2 <= column < len(tokens) else -100
            for column, number in enumerate(ids.tolist())
        ]
        lengths.add(len(word))
    assert lengths == {2, 3, 4, 5, 6}


def test_a_label_that_is_no_next_token_stands_one_place_after_where_it_is_read():
    dataset = lengthgen.dataset(regex="(aa)*", format="state", read_at="last", lengths=4)
    batch = next(iter(dataset))
    assert spelt(dataset, batch["input_ids"][0, :5]) == ["<bos>", *"aaaa"]
    assert batch["labels"][0, :2].tolist() == [-100, -100]
    odd, even, *rest = batch["labels"][0, 2:].tolist()
    assert [odd, even] == rest
    assert odd != even


def test_streams_repeat_only_for_the_same_seed_and_rank(monkeypatch):
    def first(**options):
        return set(rows(lengthgen.dataset("copy_unique", lengths="40-50", **options), 20))

    usual = first()
    assert (len(usual), first()) == (640, usual)
    assert usual.isdisjoint(first(seed=1))
    monkeypatch.setenv("RANK", "1")
    assert usual.isdisjoint(first())


@pytest.mark.filterwarnings("ignore:This DataLoader will create", "ignore:.*fork")
@pytest.mark.parametrize("stacked", [None, 2])
def test_workers_do_not_repeat_each_other(stacked):
    dataset = lengthgen.dataset("copy_unique", lengths=range(40, 51), batch_size=4)
    found = rows(DataLoader(dataset, batch_size=stacked, num_workers=2), 6)
    assert len(set(found)) == len(found) == 24 * (stacked or 1)
    assert rows(pickle.loads(pickle.dumps(dataset)), 1) == found[:4]


def test_without_a_batch_size_the_items_are_examples():
    loader = DataLoader(lengthgen.dataset("parity", lengths=5, batch_size=None), batch_size=3)
    assert next(iter(loader))["labels"].shape == (3, 9)


@pytest.mark.parametrize("lengths", ["1-5,6-9", (5, 2), [1, 2, 3], range(1, 9, 2), 200, (1.5, 3)])
def test_impossible_lengths_are_refused(lengths):
    with pytest.raises(LengthgenError, match="length"):
        lengthgen.dataset("copy_unique", lengths=lengths)


@pytest.mark.filterwarnings("ignore")
def test_hugging_faces_trainer_trains_on_it_and_eval_scores_the_result():
    transformers = pytest.importorskip("transformers")
    pytest.importorskip("accelerate")
    dataset = lengthgen.dataset("binary_majority", lengths=(1, 3), batch_size=4)
    transformers.set_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=dataset.vocab_size,
        hidden_size=16,
        intermediate_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
    )
    arguments = transformers.TrainingArguments(
        "hf", max_steps=100, learning_rate=0.01, use_cpu=True
    )
    trainer = transformers.Trainer(
        transformers.LlamaForCausalLM(config), arguments, train_dataset=dataset
    )
    trainer.train()
    trainer.save_model()
    (score,) = lengthgen.eval("hf", task="binary_majority", lengths="1-3", examples=50)
    assert score.exact_match == 1


def test_a_loaded_model_gives_the_answers_that_run_gives():
    lengthgen.train("sort", pe="learned", out="m", **TINY)
    model, word = lengthgen.load("m"), ["7", "3", "5"]
    ids = torch.tensor([[model.vocabulary.index(each) for each in ["<bos>", *word, "<sep>"]]])
    logits = model(ids)
    assert logits.shape == (1, 5, len(model.vocabulary))
    written = [*lengthgen.run("m", [word])[0].output, "<eos>"]
    assert model.vocabulary[logits[0, -1].argmax()] == written[0]
    logits.sum().backward()
    assert all(each.grad is not None for each in model.parameters())


def test_a_compiled_model_loads_too():
    model = lengthgen.load(ROOT / "tests/stored/compiled-crasp-v1")
    start = torch.tensor([[len(model.vocabulary) - 1, 0]])
    assert model(start).shape == (1, 2, len(model.config.outputs))
