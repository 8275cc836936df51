"""A tiny sentence encoder that knows a few synonyms, and films that only they give away."""

import functools
import json
from pathlib import Path

import numpy as np
import pandas as pd

from core.recipes.recipe import check_recipe, with_overrides

GENRES = ("comedy", "drama", "horror")
SYNONYMS = 60
FILLERS = 20
WORDS = [f"{genre}{n}" for genre in GENRES for n in range(SYNONYMS)]
WORDS += [f"filler{n}" for n in range(FILLERS)]
MODULES = "sentence_transformers.models"


def encoder_folder(folder, seed=0):
    """In the layout of all-MiniLM-L6-v2. A genre's words lie close together."""
    for name, content in _files(seed).items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return Path(folder)


@functools.cache
def _files(seed):
    import safetensors.torch
    import torch
    from transformers import BertConfig, BertModel

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 32}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=1, num_attention_heads=1, **sizes)
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        weights = BertModel(config).state_dict()
        centres = torch.randn(len(GENRES), 16).repeat_interleave(SYNONYMS, 0)
    weights["embeddings.word_embeddings.weight"][5 : 5 + len(centres)] += centres
    return {
        "config.json": config.to_json_string().encode(),
        "model.safetensors": safetensors.torch.save(weights),
        "vocab.txt": "\n".join(tokens).encode(),
        "tokenizer_config.json": {"tokenizer_class": "BertTokenizer", "model_max_length": 32},
        "1_Pooling/config.json": {"word_embedding_dimension": 16, "pooling_mode_mean_tokens": True},
        "modules.json": [
            {"idx": 0, "name": "0", "path": "", "type": f"{MODULES}.Transformer"},
            {"idx": 1, "name": "1", "path": "1_Pooling", "type": f"{MODULES}.Pooling"},
        ],
    }


def plots(numbers):
    """No two films share their telling word, and a studio says nothing."""
    rng = np.random.default_rng(0)
    rows = []
    for number in numbers:
        genre = GENRES[number % 3]
        rest = " ".join(f"filler{n}" for n in rng.integers(FILLERS, size=4))
        rows.append((f"f{number}", genre, f"s{rng.integers(40)}", f"{genre}{number // 3} {rest}"))
    return pd.DataFrame(rows, columns=["id", "genre", "studio", "plot"])


def plots_recipe(folder, *settings):
    plots(range(150)).to_csv(folder / "plots.csv", index=False)
    nodes = {"id": "film", "studio": "studio"}
    table = {"file": "plots.csv", "subject": "id", "nodes": nodes, "label": "genre"}
    content = {
        "data": {"tables": [table | {"features": ["plot"]}]},
        "settings": {"structures": ["FSF"], "dim": 16, "epochs": 5},
    }
    return with_overrides(check_recipe(content).located(folder), settings)
