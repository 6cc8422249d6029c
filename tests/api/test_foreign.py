"""`eval` on functions, and on tiny Hugging Face models that are built here."""

import csv
import html
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import tokenizers
import torch
import transformers
from support.samples import ROOT, TINY, words_up_to, written

import lengthgen
from lengthgen import LengthgenError
from lengthgen.core.errors import LengthgenWarning
from lengthgen.evaluation.few_shot import FewShotPredictor
from lengthgen.evaluation.huggingface import CausalModel
from lengthgen.evaluation.score import TestSet as Examination
from lengthgen.interop.pretrained import Pretrained
from lengthgen.interop.spelling import Spelling
from lengthgen.task.resolve import resolve

pytestmark = pytest.mark.long

END, CONTEXT = "<|end|>", 64
STORED_MODEL = ROOT / "tests" / "stored" / "model-v1"


def copying(*tokens):
    return lengthgen.CustomTask(
        tokens=tokens,
        sample=lambda length, rng: [tokens[n] for n in rng.integers(len(tokens), size=length)],
        answer=list,
        train_length=2,
    )


COPY = copying("a", "b", "é")


def merging_tokenizer():
    """Its tokens span symbols and line ends, and `é` takes two of them."""
    merges = [("Ġ", "a"), ("Ġ", "b"), ("Ġa", "Ġa"), ("Ġa", "Ġb"), ("Ġb", "Ċ"), ("Ġ", "Ã")]
    merges += [(word[:n], word[n]) for word in ("Input:", "Output:") for n in range(1, len(word))]
    tokens = [END, *sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges)]
    plain = tokenizers.Tokenizer(
        tokenizers.models.BPE({t: n for n, t in enumerate(tokens)}, merges)
    )
    plain.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(False, use_regex=False)
    plain.decoder = tokenizers.decoders.ByteLevel()
    return transformers.PreTrainedTokenizerFast(tokenizer_object=plain, eos_token=END)


@pytest.fixture(scope="module")
def half_trained(tmp_path_factory):
    """It has met answers in both tokenizations, ended in both ways."""
    tokenizer, rng = merging_tokenizer(), np.random.default_rng(0)
    sizes = {"n_embd": 32, "n_layer": 1, "n_head": 2, "n_positions": CONTEXT, "bos_token_id": 0}
    dropout = dict.fromkeys(("resid_pdrop", "embd_pdrop", "attn_pdrop"), 0)
    settings = transformers.GPT2Config(
        vocab_size=len(tokenizer), eos_token_id=0, **sizes, **dropout
    )
    texts = []
    for _ in range(300):
        word = [f" {each}" for each in rng.choice(["a", "b", "é"], rng.integers(1, 4))]
        answer = "".join(word) + (END if word[-1] == " é" else "\n")
        pieces = ["Input:", *word, "\nOutput:", answer]
        texts.append([n for each in pieces for n in tokenizer.encode(each)])
    rows = torch.tensor([each + [0] * (16 - len(each)) for each in texts])
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = transformers.GPT2LMHeadModel(settings)
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for _ in range(120):
        batch = rows[rng.integers(len(rows), size=24)]
        logits = model(batch[:, :-1]).logits
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(logits.mT, batch[:, 1:]).backward()
        optimizer.step()
    model.generation_config = transformers.GenerationConfig(eos_token_id=0, repetition_penalty=9.0)
    folder = tmp_path_factory.mktemp("half_trained")
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture
def lm(half_trained):
    return shutil.copytree(half_trained, "lm")


def edit(path, **changes):
    Path(path).write_text(json.dumps(json.loads(Path(path).read_text()) | changes))


def few_shot(lm, task, shots, lengths, count):
    """The predictor, and each question with its example and its shots."""
    model = FewShotPredictor(Pretrained(lm), task, shots, train_length=2, seed=0)
    pieces = list(Examination(task, 0, count, 2).questions(lengths, at_once=1))
    model.prepare(pieces)
    examples = [task.decode(*(part[0] for part in each.examples)) for each in pieces]
    return model, [
        (each, example, model.shots_for(example.prompt, (*each.keys, each.first)))
        for each, example in zip(pieces, examples, strict=True)
    ]


def slow_generation(folder, log):
    """The obvious way: one full pass for each token, until the line or the text ends."""
    model = transformers.AutoModelForCausalLM.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)

    def answer(word, shots=()):
        pieces = []
        for shot in shots:
            pieces += ["Input:", *(f" {each}" for each in shot.prompt), "\n", "Output:"]
            pieces += [*(f" {each}" for each in shot.answer), "\n"]
        pieces += ["Input:", *(f" {each}" for each in word), "\n", "Output:"]
        given, new = [n for each in pieces for n in tokenizer.encode(each)], []
        while 0 not in new and "\n" not in tokenizer.decode(new):
            if len(given + new) > CONTEXT:
                return ["never ends"]
            new.append(int(model(torch.tensor([given + new])).logits[0, -1].argmax()))
        said = tokenizer.decode(new).replace(END, "\n").partition("\n")[0].split()
        log.append((said == list(word), tokenizer.convert_ids_to_tokens(new)))
        return said

    return answer


@pytest.mark.parametrize("shots", [0, 1])
def test_exact_match_is_that_of_greedy_generation(lm, shots):
    fast, asked = few_shot(lm, resolve(COPY), shots, range(1, 5), 40)
    slow = slow_generation(lm, log := [])
    right = [slow(example.prompt, shots) == list(example.answer) for _, example, shots in asked]
    assert [not fast.mark(each).wrong.any() for each, _, _ in asked] == right
    (score,) = lengthgen.eval(lm, task=COPY, lengths="1-4", examples=40, shots=shots)
    assert score.exact_match == np.mean(right)
    if not shots:
        assert 0.2 < score.exact_match < 1
        used = {token for is_right, tokens in log if is_right for token in tokens}
        assert used >= {"ĠaĠb", "ĠbĊ", "Ċ", END, "©"}


def test_a_scratchpad_is_written_out_past_its_first_error(lm):
    program = lengthgen.turing.TuringProgram(
        tokens=["a", "b", "done"],
        sample=lambda length, rng: rng.choice(["a", "b"], length).tolist(),
        step=lambda line: None if "done" in line else ["done", *line],
    )
    (fast, asked), slow = few_shot(lm, resolve(program), 0, range(2, 3), 8), slow_generation(lm, [])
    marked = [fast.mark(each) for each, _, _ in asked]
    written = [list(each.chosen(0)) for each in marked]
    assert written == [[*slow(example.prompt), "<eos>"] for _, example, _ in asked]
    assert any(len(each.chosen(0)) > each.wrong.argmax() + 2 for each in marked)


def test_a_language_model_is_searched_and_run_with_one_set_of_shots(lm):
    options = {"task": COPY, "shots": 1}
    result = lengthgen.falsify(lm, max_length=4, queries=60, **options)
    found = result.counterexample
    (alone,) = lengthgen.run(lm, [found.prompt], **options)
    assert alone.output != found.answer
    assert alone.output[: len(found.predicted) - 1] == found.predicted[:-1]
    shorter = words_up_to("abé", result.right_up_to)[1:]
    assert all(each.output == each.word for each in lengthgen.run(lm, shorter, **options))


def test_symbols_stay_apart_where_the_tokenizer_would_merge_them(lm):
    model, pieces = Pretrained(lm), ["Input:", " a", " a", " a", " b", "\nOutput:"]
    spelling, names = Spelling(model), model.tokenizer.convert_ids_to_tokens
    assert names(spelling.whole("".join(pieces)))[1:3] == ["ĠaĠa", "ĠaĠb"]
    assert names(spelling.tokens(pieces)) == ["Input:", "Ġa", "Ġa", "Ġa", "Ġb", "Ċ", "Output:"]
    assert 0 not in spelling.piece(f" {END}")


def test_a_tokenizer_that_marks_the_start_of_each_text(lm):
    letters = ["<unk>", "<s>", "</s>", "▁", "▁a", "<0x0A>", *"abInputO:"]
    vocabulary = {token: number for number, token in enumerate(letters)}
    transformers.LlamaTokenizer(vocabulary, [("▁", "a")], add_bos_token=True).save_pretrained(lm)
    spelling = Spelling(Pretrained(lm))
    tokens = spelling.start() + spelling.tokens(["Input:", " a", " b", "\nOutput:"])
    assert [letters[n] for n in tokens] == ["<s>", *"▁Input:", "▁a", *"▁b", "<0x0A>", *"Output:"]
    with pytest.raises(LengthgenError, match="cannot spell ' z'"):
        spelling.piece(" z")


def test_a_tokenizer_that_confuses_two_symbols_is_refused(lm):
    replace = {"type": "Replace", "pattern": {"String": "B"}, "content": "b"}
    edit("lm/tokenizer.json", normalizer=replace)
    with pytest.raises(LengthgenError, match="cannot spell ' B': it reads back as ' b'"):
        lengthgen.eval(lm, task=copying("b", "B"), shots=0)


def test_shots_differ_from_the_test_example_and_from_each_other(lm):
    task = resolve(copying("a", "b"))
    for _, example, shots in few_shot(lm, task, 5, range(1, 3), 50)[1]:
        assert len({*(each.prompt for each in shots), example.prompt}) == 6  # all that there are
    with pytest.raises(LengthgenError, match=r"only 5 inputs other than .* 6 shots"):
        lengthgen.eval(lm, task=copying("a", "b"), shots=6, lengths="1-2")


def test_the_context_is_used_in_full_and_checked_before_weights_are_read(lm):
    # Three tokens frame an input and its copy.
    options = {"task": copying("a"), "shots": 0, "examples": 1}
    assert len(lengthgen.eval(lm, lengths="30", **options)) == 1
    Path("lm/model.safetensors").unlink()
    with pytest.raises(LengthgenError, match=r"length 31 needs 65 tokens, .* is 64"):
        lengthgen.eval(lm, lengths="1-2,3-31", **options)


def only_a_pickle():
    Path("lm/model.safetensors").rename("lm/pytorch_model.bin")


def an_index_of_pickles():
    only_a_pickle()
    index = {"metadata": {}, "weight_map": {"lm_head.weight": "pytorch_model.bin"}}
    written("lm/model.safetensors.index.json", json.dumps(index))


def code_of_its_own():
    written("lm/own.py", "open('ran', 'w').close()")
    edit("lm/config.json", model_type="own", auto_map={"AutoConfig": "own.Config"})


def another_model(settings, **options):
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    with torch.random.fork_rng():
        torch.manual_seed(0)
        built = settings(vocab_size=300, intermediate_size=8, **sizes, **options)
        transformers.AutoModelForCausalLM.from_config(built).save_pretrained("lm")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (only_a_pickle, "a pickle can run code"),
        (an_index_of_pickles, "a pickle can run code"),
        (lambda: edit("lm/config.json", transformers_weights="adapter_model.bin"), "a pickle"),
        (code_of_its_own, "needs code of its own"),
        (lambda: written("lm/adapter_config.json", "{}"), "has an adapter"),
        (lambda: edit("lm/config.json", quantization_config={"bits": 4}), "is quantized"),
        (lambda: another_model(transformers.BertConfig, initializer_range=1.0), "looks ahead"),
        (lambda: edit("lm/config.json", is_encoder_decoder=True), "has an encoder"),
        (lambda: edit("lm/config.json", n_layer=2), "no weights for transformer.h.1"),
        (lambda: edit("lm/config.json", n_embd=16), "cannot load"),
        (lambda: edit("lm/config.json", vocab_size=100), "the model has only 100"),
        (lambda: written("lm/model.safetensors", "cut"), "cannot load"),
        (lambda: written("lm/tokenizer.json", "{"), "cannot load"),
    ],
)
def test_a_model_that_cannot_be_scored_safely_is_refused(lm, change, message):
    change()
    with pytest.raises(LengthgenError, match=message):
        lengthgen.eval(lm, task=COPY, shots=1, examples=2)
    assert not Path("ran").exists()


def test_another_architecture_runs_with_attention_of_the_librarys_choosing(lm):
    another_model(transformers.LlamaConfig, max_position_embeddings=99)
    edit("lm/config.json", attn_implementation="flash_attention_2")
    assert Pretrained(lm).context == 99
    assert len(CausalModel(Pretrained(lm)).continuation([5] * 97, 10, lambda _: False)) == 3
    assert len(lengthgen.eval(lm, task=COPY, shots=2, examples=2)) == 3


@pytest.mark.parametrize("task", ["parity", "tomita_4"])
def test_an_exported_model_scores_as_it_did_before(task):
    plain = TINY | {"model": {"layers": 1, "width": 8, "log_scaling": False}, "examples": 15}
    ours = lengthgen.train(task, pe="learned", seed=3, out="m", **plain).scores
    lengthgen.export("m", to="huggingface", out="hf")
    theirs = lengthgen.eval("hf", task=task, train_length=6, examples=15, seed=3)
    assert [(r.length_max, r.exact_match, r.token_accuracy) for r in theirs] == [
        (r.length_max, r.exact_match, r.token_accuracy) for r in ours
    ]


def test_a_model_without_a_tokenizer_is_given_the_ids_of_the_tasks_tokens():
    vocabulary = resolve("parity").vocabulary
    settings = transformers.GPT2Config(vocab_size=16, n_embd=8, n_layer=1, n_head=1, n_positions=12)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = transformers.GPT2LMHeadModel(settings).eval()
    model.save_pretrained("hf")
    given = torch.tensor(vocabulary.encode(["<bos>", *"0110", "<sep>"]))[None]
    names = [*vocabulary.tokens, *(f"<id {n}>" for n in range(len(vocabulary), 16))]
    (result,) = lengthgen.run("hf", ["0110"], task="parity")
    assert [*result.output, "<eos>"][0] == names[model(given).logits[0, -1].argmax()]
    with pytest.raises(LengthgenError, match="length 10: this input takes 13 positions"):
        lengthgen.eval("hf", task="parity", lengths="1-10")
    with pytest.raises(LengthgenError, match="has 16 token ids, and `sort` has"):
        lengthgen.eval("hf", task="sort")


def test_the_report_and_its_command(lm, cli):
    arguments = ["eval", lm, "--regex", "(<b>)*", "--shots", 1, "--examples", 3, "--lengths", "3,6"]
    status, printed, _ = cli(*arguments, "--train-length", 3, "--out", "r", "--json")
    with Path("r/results.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert status == 0
    assert [(r["length_max"], r["prediction"], r["model"], r["shots"]) for r in rows] == [
        ("3", "unknown", "lm", "1"),
        ("6", "unknown", "lm", "1"),
    ]
    page = Path("r/report.html").read_text()
    assert "<svg" in page
    assert "(&lt;b&gt;)*" in page
    assert "<b>" not in page
    command = html.unescape(page.partition('<pre class="command">')[2].partition("</pre>")[0])
    assert cli(*shlex.split(command)[1:], "--json")[1] == printed


def test_a_function_meets_the_examples_that_a_trained_model_does():
    def ask(word):
        return lengthgen.run(STORED_MODEL, [word])[0].accepted

    task = lengthgen.crasp.parse("ALPHABET: a b\nOut = #a > #b")
    ours = lengthgen.eval(STORED_MODEL, lengths="13-18", examples=40, out="r")
    theirs = lengthgen.eval(ask, task=task, lengths="13-18", examples=40)
    assert theirs[0].exact_match == ours[0].exact_match == theirs[0].token_accuracy
    assert ">trained<" in Path("r/report.html").read_text()


@pytest.mark.parametrize(
    ("function", "exact_match", "token_accuracy"),
    [
        (sorted, 1, 1),
        (np.sort, 1, 1),
        (lambda word: list(torch.tensor(word).sort().values), 1, 1),
        (lambda word: " ".join(map(str, sorted(word))) + " <eos>", 1, 1),
        (lambda word: sorted(word)[:-1], 0, 3 / 4),
        (lambda word: [*sorted(word), 2], 0, 1),
        (lambda word: [12 - min(word), *sorted(word)[1:]], 0, 3 / 4),
    ],
)
def test_what_a_function_may_return(function, exact_match, token_accuracy):
    task = lengthgen.CustomTask(
        tokens=[2, 10], sample=lambda n, rng: rng.choice([2, 10], n).tolist(), answer=sorted
    )
    (score,) = lengthgen.eval(function, task=task, lengths="4", examples=20)
    assert (score.exact_match, score.token_accuracy) == (exact_match, token_accuracy)


@pytest.mark.parametrize("labels", [(0, 1), "-+", ("No", "Yes"), (np.False_, np.True_)], ids=str)
def test_a_function_may_spell_labels_as_a_file_does(labels, file_of_examples):
    scores = lengthgen.eval(lambda word: labels[word.count("a") % 2], task=file_of_examples)
    assert {row.exact_match for row in scores} == {1}


def test_answers_in_other_tokens_are_wrong_but_not_silently():
    doubt = "20 of the function's 20 answers .* such as `[01]`.* made of `e o`"
    with pytest.warns(LengthgenWarning, match=doubt):
        (score,) = lengthgen.eval(
            lambda word: word.count("1") % 2, task="parity", lengths="9", examples=20, out="r"
        )
    assert score.exact_match == 0
    assert "no right answer has" in Path("r/report.html").read_text()


def test_a_function_in_a_file_may_print_and_may_skip_the_scratchpad(cli):
    written("mine.py", "def add(word):\n    print(word)\n    return eval(''.join(word))\n")
    for format, exact_match in (("direct", 1), ("turing", 0)):
        _, printed, _ = cli("eval", "mine.py:add", "--task", f"addition:{format}", "--json")
        rows = [json.loads(line) for line in printed.splitlines()]
        assert [(r["length_max"], r["exact_match"], r.get("final_answer", 1)) for r in rows] == [
            (length, exact_match, 1) for length in (12, 24, 36)
        ]
    status, _, complaint = cli("eval", "mine.py:add", "--task", "copy_letters")
    assert (status, "mine.py:3" in complaint, "NameError" in complaint) == (2, True, True)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (lambda word: None, {}, "returned None, not a list"),
        (lambda word: [1.0], {}, "returned 1.0 as a token"),
        (lambda word: True, {}, "returned True as a token"),
        (list, {"task": None}, "`list` has no task"),
        (list, {"shots": 2}, "`--shots` is for"),
        (list, {"precision": 8}, "`--precision` is for trained"),
        (list, {"lengths": "1-5", "test_length": 9}, "both set the bins"),
        (list, {"lengths": []}, "no bin"),
        (list, {"task": "count", "inputs": "increment"}, "markers of our own"),
        (list, {"out": STORED_MODEL.with_name("study-v2")}, "is there already"),
        (list, {"out": STORED_MODEL / "run.json" / "x"}, "is a file"),
        (7, {}, "is not a model"),
        ("gpt2", {}, "with its owner"),
        ("models/mistyped", {"task": None}, "there is no directory"),
        (STORED_MODEL, {"task": None, "shots": 1}, "`--shots` is for Hugging Face"),
        (STORED_MODEL, {"task": None, "format": "next"}, "`--format` is for a task that is named"),
        (STORED_MODEL, {"task": None, "seed": 1}, "`--seed` is for"),
        (STORED_MODEL, {"task": None, "batch_size": 2}, "`--batch-size` is for functions"),
        (lambda words: words[1:], {"batch_size": 4}, "for 4 inputs"),
    ],
)
def test_bad_requests_are_refused(model, options, message):
    with pytest.raises(LengthgenError, match=message):
        lengthgen.eval(model, **{"task": "parity"} | options)


def test_a_compiled_model_takes_a_regex_and_gets_a_report():
    compiled = STORED_MODEL.with_name("compiled-crasp-v1")
    (score,) = lengthgen.eval(compiled, regex="(ab)*", lengths="2-9", examples=20, out="r")
    assert score.exact_match == 1
    assert "right on\n  100%" in Path("r/report.html").read_text()


@pytest.fixture
def file_of_examples():
    words = words_up_to("ab", 7)[1:]
    written("words.csv", "".join(f"{'+' if w.count('a') % 2 else '-'},{w}\n" for w in words))
    return "words.csv"


def test_shots_come_from_the_training_part_of_a_file_and_tests_never_repeat(lm, file_of_examples):
    asked = []
    options = {"task": file_of_examples, "train_length": 5, "lengths": "1-5,7", "examples": 999}
    scores = lengthgen.eval(lambda word: asked.append(tuple(word)) or True, **options)
    assert [row.examples for row in scores] == [12, 128]
    assert len(set(asked)) == 140
    model = FewShotPredictor(Pretrained(lm), resolve(file_of_examples), 50, 5, 0)
    solved = {each.prompt for each in model.shots_for((), [0])}
    assert (len(solved), solved & set(asked)) == (50, set())


def test_a_model_of_a_file_of_examples_outlives_the_file(file_of_examples):
    trained = lengthgen.train(file_of_examples, out="m", **TINY | {"test_length": 7})
    Path(file_of_examples).unlink()
    assert tuple(lengthgen.eval("m")) == trained.scores
    (copy,) = Path("m/tasks").iterdir()
    copy.write_bytes(copy.read_bytes()[:-1])
    with pytest.raises(LengthgenError, match="examples is damaged"):
        lengthgen.eval("m")
