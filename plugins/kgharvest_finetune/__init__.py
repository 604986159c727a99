"""Fine-tuning an extractor."""

from kgharvest import Component, hookimpl
from kgharvest_finetune.recipe import PAPER, Recipe
from kgharvest_finetune.run import finetune

__all__ = ["PAPER", "Recipe", "finetune"]


@hookimpl
def kgharvest_components() -> list[Component]:
    """List this plugin's components."""
    summary = "train a model to extract triples like those of a corpus"
    return [Component("command", "finetune", "kgharvest_finetune.command", summary)]
