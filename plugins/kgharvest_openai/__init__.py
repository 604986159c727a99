"""Generators for OpenAI, Mistral's hosted API, and compatible servers."""

from kgharvest import Component, hookimpl


@hookimpl
def kgharvest_components() -> list[Component]:
    """List this plugin's components."""
    module = "kgharvest_openai.generator"
    return [
        Component(
            "generator",
            "openai",
            f"{module}:OpenAIGenerator",
            "openai:MODEL asks OpenAI, or a compatible server at --base-url",
        ),
        Component(
            "generator",
            "mistral",
            f"{module}:MistralGenerator",
            "mistral:MODEL asks Mistral's hosted API",
        ),
    ]
