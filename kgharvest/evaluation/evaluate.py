"""The evaluation pipeline."""

from collections.abc import Iterable, Sequence
from os import PathLike

from kgharvest.document import Document, Triple
from kgharvest.errors import InputError, PluginError, located
from kgharvest.evaluation.report import Figure, Report
from kgharvest.files.corpora import Corpus, read_corpus
from kgharvest.interfaces import Metric, Pair, Trial
from kgharvest.labels import normalize
from kgharvest.registry import load

DEFAULT_METRICS = ("t_f1", "g_f1", "g_bs", "gm_gbs", "ged", "hallucination")
PROTOCOLS = ("default", "published")


def evaluate(
    predicted: Corpus,
    gold: Corpus,
    *,
    metrics: Iterable[Metric | str] | str = DEFAULT_METRICS,
    protocol: str = "default",
) -> Report:
    """Score predicted graphs against gold ones.

    Args:
        predicted: A file or documents. A malformed triple counts as a wrong one.
        gold: The same. Documents pair up by id, or by position if either side has no ids.
        metrics: Objects or specs. By default all of the paper's; `g_bs` and `gm_gbs` load a model.
        protocol: `"published"` follows the papers' conventions, to compare with their tables.
    """
    if protocol not in PROTOCOLS:
        raise InputError(f"unknown protocol {protocol!r}: choose from {', '.join(PROTOCOLS)}")
    specs = metrics.split(",") if isinstance(metrics, str) else metrics
    loaded: list[Metric] = [load("metric", spec) for spec in specs]
    predictions, answers = read_corpus(predicted, predicted=True), read_corpus(gold)
    with located(f"{_name(predicted, 'the predictions')} against {_name(gold, 'the gold')}"):
        predictions = _in_gold_order(predictions, answers)
    pairs = [Pair(_triples(p), _triples(g)) for p, g in zip(predictions, answers, strict=True)]
    trial = Trial(pairs, published=protocol == "published")
    figures: dict[str, Figure] = {}
    for metric in loaded:
        for key, scores in metric.measure(trial).items():
            if len(scores.values) != len(pairs):
                raise PluginError(f"the metric {key} must give one value for each document")
            figure = Figure(scores, scores.bounds or metric.bounds, metric.higher_is_better)
            if figures.setdefault(key, figure) != figure:
                raise InputError(f"two metrics give different values for {key}: run them apart")
    return Report(figures, predictions, answers, trial)


def _name(corpus: Corpus, otherwise: str) -> object:
    return corpus if isinstance(corpus, str | PathLike) else otherwise


def _in_gold_order(predicted: list[Document], gold: Sequence[Document]) -> list[Document]:
    if not gold:
        raise InputError("there are no gold documents")
    counts = f"{len(predicted)} predicted and {len(gold)} gold documents"
    has_ids = [{document.id is not None for document in side} for side in (predicted, gold)]
    if {True, False} in has_ids:
        raise InputError("some documents have an id and others have none")
    if has_ids != [{True}, {True}]:
        if len(predicted) != len(gold):
            raise InputError(f"{counts} do not pair up")
        return predicted
    by_id = {document.id: document for document in predicted}
    if unpaired := by_id.keys() ^ {document.id for document in gold}:
        example = min(map(str, unpaired))
        raise InputError(
            f"{counts} do not pair up: one side lacks {len(unpaired)} ids, such as {example!r}"
        )
    return [by_id[document.id] for document in gold]


def _triples(document: Document) -> tuple[Triple, ...]:
    triples = (*document.triples, *map(_wrong_triple, document.malformed))
    return tuple(Triple(*map(normalize, triple)) for triple in triples)


def _wrong_triple(value: object) -> Triple:
    """Stand in for a malformed triple, with labels that no gold triple has."""
    fields = value if isinstance(value, list | tuple) and len(value) == 3 else (value, "", "")
    return Triple(
        *(
            field if type(field) is str and field.isprintable() else ascii([field])
            for field in fields
        )
    )
