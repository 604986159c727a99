"""The `hf` generator, and the model loading that every torch plugin shares.

Other plugins may import `hub`, `device` and `loading`.
"""

from kgharvest import Component, hookimpl


@hookimpl
def kgharvest_components() -> list[Component]:
    """List this plugin's components."""
    summary = "hf:MODEL runs a Hugging Face model or folder on this machine"
    return [Component("generator", "hf", "kgharvest_hf.generator:HFGenerator", summary)]
