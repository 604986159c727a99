"""`kgharvest extract`."""

import sys
from argparse import ArgumentParser, Namespace

from kgharvest.cli import options
from kgharvest.errors import InputError
from kgharvest.extraction.extract import extract, summarize
from kgharvest.files.corpora import corpus_writer, document_record
from kgharvest.files.text import json_lines
from kgharvest.files.texts import read_texts
from kgharvest.registry import load


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help=".txt, .md, .jsonl or .csv, or a folder of them")
    add("--extractor", metavar="SPEC", help="llm (the default), or mistral for the paper's set-up")
    add("--model", metavar="SPEC", help="hf:MODEL, mistral:MODEL or openai:MODEL")
    add("--examples", metavar="FILE", help="a corpus to take worked examples from")
    add("--shots", type=int, metavar="K", help="how many examples a prompt shows")
    add("--schema", metavar="FILE", help="the allowed relations")
    add("--text-column", default="text", metavar="NAME", help="default: text")
    add("--passage-chars", type=int, metavar="N", help="longer texts are split (default: 800)")
    add("--four-bit", action="store_const", const=True, help="4-bit weights, on CUDA")
    add("--adapter-strength", type=float, metavar="SHARE", help="of a LoRA adapter, from 0 to 1")
    add("-o", "--output", metavar="FILE", help="a .jsonl corpus, or a merged graph in any format")
    options.add_model_options(parser)


def run(arguments: Namespace) -> int:
    """Extract, and save or print the corpus. The status is 1 if any document failed."""
    documents = read_texts(*arguments.files, text_column=arguments.text_column)
    options.protect_inputs(arguments.output, *arguments.files, arguments.examples, arguments.schema)
    save = corpus_writer(arguments.output) if arguments.output else None
    where = options.chosen(
        arguments, "base_url", "api_key_env", "device", "precision", "four_bit", "adapter_strength"
    )
    if where and not arguments.model:
        raise InputError(f"--{next(iter(where)).replace('_', '-')} needs --model")
    model = load("generator", arguments.model, **where) if arguments.model else None
    settings = options.chosen(
        arguments, "extractor", "examples", "shots", "schema", "passage_chars"
    )
    with options.executor(arguments) as executor:
        documents = extract(documents, model=model, executor=executor, **settings)
    if save:
        save(documents)
    else:
        sys.stdout.writelines(json_lines(map(document_record, documents)))
    print(summarize(documents), file=sys.stderr)
    if failures := [p for document in documents for p in document.problems if p.kind == "failed"]:
        print(f"the same command retries what failed: {failures[0].detail}", file=sys.stderr)
    return 1 if failures else 0
