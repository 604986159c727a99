"""Local extraction against a plain `model.generate` loop on the same prompts."""

import os
import random
import tempfile

import torch
from timing import data_folder, timed
from transformers import AutoModelForCausalLM, AutoTokenizer

import kgharvest as kg
from kgharvest_extract.parsing import parse_reply
from kgharvest_hf.prompting import PromptFormat

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
data = data_folder()
gold = random.Random(0).sample(kg.read_corpus(data / "webnlg/val.jsonl"), 32)
extractor = kg.load("extractor", "llm", model=f"hf:{MODEL}", examples=data / "webnlg/train.jsonl")
tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModelForCausalLM.from_pretrained(MODEL)


def plain_loop():
    layout = PromptFormat(tokenizer, is_encoder_decoder=False)
    for request in extractor.requests([document.text for document in gold]):
        ids = torch.tensor([layout.prompt(request.messages)])
        output = model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            max_new_tokens=request.max_tokens,
            do_sample=False,
        )
        yield parse_reply(
            kg.Reply(tokenizer.decode(output[0, ids.shape[1] :], skip_special_tokens=True))
        ).triples


with tempfile.TemporaryDirectory() as os.environ["KGHARVEST_CACHE"]:
    kg.extract("Load the model.", extractor=extractor)
    runs = {
        "kgharvest": timed(kg.extract, gold, extractor=extractor),
        "plain": timed(list, plain_loop()),
    }
for name, (seconds, predicted) in runs.items():
    t_f1 = kg.evaluate(predicted, gold, metrics="t_f1")["t_f1"]
    print(f"{name}: {seconds:.1f} s, T-F1 {t_f1:.1%}, {runs['plain'][0] / seconds:.1f}x the loop")
