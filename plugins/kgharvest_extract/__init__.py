"""Extractors that prompt a language model. Other plugins may import `task` and `shots`."""

from kgharvest import Component, hookimpl


@hookimpl
def kgharvest_components() -> list[Component]:
    """List this plugin's components."""
    module = "kgharvest_extract.extractor"
    return [
        Component("extractor", "llm", f"{module}:llm", "any model, with retrieved examples"),
        Component("extractor", "mistral", f"{module}:mistral", "the paper's Mistral-7B set-up"),
    ]
