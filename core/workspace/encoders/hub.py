"""Encoders on the Hugging Face Hub, and in its cache on this computer.

Requests carry the encoder's name and no token. Only settings, vocabularies and safetensors are
fetched.
"""

import errno
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from ...errors import InputError
from ...learning.stages import report_share
from ..presenting import refuse_if_presenting
from ..storage import cannot_write, reason_of
from .safety import WHERE, check_configuration, check_weights

TIMEOUT_SECONDS = 8
UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS)
# In the top folder, or in a module's, such as 1_Pooling.
WANTED = re.compile(r"(\d+_\w+/)?(model[\w-]*\.safetensors|[\w.-]+\.(json|txt|model))")


@dataclass(frozen=True)
class Listing:
    repository: str
    sizes: dict[str, int]  # by file, the weights last

    @property
    def size(self) -> int:
        return sum(self.sizes.values())


def client() -> ModuleType:
    """Without telemetry, also if a user's own program has imported it first."""
    os.environ["USE_HUB_KERNELS"] = "NO"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    import huggingface_hub.constants

    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    return cast(ModuleType, huggingface_hub)


def downloaded(repository: str) -> Path | None:
    """Its folder, if it is whole. This makes no request."""
    for name in ("config.json", "modules.json"):
        path = client().try_to_load_from_cache(repository, name)
        if isinstance(path, str) and _has_weights(Path(path).parent):
            return Path(path).parent
    return None


def look_up(repository: str) -> Listing:
    """What a download would fetch. It fails at once if the hub cannot be reached."""
    refuse_if_presenting("Downloading")
    hub = client()
    with _requesting(repository):
        api = hub.HfApi(token=False)
        found = api.model_info(repository, files_metadata=True, timeout=TIMEOUT_SECONDS)
        sizes = {one.rfilename: one.size for one in found.siblings or []}
        check_weights(list(sizes), repository)
        wanted = sorted(filter(WANTED.fullmatch, sizes), key=_place_in_download)
        for name in wanted:
            if sizes[name] is None:  # a mirror may not list them
                url = hub.hf_hub_url(repository, name)
                sizes[name] = hub.get_hf_file_metadata(url, False, TIMEOUT_SECONDS).size or 0
    return Listing(repository, {name: sizes[name] for name in wanted})


def download(listing: Listing) -> Path:
    """A download that broke off keeps its whole files."""
    from tqdm import tqdm

    repository = listing.repository
    context = copy_context()  # the client may report from a thread of its own
    done = 0

    class Meter(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def display(self, *_: Any, **__: Any) -> None:
            if self.n:
                context.copy().run(report_share, (done + self.n) / max(listing.size, 1))

    folder = None
    for name, size in listing.sizes.items():
        if folder and name.endswith(".safetensors"):
            check_configuration(folder, repository)
        with _requesting(repository):
            path = client().hf_hub_download(repository, name, token=False, tqdm_class=Meter)
        folder = Path(path).parents[name.count("/")]
        done += size
    assert folder is not None
    return folder


def _place_in_download(name: str) -> tuple[bool, bool, str]:
    """The main weights come last, so that a folder that has them is whole."""
    return name.endswith(".safetensors"), "/" not in name, name


def _has_weights(folder: Path) -> bool:
    last_shard = re.compile(r"model-(\d+)-of-\1\.safetensors")
    paths = [*folder.glob("*.safetensors"), *folder.glob("0_*/*.safetensors")]
    return any(one.name == "model.safetensors" or last_shard.fullmatch(one.name) for one in paths)


@contextmanager
def _requesting(repository: str) -> Iterator[None]:
    from huggingface_hub import constants

    try:
        yield
    except InputError:
        raise
    except Exception as error:  # each version of the client has another library's errors
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            what = f"'{repository}' is no folder here, and no public model at {constants.ENDPOINT}."
            remedy = "Check the spelling. For a private model, download it and give its folder."
            raise InputError(WHERE, what, remedy) from error
        if isinstance(error, OSError) and error.errno in UNWRITABLE:
            problem = cannot_write(Path(constants.HF_HUB_CACHE), error)
            raise InputError(problem.where, problem.what, "Free space, or set HF_HOME.") from error
        why = f"answered {status}" if status else f"could not be reached ({reason_of(error)})"
        what = f"'{repository}' is not on this computer, and {constants.ENDPOINT} {why}."
        remedy = (
            "If you are offline, connect and try again. Or copy the encoder's folder from another "
            "computer, and give that as text_model."
        )
        raise InputError(WHERE, what, remedy) from error
