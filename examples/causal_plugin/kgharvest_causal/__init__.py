"""Registers the `causal` scorer. This module is imported by every command, so it stays light."""

from kgharvest import Component, hookimpl


@hookimpl
def kgharvest_components() -> list[Component]:
    """List this plugin's components."""
    summary = "causal:MODEL scores with a left-to-right model such as GPT-2"
    return [Component("scorer", "causal", "kgharvest_causal.scorer:CausalScorer", summary)]
