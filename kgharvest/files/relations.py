"""Relation files: ours, in TOML or JSON, and BertNet's."""

import re
import tomllib
from pathlib import Path
from typing import Any

from kgharvest.errors import InputError, located
from kgharvest.files.text import parse_json, read_text
from kgharvest.graph import StrPath
from kgharvest.relation import Relation

_BUILT_IN = Path(__file__).parent.parent / "relation_sets"
_KEYS = ("sentence", "seeds", "paraphrases")


def read_relations(source: StrPath) -> dict[str, Relation]:
    """Read a relation file, or the built-in set of that name, into relations by name."""
    sets = {path.stem: path for path in sorted(_BUILT_IN.glob("*.toml"))}
    path = Path(source)
    if not path.is_file() and not path.suffix:
        if str(source) not in sets:
            raise InputError(f"{source} is neither a file nor a built-in set ({', '.join(sets)})")
        path = sets[str(source)]
    text = read_text(path)
    try:
        entries = tomllib.loads(text) if path.suffix.lower() == ".toml" else parse_json(text, path)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: bad TOML: {error}") from None
    if not isinstance(entries, dict) or not entries:
        raise InputError(f"{path}: expected relations by name, each with a sentence and seeds")
    relations = {}
    for name, entry in entries.items():
        with located(f"{path}: relation {name!r}"):
            relations[name] = _relation(name, entry)
    return relations


def _relation(name: str, entry: Any) -> Relation:
    if not isinstance(entry, dict):
        raise InputError("expected a sentence and seeds under the relation's name")
    entry = {key.lower(): value for key, value in entry.items()}
    for key in ("seeds", "paraphrases", "init_prompts", "prompts", "seed_ent_tuples"):
        if not isinstance(entry.get(key, []), list):
            raise InputError(f"{key} must be a list")
    if "init_prompts" in entry:
        entry = _from_bertnet(entry)
    if unknown := entry.keys() - _KEYS:
        raise InputError(f"unknown key {min(unknown)!r}: the keys are {', '.join(_KEYS)}")
    if "sentence" not in entry:
        raise InputError("it has no sentence")
    return Relation(name=name, **entry)


def _from_bertnet(entry: dict[str, Any]) -> dict[str, Any]:
    if not entry["init_prompts"]:
        raise InputError("init_prompts is empty")
    sentence, *paraphrases = (
        re.sub(r" \.$", ".", str(prompt))
        for prompt in entry["init_prompts"] + entry.get("prompts", [])
    )
    seeds = [
        [e.replace("_", " ") if isinstance(e, str) else e for e in seed]
        if isinstance(seed, list)
        else seed
        for seed in entry.get("seed_ent_tuples", [])
    ]
    return {"sentence": sentence, "seeds": seeds, "paraphrases": paraphrases}
