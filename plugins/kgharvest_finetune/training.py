"""Training on transformers' Trainer and peft."""

import inspect
import json
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import peft
import torch
from tqdm.auto import tqdm
from transformers import (
    AutoConfig,
    AutoTokenizer,
    Trainer,
    TrainerCallback,
    TrainingArguments,
    set_seed,
)
from transformers.pytorch_utils import Conv1D
from transformers.trainer_callback import PrinterCallback

from kgharvest import Document, InputError
from kgharvest_extract.task import INSTRUCTION, PAPER_INSTRUCTION, RECORD_KEY, Task
from kgharvest_finetune.encoding import Encoder
from kgharvest_finetune.recipe import Recipe
from kgharvest_finetune.rows import training_rows
from kgharvest_hf.device import Placement, varied_shapes
from kgharvest_hf.hub import model_file
from kgharvest_hf.loading import context_length, load_language_model, pretrained
from kgharvest_hf.prompting import PromptFormat

CHECKPOINT_SECONDS = 120.0
_LONG_ROW = 1024
"""Past this many tokens, training gives up some speed to save memory."""


def train(
    recipe: Recipe,
    examples: Sequence[Document],
    checks: Sequence[Document],
    folder: Path,
    claim_folder: Callable[[], None],
) -> dict[str, float]:
    """Train on the examples, save the model, and return its last losses."""
    set_seed(recipe.seed)
    placement = Placement.choose()
    model, learning_rate = _trainable_model(recipe, placement)
    tokenizer = pretrained(AutoTokenizer, recipe.base)
    task = Task(PAPER_INSTRUCTION if recipe.paper_instruction else INSTRUCTION)
    is_encoder_decoder = model.config.is_encoder_decoder
    plain = model.get_base_model() if isinstance(model, peft.PeftModel) else model
    encoder = Encoder(
        task,
        PromptFormat(tokenizer, is_encoder_decoder=is_encoder_decoder),
        context_length(model.config),
        is_encoder_decoder,
        # Several GPUs would split the list of positions as if it were a batch.
        can_skip_logits="logits_to_keep" in inspect.signature(plain.forward).parameters
        and torch.cuda.device_count() < 2,
    )
    rows = training_rows(examples, recipe, encoder)
    check_rows = [row for check in checks for row in encoder.encode([check])]
    claim_folder()
    on_cpu = placement.device.type == "cpu"
    are_long = max(len(row["input_ids"]) for row in rows) > _LONG_ROW
    if on_cpu and not are_long:  # The fused kernel's backward pass is the slower one there.
        model.set_attn_implementation("eager")
    # One row keeps a CPU busy, and needs no padding and little memory.
    at_once = 1 if on_cpu else recipe.batch_size
    arguments = TrainingArguments(
        output_dir=str(folder / "checkpoints"),
        num_train_epochs=1,
        max_steps=recipe.steps or -1,
        per_device_train_batch_size=at_once,
        per_device_eval_batch_size=at_once,
        gradient_accumulation_steps=recipe.batch_size // at_once,
        activation_checkpointing=are_long,
        learning_rate=learning_rate,
        warmup_steps=0.03,
        bf16=placement.precision == "bf16",
        use_cpu=on_cpu,
        eval_strategy="steps" if checks else "no",
        eval_steps=0.2,
        prediction_loss_only=True,
        label_names=["labels"],
        logging_steps=10,
        save_strategy="no",
        save_total_limit=2,
        remove_unused_columns=False,
        dataloader_pin_memory=False,
        disable_tqdm=True,
        report_to="none",
        seed=recipe.seed,
    )
    progress = _Progress()
    trainer = Trainer(model, arguments, encoder.collate, rows, check_rows, callbacks=[progress])
    if is_encoder_decoder:  # T5 takes the count of a step's labels, and then ignores it.
        trainer.model_accepts_loss_kwargs = False
    trainer.remove_callback(PrinterCallback)
    with varied_shapes():
        trainer.train(resume_from_checkpoint=_last_checkpoint(folder / "checkpoints"))
        losses = {"validation_loss": trainer.evaluate()["eval_loss"]} if checks else {}
    tokenizer.init_kwargs[RECORD_KEY] = {"instruction": task.instruction, "shots": recipe.shots}
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return losses


def _trainable_model(recipe: Recipe, placement: Placement) -> tuple[Any, float]:
    """Return the model and its learning rate."""
    if not model_file(recipe.base, "config.json"):
        raise InputError(f"{recipe.base} is not a whole model: to go on from an adapter, merge it")
    is_encoder_decoder = pretrained(AutoConfig, recipe.base).is_encoder_decoder
    method = recipe.method or ("full" if is_encoder_decoder else "lora")
    # An adapter records its base, which must be found from any working directory.
    base = str(Path(recipe.base).resolve()) if Path(recipe.base).is_dir() else recipe.base
    if method == "full":
        model = load_language_model(base, Placement(placement.device, "fp32"))
        return model, recipe.learning_rate or (3e-4 if is_encoder_decoder else 5e-5)
    model = load_language_model(base, placement, four_bit=method == "qlora")
    if method == "qlora":
        model = peft.prepare_model_for_kbit_training(model)
    head = model.get_output_embeddings()
    targets = {
        name.rpartition(".")[2]
        for name, module in model.named_modules()
        if isinstance(module, torch.nn.Linear | Conv1D) and (module is not head or recipe.lora_head)
    }
    lora = peft.LoraConfig(
        task_type="SEQ_2_SEQ_LM" if is_encoder_decoder else "CAUSAL_LM",
        r=recipe.lora_rank,
        lora_alpha=2 * recipe.lora_rank,
        lora_dropout=recipe.lora_dropout,
        target_modules=sorted(targets),
    )
    return peft.get_peft_model(model, lora), recipe.learning_rate or 7e-4


def _last_checkpoint(folder: Path) -> str | None:
    """Return the newest checkpoint whose state, which is written last, is whole."""
    steps = {}
    for state in folder.glob("checkpoint-*/trainer_state.json"):
        with suppress(ValueError):
            steps[json.loads(state.read_bytes())["global_step"]] = str(state.parent)
    return steps[max(steps)] if steps else None


class _Progress(TrainerCallback):
    """Reports on stderr, and saves a checkpoint by the clock."""

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if state.global_step:
            print(f"resuming at step {state.global_step}", file=sys.stderr)
        self._bar = tqdm(None, "training", state.max_steps, initial=state.global_step, disable=None)
        self._saved_at = time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.update()
        if time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
            control.should_save, self._saved_at = True, time.monotonic()

    def on_log(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        logs = given["logs"]
        if "loss" in logs:
            self._bar.set_postfix(loss=f"{logs['loss']:.3f}")
        if "eval_loss" in logs:
            step = f"step {state.global_step} of {state.max_steps}"
            self._bar.write(f"{step}: validation loss {logs['eval_loss']:.4f}", file=sys.stderr)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.close()
