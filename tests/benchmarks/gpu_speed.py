"""Scoring, extraction and training on a GPU, with full-size models whose weights are random."""

import os
import random
import tempfile
from pathlib import Path

import torch
import transformers as hf
from attrs import evolve
from timing import data_folder, timed

import kgharvest as kg
from kgharvest_finetune import PAPER, Recipe, finetune
from kgharvest_hf.device import varied_shapes
from kgharvest_hf.prompting import PromptFormat

SMALL = "HuggingFaceTB/SmolLM2-360M-Instruct"
data = data_folder()
corpus = kg.read_corpus(data / "webnlg/val.jsonl")


def random_model(folder, auto_class, config, tokenizer):
    torch.manual_seed(0)
    with torch.device("cuda"):
        auto_class.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    hf.AutoTokenizer.from_pretrained(tokenizer).save_pretrained(folder)
    return folder


def measure(name, work, *arguments, **options):
    torch.cuda.reset_peak_memory_stats()
    seconds, result = timed(work, *arguments, **options)
    print(f"{name}: {seconds:.1f} s, {torch.cuda.max_memory_allocated() / 1e9:.1f} GB", flush=True)
    return result


def scoring(folder):
    """Random weights give a search nothing to prune, so this checks given facts."""
    relation = kg.read_relations(data / "relations/conceptnet.json")["AtLocation"]
    pairs = sorted({(s, o) for d in corpus for s, _, o in d.triples if len(s + o) < 30})
    scorer = kg.load("scorer", f"mlm:{folder}")
    kg.score(relation, pairs[:5], scorer=scorer)
    measure(f"scoring {len(pairs[5:])} facts", kg.score, relation, pairs[5:], scorer=scorer)
    model = hf.AutoModelForMaskedLM.from_pretrained(
        folder, dtype=torch.float32, use_kernels=False
    ).cuda()

    @torch.no_grad()
    def passes():
        for _ in range(100):
            ids = torch.randint(5, 50_000, (3, 12), device="cuda")
            model(ids).logits.log_softmax(-1).max().item()

    passes()
    measure("100 plain passes of 3x12 tokens", passes)


def extraction(folder):
    """Random weights never stop, so each answer is 64 tokens, with no grammar."""
    generator = kg.load("generator", f"hf:{folder}")
    extractor = kg.load("extractor", "llm", model=generator, examples=corpus[200:])
    texts = [document.text for document in random.Random(0).sample(corpus[:200], 129)]
    warm, *requests = (evolve(r, max_tokens=64, schema=None) for r in extractor.requests(texts))
    kg.generate(generator, [warm])
    replies = measure("128 answers", kg.generate, generator, requests)
    print(f"  {sum(reply.output_tokens for reply in replies)} tokens written")
    tokenizer = hf.AutoTokenizer.from_pretrained(folder, padding_side="left")
    model = hf.AutoModelForCausalLM.from_pretrained(folder, use_kernels=False).cuda()
    layout = PromptFormat(tokenizer, is_encoder_decoder=False)

    def plain(requests, size):
        for start in range(0, len(requests), size):
            ids = [layout.prompt(request.messages) for request in requests[start : start + size]]
            batch = tokenizer.pad({"input_ids": ids}, return_tensors="pt").to("cuda")
            model.generate(**batch, max_new_tokens=64, do_sample=False, pad_token_id=0)

    with varied_shapes():
        plain([warm], 1)
        measure("4 answers by a plain loop", plain, requests[:4], 1)
        measure("128 answers by generate in batches of 32", plain, requests, 32)
        measure("128 answers by generate in one batch", plain, requests, 128)


with tempfile.TemporaryDirectory() as os.environ["KGHARVEST_CACHE"]:
    root = Path(os.environ["KGHARVEST_CACHE"])
    large = "FacebookAI/roberta-large"
    config = hf.AutoConfig.from_pretrained(large)
    scoring(random_model(root / "roberta", hf.AutoModelForMaskedLM, config, large))
    config = hf.AutoConfig.from_pretrained(SMALL)
    small = random_model(root / "small", hf.AutoModelForCausalLM, config, SMALL)
    config = hf.MistralConfig(vocab_size=config.vocab_size)
    mistral = random_model(root / "mistral", hf.AutoModelForCausalLM, config, SMALL)
    check = [kg.Document("a", [("a", "b", "c")])]
    for name, recipe in (
        ("SmolLM2-360M, LoRA", Recipe(model=f"hf:{small}", steps=100)),
        ("Mistral-7B, the paper's QLoRA", evolve(PAPER, model=f"hf:{mistral}", steps=20)),
    ):
        label = f"{name}, {recipe.steps} steps with loading and validation"
        measure(label, finetune, corpus, root / name, recipe, validation=check)
    extraction(small)
    extraction(mistral)
