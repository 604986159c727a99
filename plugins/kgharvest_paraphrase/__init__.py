"""Paraphrasers built on any Generator."""

from kgharvest import Component, hookimpl


@hookimpl
def kgharvest_components() -> list[Component]:
    """List this plugin's components."""
    module = "kgharvest_paraphrase.rewriter"
    return [
        Component("paraphraser", "local", f"{module}:local", "a small model here (the default)"),
        Component("paraphraser", "gpt", f"{module}:gpt", "gpt:MODEL asks OpenAI or --base-url"),
    ]
