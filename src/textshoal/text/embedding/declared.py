"""What a model's files declare about how it is run, read as sentence-transformers reads it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_CONFIGS = ("config.json", "tokenizer_config.json", "sentence_bert_config.json", "config_sentence_transformers.json")
FILES = (*_CONFIGS, "modules.json", "*Pooling/config.json")
USUAL_LENGTH = 512
_OLD_POOLINGS = {"cls_token": "cls", "max_tokens": "max", "mean_tokens": "mean", "lasttoken": "lasttoken"}
_OLD_POOLINGS |= {"mean_sqrt_len_tokens": "mean", "weightedmean_tokens": "weightedmean"}  # the scale is lost anyway


@dataclass(frozen=True)
class Declared:
    max_length: int
    lower_case: bool
    prompt: str
    pools_prompt: bool
    poolings: list[str]
    other_modules: list[str]  # such as Dense
    n_dimensions: int | None
    kind: str

    @classmethod
    def of(cls, folder: Path, max_length: int | None = None) -> "Declared":
        """`max_length` stands in where the files give none for sentences."""
        config, tokenizer, sentence, model = (_read(folder / name) for name in _CONFIGS)
        modules = {one["path"]: one["type"].rpartition(".")[2] for one in _read(folder / "modules.json")}
        pooling = _read(
            folder / next((at for at, kind in modules.items() if kind == "Pooling"), "1_Pooling") / "config.json"
        )
        limits = tokenizer.get("model_max_length"), config.get("max_position_embeddings")
        longest = min((int(limit) for limit in limits if limit and 0 < limit < 1e9), default=USUAL_LENGTH)
        modes = pooling.get("pooling_mode") or [
            mode for old, mode in _OLD_POOLINGS.items() if pooling.get(f"pooling_mode_{old}")
        ]
        # Without modules, the library pools a causal model by its last token.
        is_causal = any(name.endswith("ForCausalLM") for name in config.get("architectures") or ())
        usual = "lasttoken" if is_causal and config.get("is_causal", True) and not (modules or pooling) else "mean"
        return cls(
            sentence.get("max_seq_length") or max_length or longest,
            bool(sentence.get("do_lower_case")),
            (model.get("prompts") or {}).get(model.get("default_prompt_name")) or "",
            pooling.get("include_prompt", True),
            [
                mode.removesuffix("_sqrt_len_tokens")
                for mode in ([modes] if isinstance(modes, str) else modes or [usual])
            ],
            [kind for kind in modules.values() if kind not in ("Transformer", "Pooling", "Normalize")],
            model.get("truncate_dim"),
            config.get("model_type", ""),
        )


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}
