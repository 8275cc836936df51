"""Refusing an encoder whose files ask for code to be run, or hold pickles.

`trust_remote_code=False` is not enough: configuration files can also name classes to import,
kernels to fetch and other weights to load.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from ...errors import InputError
from ...wording import quoted
from ..storage import reason_of

WHERE = "settings.text_model"
# The library's modules that hold only numbers and words, at any place that it has had them.
PLAIN_MODULE = re.compile(
    r"sentence_transformers\.(models|(base|sentence_transformer)\.modules)(\.[a-z][a-z_]*)?\."
    r"(?P<kind>Transformer|Pooling|Normalize|Dense|LayerNorm|Dropout|StaticEmbedding|BoW)"
)
WITH_WEIGHTS = ("Transformer", "Dense", "LayerNorm", "StaticEmbedding")
WEIGHTS = ("model.safetensors", "model.safetensors.index.json")
PICKLES = (".bin", ".pt", ".pth", ".pkl", ".ckpt")
# Keys that bring in code, or files from elsewhere.
LOADING_KEYS = (
    "auto_map",
    "trust_remote_code",
    "custom_generate",
    "kernel_config",
    "use_kernels",
    "quantization_config",
    "transformers_weights",
    "gguf_file",
    "base_model_name_or_path",
    "tokenizer_name_or_path",
    "processor_name_or_path",
)
ACTIVATION = re.compile(r"torch\.nn\.modules\.(activation|linear)\.[A-Z]\w*|\w+")
ANOTHER = "Choose an encoder that needs no code of its own, such as all-MiniLM-L6-v2."


def check_folder(folder: Path, name: str) -> None:
    check_configuration(folder, name)
    for place, kind in modules_of(folder, name):
        if kind in WITH_WEIGHTS:
            check_weights([path.name for path in (folder / place).glob("*")], name)


def check_configuration(folder: Path, name: str) -> None:
    """This needs no weights, so it can refuse an encoder before they are downloaded."""
    for place in {"", *(place for place, _ in modules_of(folder, name))}:
        for path in sorted((folder / place).glob("*.json")):
            if "config" not in path.name and not path.name.endswith(".index.json"):
                continue
            for key, value in _entries(_read(path, name)):
                if _asks_for_code(key, value):
                    raise _needs_code(name, f"{path.name} sets {quoted([key])}")


def check_weights(files: list[str], name: str) -> None:
    if any(PurePosixPath(file).name in WEIGHTS for file in files):
        return
    pickles = [file for file in files if file.endswith(PICKLES)]
    if pickles:
        what = (
            f"The weights of '{name}' are a pickle ({pickles[0]}), which can hold code. PathLens "
            "never runs a model's own code."
        )
        raise InputError(WHERE, what, "Choose an encoder that has model.safetensors.")
    what = f"'{name}' is no sentence encoder, since model.safetensors is missing."
    raise InputError(WHERE, what, "Give a folder that sentence-transformers has saved, or a name.")


def modules_of(folder: Path, name: str) -> list[tuple[str, str]]:
    """Each module's folder and class. Without a list, the library takes it for one transformer."""
    path = folder / "modules.json"
    if not path.exists():
        return [("", "Transformer")]
    try:
        listed = [(str(one["path"]), str(one["type"])) for one in _read(path, name)]
    except (KeyError, TypeError) as error:
        raise _damaged(path, name, error) from error
    modules = []
    for place, kind in listed:
        plain = PLAIN_MODULE.fullmatch(kind)
        if not plain:
            raise _needs_code(name, f"modules.json names the class {quoted([kind])}")
        if not re.fullmatch(r"(\w[\w.-]*)?", place):
            what = f"The modules.json of '{name}' leads out of its folder, to {quoted([place])}."
            raise InputError(WHERE, what, "Choose another encoder.")
        modules.append((place, plain["kind"]))
    return modules


def _asks_for_code(key: str, value: Any) -> bool:
    if key.endswith("_implementation"):  # a name with a slash is a kernel on the hub
        return "/" in str(value)
    if key == "activation_function":
        return not ACTIVATION.fullmatch(str(value))
    if key == "weight_map" and isinstance(value, dict):
        return not all(re.fullmatch(r"[\w.-]+\.safetensors", str(one)) for one in value.values())
    if key in ("weights_only", "use_safetensors"):
        return not value
    return key in LOADING_KEYS and bool(value)


def _entries(content: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(content, dict):
        yield from content.items()
        content = list(content.values())
    if isinstance(content, list):
        for part in content:
            yield from _entries(part)


def _read(path: Path, name: str) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise _damaged(path, name, error) from error


def _damaged(path: Path, name: str, error: Exception) -> InputError:
    what = f"The {path.name} of '{name}' is damaged ({reason_of(error)})."
    return InputError(WHERE, what, "Copy or download the encoder again.")


def _needs_code(name: str, sign: str) -> InputError:
    what = f"'{name}' asks for code to be loaded: {sign}. PathLens never runs a model's own code."
    return InputError(WHERE, what, ANOTHER)
