import json
import random

import pytest
import torch
from attrs import evolve
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer

import kgharvest as kg
from kgharvest_extract.task import Task
from kgharvest_finetune import PAPER, Recipe, finetune, training
from kgharvest_finetune.conversations import conversations
from kgharvest_finetune.disguise import Disguiser
from kgharvest_finetune.encoding import IGNORED, Encoder
from kgharvest_hf.prompting import PromptFormat
from support import LIKES, SMALL_CHAT


@pytest.mark.parametrize("kind", ["base", "chat"])
def test_a_tiny_mistral_learns_and_stops_by_itself(tiny_mistral, tmp_path, kind):
    recipe = Recipe(
        model=f"hf:{tiny_mistral[kind]}",
        method="full",
        steps=90,
        learning_rate=5e-3,
        shots=0,
        paper_instruction=True,
    )
    scores = finetune(LIKES, tmp_path, recipe, validation=LIKES)
    assert scores["validation_t_f1"] == 1
    assert "validation_t_f1" in (tmp_path / "README.md").read_text()
    extractor = kg.load("extractor", "llm", model=f"hf:{tmp_path}")
    [request] = extractor.requests([LIKES[0].text])
    [reply] = kg.generate(extractor.generator, [evolve(request, schema=None)])
    assert (reply.text, reply.finish_reason) == ('[["Al", "likes", "tea"]]', "stop")


def test_an_interrupted_run_ends_as_a_whole_one_would(tiny_mistral, tmp_path, monkeypatch, capsys):
    recipe = evolve(
        PAPER,
        model=f"hf:{tiny_mistral['base']}",
        method="lora",
        steps=8,
        batch_size=2,
        learning_rate=0.01,
    )
    finetune(LIKES, tmp_path / "whole", recipe)

    def interrupt(self, args, state, control, **_):
        if state.global_step == 5:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "CHECKPOINT_SECONDS", 0)
        patch.setattr(training._Progress, "on_step_begin", interrupt)
        finetune(LIKES, tmp_path / "cut", recipe)
    (tmp_path / "cut/checkpoints/checkpoint-5/trainer_state.json").write_text("{")
    with pytest.raises(kg.InputError, match="other data or settings"):
        finetune(LIKES[1:], tmp_path / "cut", recipe)
    finetune(LIKES, tmp_path / "cut", recipe)
    assert "resuming at step 4" in capsys.readouterr().err
    whole, cut = (
        load_file(tmp_path / name / "adapter_model.safetensors") for name in ("whole", "cut")
    )
    assert whole and all(whole[name].allclose(cut[name], atol=1e-5) for name in whole)
    assert kg.extract("Al likes tea.", model=f"hf:{tmp_path / 'cut'}")[0].replies


def test_the_command_trains_an_encoder_decoder(cli, tmp_path):
    kg.save_corpus(LIKES, corpus := tmp_path / "corpus.jsonl")
    command = [
        "finetune",
        corpus,
        "--model",
        "hf:google/flan-t5-small",
        "--steps",
        2,
        "--limit",
        3,
        "-o",
    ]
    assert "is not empty" in cli(*command, tmp_path)[2]
    assert cli(*command, tmp_path / "t5")[0] == 0
    assert json.loads((tmp_path / "t5/training.json").read_text())["examples"] == 3
    assert cli("extract", corpus, "--model", f"hf:{tmp_path / 't5'}")[1].count("\n") == 4


@pytest.mark.parametrize("shots", [0, 1, 4])
def test_each_example_is_trained_once_and_no_prompt_gives_its_answer_away(shots):
    pool = LIKES + [evolve(d, text=f"{d.text} {word}.") for d in LIKES for word in ("So", "Yes")]
    for seed in range(10):
        found = list(conversations(pool, shots, random.Random(seed)))
        assert sorted(d.text for group in found for d in group) == sorted(d.text for d in pool)
        assert all(len({d.triples for d in group}) == len(group) for group in found)
        assert max(map(len, found)) == min(shots + 1, len(LIKES))


def test_a_disguise_is_the_same_throughout_and_keeps_each_answer_readable():
    people = ["Ada Byron", "Max Planck", "Lise Meitner", "Emmy Noether", "Niels Bohr"]
    pool = [
        kg.Document(
            f"{name} of the U.S. was born in Ulm.",
            [(name, "birth place", "Ulm"), (name, "nationality", "United States")],
        )
        for name in people
    ]
    disguise, subjects, names = Disguiser(pool, random.Random(0)), set(), set()
    for _ in range(100):
        disguised, made_up = disguise(pool[:2])
        [relations] = {tuple(triple.relation for triple in d.triples) for d in disguised}
        assert len(set(relations)) == 2
        assert made_up == set(relations) - {"birth place", "nationality"}
        assert disguised[0].triples[0].subject != disguised[1].triples[0].subject
        for document in disguised:
            (person, _, town), (same_person, _, country) = document.triples
            assert document.text == f"{person} of the U.S. was born in {town}."
            assert (same_person, country) == (person, "United States")
            subjects.add(person)
        names |= made_up
    assert len(subjects) > 10 and len(names) > 10


def encoder_for(model, context=1024):
    layout = PromptFormat(AutoTokenizer.from_pretrained(model), is_encoder_decoder=False)
    return Encoder(Task(), layout, context, is_encoder_decoder=False, can_skip_logits=True)


@pytest.mark.parametrize("kind", ["base", "chat"])
def test_shared_rows_have_the_loss_of_the_extractors_separate_prompts(tiny_mistral, kind):
    encoder = encoder_for(tiny_mistral[kind])
    model, losses = AutoModelForCausalLM.from_pretrained(tiny_mistral[kind]), []
    groups = [LIKES[:3], LIKES[3:]]
    for group in groups:
        for turn, example in enumerate(group):
            prompt = encoder.format.prompt(Task().request(example.text, group[:turn]).messages)
            answer = encoder.format.answer(Task().answer(example))
            if kind == "base" and example is not group[-1]:
                answer.pop()  # A base model's shots have no end token.
            logits = model(torch.tensor([prompt + answer])).logits[0, len(prompt) - 1 : -1]
            losses += (-logits.log_softmax(1)[range(len(answer)), answer]).tolist()
    rows = [row for group in groups for row in encoder.encode(group)]
    assert len(rows) == 2
    for each in (encoder, evolve(encoder, can_skip_logits=False)):
        loss = model(**each.collate(rows)).loss.item()
        assert loss == pytest.approx(sum(losses) / len(losses), rel=1e-5)


def test_a_made_up_name_is_trained_only_once_it_has_been_shown():
    encoder = encoder_for(SMALL_CHAT)

    def trained(row):
        labels = [label for label in row["labels"] if label != IGNORED]
        return encoder.format.tokenizer.decode(labels, skip_special_tokens=True)

    [row] = encoder.encode(LIKES[:2], made_up={"likes"})
    assert trained(row) == '[["Al", " "tea"]][["Bo", "likes", "jam"]]'
    cramped = evolve(encoder, context=len(row["labels"]) - 1)
    assert ["likes" in trained(row) for row in cramped.encode(LIKES[:2], {"likes"})] == [False] * 2
    with pytest.raises(kg.InputError, match="and the model reads 20"):
        evolve(encoder, context=20).encode(LIKES)
