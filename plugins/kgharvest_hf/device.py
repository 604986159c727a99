"""Where a model runs, in what precision, and the fastest matrix product there."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Sized
from contextlib import AbstractContextManager
from typing import Self

import torch
from attrs import frozen
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from kgharvest import InputError

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


@frozen
class Placement:
    """A device and a precision."""

    device: torch.device
    precision: str

    @classmethod
    def choose(cls, device: str | None = None, precision: str | None = None) -> Self:
        """Fill in what is not given: the best device, and bf16 where it has bf16 hardware."""
        best = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        try:
            place = torch.device(device or best)
        except RuntimeError:
            raise InputError(f"unknown device {device!r}: use cpu, cuda, cuda:N or mps") from None
        if place.type not in ("cpu", best.type):
            raise InputError(f"the device {device!r} is not available here")
        precision = precision or ("bf16" if _has_bf16(place) else "fp32")
        if precision not in _DTYPES:
            raise InputError(f"unknown precision {precision!r}: choose from {', '.join(_DTYPES)}")
        return cls(place, precision)

    def __str__(self) -> str:
        return f"{self.device.type}, {self.precision}"

    @property
    def dtype(self) -> torch.dtype:
        """The type of the matrix products."""
        return _DTYPES[self.precision]

    @property
    def batch_tokens(self) -> int:
        """How many tokens to run at once. A CPU is fastest while they fit its cache."""
        return 1024 if self.device.type == "cpu" else 32768

    @property
    def has_onednn(self) -> bool:
        """Whether oneDNN has fast kernels for this device and precision."""
        return (
            self.device.type == "cpu"
            and torch.backends.mkldnn.is_available()
            and bool(torch.cpu.get_capabilities().get("avx2"))
            and (self.precision == "fp32" or (self.precision == "bf16" and _has_bf16(self.device)))
        )


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def varied_shapes() -> AbstractContextManager[object]:
    """Keep attention off cuDNN, which plans for each new shape far longer than it then runs."""
    backends = SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH
    return sdpa_kernel(list(backends))


def to_cpu(tensor: Tensor) -> Tensor:
    """Fetch a large result. From CUDA, a copy into pinned memory is many times faster."""
    if not tensor.is_cuda:
        return tensor.cpu()
    return torch.empty_like(tensor, device="cpu", pin_memory=True).copy_(tensor)


class FastLinear(nn.Module):
    """A linear layer for inference. On a CPU its weights are laid out once for oneDNN."""

    def __init__(
        self, weight: Tensor, bias: Tensor | None, placement: Placement, *, gelu: bool = False
    ) -> None:
        super().__init__()
        self._onednn, self._gelu = placement.has_onednn, gelu
        self.weight = weight.detach().to(placement.device, placement.dtype)
        self.bias = None if bias is None else bias.detach().to(placement.device, placement.dtype)
        if self._onednn:
            self.weight = torch.ops.mkldnn._reorder_linear_weight(self.weight, 256)

    def product(self, inputs: Tensor) -> Tensor:
        """Apply the layer, and leave the result in the layer's own precision."""
        inputs = inputs.to(self.weight.dtype)
        if self._onednn:
            activation: tuple[object, ...] = (
                ("gelu", [], "none") if self._gelu else ("none", [], "")
            )
            outputs: Tensor = torch.ops.mkldnn._linear_pointwise(
                inputs, self.weight, self.bias, *activation
            )
            return outputs
        outputs = nn.functional.linear(inputs, self.weight, self.bias)
        return nn.functional.gelu(outputs) if self._gelu else outputs

    def forward(self, inputs: Tensor) -> Tensor:
        """Apply the layer, and return the precision that came in."""
        return self.product(inputs).to(inputs.dtype)


def speed_up(model: nn.Module, placement: Placement) -> None:
    """Replace a model's plain linear layers with `FastLinear`. It can no longer be trained."""
    for name, child in model.named_children():
        if type(child) is nn.Linear:
            setattr(model, name, FastLinear(child.weight, child.bias, placement))
        else:
            speed_up(child, placement)


def equal_length_batches(sequences: Sequence[Sized], max_tokens: int) -> Iterator[list[int]]:
    """Yield the indices of sequences in batches that need no padding."""
    by_length = defaultdict(list)
    for index, sequence in enumerate(sequences):
        by_length[len(sequence)].append(index)
    for length, indices in by_length.items():
        size = max(1, max_tokens // length)
        yield from (indices[start : start + size] for start in range(0, len(indices), size))
