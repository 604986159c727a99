"""The extraction pipeline."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from itertools import chain, groupby, islice
from typing import Any

from attrs import evolve

from kgharvest.document import Document, Problem, Triple
from kgharvest.errors import PluginError, require_positive
from kgharvest.extraction.evidence import Passage
from kgharvest.extraction.passages import passages
from kgharvest.files.corpora import Corpus, read_corpus
from kgharvest.files.schemas import Schema, read_schema, relation_key
from kgharvest.files.texts import Texts, as_documents
from kgharvest.graph import Evidence
from kgharvest.interfaces import Extraction, Extractor, Generator
from kgharvest.labels import normalize
from kgharvest.registry import load

_PASSAGES_AT_ONCE = 512
Found = tuple[int, Passage, Extraction]


def extract(
    texts: Texts,
    *,
    extractor: Extractor | str = "llm",
    model: Generator | str | None = None,
    examples: Corpus | None = None,
    shots: int | None = None,
    schema: Schema | None = None,
    executor: Executor | None = None,
    passage_chars: int = 800,
) -> list[Document]:
    """Return each text as a document with its triples, their evidence, and any problems.

    Args:
        texts: Strings, documents, or `Path`s of files and folders. A string is always a text.
        extractor: An object, or a spec that is built with the next five settings.
        model: The generator, such as `"hf:DIR"` or `"mistral:mistral-small-latest"`.
        examples: A corpus to take worked examples from.
        shots: How many examples each prompt shows.
        schema: The allowed relations: a file, their names, or names with descriptions.
        executor: Spreads the model's work over threads, processes or machines.
        passage_chars: Longer texts are split at sentence ends into passages of this size.
    """
    require_positive(passage_chars=passage_chars)
    documents = as_documents(texts)
    allowed = None if schema is None else read_schema(schema)
    settings: dict[str, Any] = {
        "model": model,
        "examples": None if examples is None else read_corpus(examples),
        "shots": shots,
        "schema": allowed if isinstance(extractor, str) else None,
        "executor": executor,
    }
    built = load("extractor", extractor, **{k: v for k, v in settings.items() if v is not None})
    relations = {relation_key(name): name for name in allowed or ()}
    results = [_assemble(document, (), relations) for document in documents]
    for index, found in groupby(_extractions(built, documents, passage_chars), lambda f: f[0]):
        results[index] = _assemble(documents[index], found, relations)
    return results


def _extractions(
    extractor: Extractor, documents: Sequence[Document], limit: int
) -> Iterator[Found]:
    pending = (
        (index, Passage(document.id or str(index + 1), document.text, spans))
        for index, document in enumerate(documents)
        for spans in passages(document.text, limit)
    )
    while batch := list(islice(pending, _PASSAGES_AT_ONCE)):
        extractions = extractor.extract([passage.text for _, passage in batch])
        if len(extractions) != len(batch):
            raise PluginError(f"{type(extractor).__name__} must return one result a passage")
        yield from ((*item, found) for item, found in zip(batch, extractions, strict=True))


def _assemble(document: Document, found: Iterable[Found], relations: Mapping[str, str]) -> Document:
    spellings: dict[tuple[str, ...], Triple] = {}
    evidence: dict[Triple, dict[int, Evidence]] = {}
    problems: list[Problem] = []
    replies, usage = [], Counter[str]()
    for _, passage, extraction in found:
        problems += extraction.problems
        if reply := extraction.reply:
            replies.append(reply.text)
            usage.update(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
        for subject, relation, target in extraction.triples:
            name = relations.get(relation_key(relation)) if relations else relation
            if name is None:
                problems.append(Problem("off_schema", f"{subject} | {relation} | {target}"))
                continue
            triple = passage.in_source_case(Triple(subject, name, target))
            triple = spellings.setdefault(tuple(map(normalize, triple)), triple)
            support = passage.evidence(triple)
            evidence.setdefault(triple, {}).setdefault(support.start, support)
    return evolve(
        document,
        triples=evidence,
        evidence=tuple(tuple(by_start.values()) for by_start in evidence.values()),
        malformed=(),
        problems=tuple(problems),
        replies=tuple(replies),
        extra={**document.extra, "usage": dict(usage)},
    )


def summarize(documents: Sequence[Document]) -> str:
    """Count an extraction's triples, tokens and problems, in one line."""
    evidence = list(chain.from_iterable(document.evidence for document in documents))
    doubtful = sum(not any(item.grounded for item in found) for found in evidence)
    usage = sum((Counter(document.extra.get("usage", {})) for document in documents), Counter())
    kinds = Counter(problem.kind for document in documents for problem in document.problems)
    problems = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common()) or "none"
    return (
        f"{len(documents)} documents, {len(evidence)} triples ({doubtful} not grounded), "
        f"{usage['input_tokens']} tokens in, {usage['output_tokens']} out; problems: {problems}"
    )
