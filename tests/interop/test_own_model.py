"""The model file that `export` writes where GPT-2 will not do, in the real library."""

import ast
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from support.samples import TINY, written

import lengthgen
from lengthgen import LengthgenError

SCHEMES = ["none", "learned", "sinusoidal", "rope", "alibi", "hard_alibi", "t5", "randomized"]
PROMPTS = ["<bos> 3 1 4 15 9 2 <sep>", "<bos> 7 <sep>", "<bos> 8 5 6 <sep>"]
SHAPE = {"layers": 2, "heads": 2, "width": 10, "log_scaling": True}
# A high rate makes attention far from uniform in a few steps.
RUN = TINY | {"steps": 8, "examples": 6, "model": SHAPE, "training": {"learning_rate": 0.2}}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The run and the export of a scheme, each made once."""
    home = tmp_path_factory.mktemp("exports")

    def of(pe):
        run, exported = home / pe, home / f"{pe}_hf"
        if not exported.exists():
            lengthgen.train("sort", pe=pe, out=run, **RUN)
            lengthgen.export(run, to="huggingface", out=exported)
        return run, exported

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(home / "modules"))
        yield of


def loaded(folder):
    return (
        transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=True),
        transformers.AutoModelForCausalLM.from_pretrained(folder, trust_remote_code=True),
    )


@pytest.mark.parametrize("pe", SCHEMES)
def test_padded_batches_and_the_cache_give_our_logits(pe, folders):
    run, exported = folders(pe)
    tokenizer, model = loaded(exported)
    ours = [lengthgen.inspect(run, each).activation("logits") for each in PROMPTS]
    for side in ("right", "left"):
        batch = tokenizer(PROMPTS, padding=True, padding_side=side, return_tensors="pt")
        rows = zip(model(**batch).logits.detach(), batch["attention_mask"], ours, strict=True)
        for logits, mask, expected in rows:
            np.testing.assert_allclose(logits[mask.bool()], expected, atol=1e-4)

    options = {"output_logits": True, "return_dict_in_generate": True}
    output = model.generate(**batch, min_new_tokens=4, max_new_tokens=4, **options)
    assert output.past_key_values.get_seq_length() == output.sequences.shape[1] - 1
    for row, prompt in enumerate(PROMPTS):
        text = f"{prompt} {tokenizer.decode(output.sequences[row, -4:-1])}"
        expected = lengthgen.inspect(run, text).activation("logits")[-4:]
        np.testing.assert_allclose(torch.stack(output.logits)[:, row], expected, atol=1e-4)


@pytest.mark.parametrize(("pe", "trained"), [("t5", True), ("hard_alibi", False)])
def test_the_librarys_trainer_fine_tunes_it_and_eval_scores_the_result(pe, trained, folders):
    tokenizer, model = loaded(folders(pe)[1])
    rows = [dict(tokenizer(f"{prompt} 1 <eos>")) for prompt in PROMPTS]
    rows = [row | {"labels": row["input_ids"]} for row in rows]
    collate = transformers.DataCollatorForTokenClassification(tokenizer)
    batch, biases = collate(rows), model.positions.biases.detach().clone()
    before = model(**batch)
    scored = batch["labels"][:, 1:] != -100
    assert before.loss.item() == pytest.approx(
        torch.nn.functional.cross_entropy(
            before.logits[:, :-1][scored], batch["labels"][:, 1:][scored]
        ).item()
    )

    settings = {"max_steps": 5, "learning_rate": 0.01, "use_cpu": True, "disable_tqdm": True}
    trainer = transformers.Trainer(
        model,
        transformers.TrainingArguments("log", save_strategy="no", report_to="none", **settings),
        data_collator=collate,
        train_dataset=rows,
        processing_class=tokenizer,
    )
    trainer.train()
    trainer.save_model("tuned")
    _, tuned = loaded("tuned")
    assert tuned(**batch).loss < before.loss
    assert torch.equal(tuned.positions.biases, biases) != trained
    assert lengthgen.eval("tuned", task="sort", test_length=8, train_length=4, examples=2)


def test_eval_scores_it_as_it_scores_the_run_and_runs_none_of_its_code(folders):
    lengthgen.train("parity", pe="alibi", out="m", **RUN | {"examples": 20})
    lengthgen.export("m", to="huggingface", out="hf")
    settings = json.loads(Path("hf/config.json").read_text())
    settings["auto_map"] = dict.fromkeys(settings["auto_map"], "trap.Trap")
    Path("hf/config.json").write_text(json.dumps(settings))
    Path("hf/trap.py").write_text("open('ran', 'w')")
    theirs = lengthgen.eval("hf", task="parity", train_length=6, test_length=18, examples=20)
    assert [each.exact_match for each in theirs] == [
        each.exact_match for each in lengthgen.eval("m", examples=20)
    ]
    assert not Path("ran").exists()


def test_a_model_whose_code_was_edited_is_not_scored_as_if_it_were_ours(folders):
    code = Path(shutil.copytree(folders("rope")[1], "hf"), "modeling_lengthgen.py")
    code.write_text(code.read_text().replace("functional.gelu", "functional.relu"))
    with pytest.raises(LengthgenError, match="was edited"):
        lengthgen.eval("hf", task="sort")


def test_the_file_stands_alone(folders):
    tree = ast.parse((folders("rope")[1] / "modeling_lengthgen.py").read_text())
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom))
    names = {getattr(node, "module", node.names[0].name).partition(".")[0] for node in imports}
    assert names == {"math", "dataclasses", "typing", "torch", "transformers"}


def test_what_it_cannot_compute_is_refused(folders):
    _, model = loaded(folders("learned")[1])
    tokens = torch.zeros(1, model.config.max_position_embeddings + 1, dtype=torch.long)
    with pytest.raises(ValueError, match="longer than"):
        model(tokens)
    with pytest.raises(ValueError, match="rather than pack"):
        model(tokens[:, :4], position_ids=torch.tensor([[0, 1, 0, 1]]))


SCHEME_FILE = """
import torch
import lengthgen

class Kerple(lengthgen.PositionScheme):
    def __init__(self, config):
        super().__init__(config)
        self.rate = torch.nn.Parameter(torch.ones(1, 1, 1))

    def bias(self, distances):
        return -self.rate * distances.log1p()

class Sharp(lengthgen.PositionScheme):
    def attend(self, scores, at):
        return (2 * scores).softmax(-1)

def bag(vocab_size):
    return torch.nn.Embedding(vocab_size, vocab_size)
"""


def test_a_users_scheme_is_exported_by_what_it_does():
    pe = f"{written('own.py', SCHEME_FILE)}:Kerple"
    lengthgen.train("parity", pe=pe, out="m", **RUN)
    with pytest.raises(LengthgenError, match="never runs code"):
        lengthgen.export("m", to="huggingface", out="hf")
    assert lengthgen.export("m", to="huggingface", out="hf", pe=pe).largest_difference < 1e-4

    lengthgen.train("parity", pe="own.py:Sharp", out="sharp", **RUN)
    with pytest.raises(LengthgenError, match="attention in its own way"):
        lengthgen.export("sharp", to="huggingface", out="x", pe="own.py:Sharp")
    lengthgen.train("parity", arch="own.py:bag", out="bag", steps=1, examples=2, train_length=3)
    with pytest.raises(LengthgenError, match="another architecture"):
        lengthgen.export("bag", to="huggingface", out="x")


def test_the_window_of_a_trace_goes_with_the_model():
    options = RUN | {"steps": 1, "examples": 1, "train_length": 2, "test_length": 2}
    lengthgen.train("addition:turing", out="m", **options | {"training": {"window": 64}})
    lengthgen.export("m", to="huggingface", out="hf")
    assert json.loads(Path("hf/config.json").read_text())["lengthgen_window"] == 64
