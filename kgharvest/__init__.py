"""Get knowledge graphs out of language models, and measure how good they are."""

from kgharvest.document import Document, Problem, Triple, to_graph
from kgharvest.errors import InputError, KGHarvestError, ModelError, PluginError, require_positive
from kgharvest.evaluation.evaluate import evaluate
from kgharvest.evaluation.report import Report
from kgharvest.evaluation.statistics import Statistics, statistics
from kgharvest.evaluation.table import Table, compare
from kgharvest.extraction.extract import extract, summarize
from kgharvest.files.convert import convert
from kgharvest.files.corpora import Corpus, read_corpus, save_corpus
from kgharvest.files.relations import read_relations
from kgharvest.files.schemas import relation_key
from kgharvest.files.texts import read_texts
from kgharvest.generation import generate
from kgharvest.graph import Evidence, Fact, Graph
from kgharvest.harvesting.harvester import Harvester, harvest, score
from kgharvest.harvesting.thresholds import apply_threshold
from kgharvest.interfaces import (
    Blank,
    Extraction,
    Extractor,
    Floats,
    Generator,
    Message,
    Metric,
    Pair,
    Paraphraser,
    Reply,
    Request,
    Scorer,
    Scores,
    Searcher,
    SearchSpace,
    Tokens,
    Trial,
    Writer,
)
from kgharvest.labels import fold, normalize, words
from kgharvest.registry import Component, components, hookimpl, load
from kgharvest.relation import Entities, Prompt, Relation
from kgharvest.version import __version__

__all__ = [
    "Blank",
    "Component",
    "Corpus",
    "Document",
    "Entities",
    "Evidence",
    "Extraction",
    "Extractor",
    "Fact",
    "Floats",
    "Generator",
    "Graph",
    "Harvester",
    "InputError",
    "KGHarvestError",
    "Message",
    "Metric",
    "ModelError",
    "Pair",
    "Paraphraser",
    "PluginError",
    "Problem",
    "Prompt",
    "Relation",
    "Reply",
    "Report",
    "Request",
    "Scorer",
    "Scores",
    "SearchSpace",
    "Searcher",
    "Statistics",
    "Table",
    "Tokens",
    "Trial",
    "Triple",
    "Writer",
    "__version__",
    "apply_threshold",
    "compare",
    "components",
    "convert",
    "evaluate",
    "extract",
    "fold",
    "generate",
    "harvest",
    "hookimpl",
    "load",
    "normalize",
    "read_corpus",
    "read_relations",
    "read_texts",
    "relation_key",
    "require_positive",
    "save_corpus",
    "score",
    "statistics",
    "summarize",
    "to_graph",
    "words",
]
