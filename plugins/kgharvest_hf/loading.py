"""Loading through transformers, with its failures turned into one-line errors."""

from importlib.util import find_spec
from typing import Any

import torch
import transformers

from kgharvest import InputError, ModelError, PluginError
from kgharvest_hf.device import Placement
from kgharvest_hf.hub import adapter_config


def pretrained(auto_class: Any, model: str, **options: Any) -> Any:
    """Call `auto_class.from_pretrained` without its progress bars and reports."""
    logging = transformers.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    previous_hook = logging.set_tqdm_hook(_quiet_bar) if had_bars else None
    try:
        return auto_class.from_pretrained(model, **options)
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(f"cannot load the model {model!r}: {reason}") from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.set_tqdm_hook(previous_hook)


def pretrained_network(auto_class: Any, model: str, **options: Any) -> Any:
    """Load weights. On a GPU, transformers would otherwise fetch and run code from the hub."""
    return pretrained(auto_class, model, use_kernels=False, **options)


def _quiet_bar(factory: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return factory(*args, **kwargs | {"disable": True})


def require_extra(extra: str, *modules: str) -> None:
    """Raise a `PluginError` that says what to install, if a module is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise PluginError(f"{module} is missing: install kgharvest with the [{extra}] extra")


def load_language_model(
    model: str, placement: Placement, *, four_bit: bool = False, adapter_strength: float = 1.0
) -> Any:
    """Load a causal or encoder-decoder model, or a LoRA adapter together with its base."""
    adapter = adapter_config(model)
    base = adapter["base_model_name_or_path"] if adapter else model
    config = pretrained(transformers.AutoConfig, base)
    if any(name.endswith("MaskedLM") for name in config.architectures or ()):
        raise ModelError(f"{model} is a masked LM, which cannot write: use it as mlm:{model}")
    options: dict[str, Any] = {"dtype": placement.dtype}
    if four_bit:
        if placement.device.type != "cuda":
            raise InputError("4-bit weights need a CUDA device")
        require_extra("4bit", "bitsandbytes", "accelerate")
        options["device_map"] = {"": placement.device}
        options["quantization_config"] = transformers.BitsAndBytesConfig(
            load_in_4bit=True,
            bnb_4bit_quant_type="nf4",
            bnb_4bit_use_double_quant=True,
            bnb_4bit_compute_dtype=placement.dtype,
        )
    auto_class = (
        transformers.AutoModelForSeq2SeqLM
        if config.is_encoder_decoder
        else transformers.AutoModelForCausalLM
    )
    network = pretrained_network(auto_class, base, **options)
    if adapter:
        adapted = _adapted(network, model, adapter_strength)
        # Rounding merged weights to four bits again would wipe out most of the adapter.
        network = adapted.get_base_model() if four_bit else adapted.merge_and_unload()
    return network if four_bit else network.to(placement.device)


def _adapted(network: Any, adapter: str, strength: float) -> Any:
    require_extra("finetune", "peft")
    from peft import PeftModel
    from peft.tuners.lora import LoraLayer

    head = network.get_output_embeddings()
    # An adapter on a tied head must not be merged into the input embeddings too.
    head.weight = torch.nn.Parameter(head.weight.detach().clone())
    network.config.tie_word_embeddings = False
    adapted = PeftModel.from_pretrained(network, adapter)
    for module in adapted.modules():
        if isinstance(module, LoraLayer):
            module.scale_layer(strength)
    return adapted


def context_length(config: Any) -> int:
    """Return the most tokens that a model can read. T5 has no hard limit, so we set one."""
    return int(getattr(config.get_text_config(), "max_position_embeddings", 4096))
