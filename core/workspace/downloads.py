"""Public data sets that may not be shipped, and are fetched when someone asks for one."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import InputError
from ..models.registry import MODELS
from ..recipes.recipe import load_recipe
from .datasets import Dataset, store_dataset
from .samples import FOLDER
from .storage import workspace, writing

SERVER = "https://raw.githubusercontent.com"
MAGNN = "cynricfu/MAGNN/b8557f58ae04a7fe3e7a9fde64ea87c81b331efe/data/raw"
S3REC = "RUCAIBox/CIKM2020-S3Rec/2a81540ae18615d88ef88227b0c066e5b74781e5/data"
TIMEOUT_SECONDS = 20
PAUSES_SECONDS = (0.5, 2.0)


@dataclass(frozen=True)
class Download:
    title: str
    contents: str
    terms: str
    recipe: Path
    folder: str  # on the server
    files: dict[str, tuple[int, str]]  # size and SHA-256

    @cached_property
    def about(self) -> str:
        model = MODELS[load_recipe(self.recipe).model]
        return f"{self.contents} For {model.name}."

    @property
    def size(self) -> int:
        return sum(size for size, _ in self.files.values())

    def fetch(self, on_progress: Callable[[float], None] = lambda share: None) -> Dataset:
        """Nothing is stored unless every file arrives whole."""
        server = os.environ.get("PATHLENS_MIRROR", SERVER).rstrip("/")
        meter = _Meter(self.size, on_progress)
        place = workspace("downloads")
        with writing(place), TemporaryDirectory(dir=place) as folder, ExitStack() as stack:
            uploads = []
            for name in self.files:
                path = self._retrieve(f"{server}/{self.folder}/{name}", name, folder, meter)
                uploads.append((name, stack.enter_context(path.open("rb"))))
            dataset = store_dataset(uploads, self.title)
        if not dataset.draft():
            dataset.save(load_recipe(self.recipe).as_dict())
        return dataset

    def _retrieve(self, url: str, name: str, folder: str, meter: "_Meter") -> Path:
        """An OSError that is not about the network, such as a full disk, is passed on."""
        import pooch
        import requests

        downloader = pooch.HTTPDownloader(meter, 2**16, timeout=TIMEOUT_SECONDS)
        for pause in (*PAUSES_SECONDS, None):
            try:
                known = f"sha256:{self.files[name][1]}"
                return Path(pooch.retrieve(url, known, name, folder, downloader=downloader))
            except requests.RequestException as error:
                problem, may_pass = _unreachable(self.title, url, error)
            except ValueError:
                what = f"{name} arrived with the wrong checksum, and was discarded."
                problem = InputError(self.title, what, "Try again later.")
                may_pass = True
            if pause is None or not may_pass:
                break
            meter.reset()
            time.sleep(pause)
        raise problem


class _Meter:
    """The part of tqdm's interface that pooch reports to."""

    def __init__(self, size: int, on_progress: Callable[[float], None]) -> None:
        self.size = size
        self.on_progress = on_progress
        self.total = self.current = self.finished = 0

    def update(self, amount: int) -> None:
        self.current += amount
        self.on_progress(min((self.finished + self.current) / self.size, 1.0))

    def reset(self) -> None:
        self.current = 0

    def close(self) -> None:
        self.finished = self.finished + self.current
        self.current = 0


def _unreachable(title: str, url: str, error: OSError) -> tuple[InputError, bool]:
    """With whether it is worth trying again at once."""
    from requests import exceptions

    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, exceptions.ProxyError) or status == 407:
        what = f"The proxy did not pass on the request for {url}."
        return InputError(title, what, "Check the HTTPS_PROXY variable, and its password."), False
    if isinstance(error, exceptions.SSLError):
        what = f"The certificate of {url} could not be verified."
        remedy = "If your network inspects traffic, set REQUESTS_CA_BUNDLE to its certificate."
        return InputError(title, what, remedy), False
    if status:
        problem = InputError(title, f"{url} answered {status}.", "Try again later.")
        return problem, status >= 500 or status == 429
    what = f"{url} could not be reached; this computer may be offline."
    if isinstance(error, exceptions.ChunkedEncodingError | exceptions.ReadTimeout):
        what = f"The download of {url} broke off."
    remedy = "Check the connection, or fetch the files elsewhere and upload them."
    return InputError(title, what, remedy), True


DOWNLOADS = [
    Download(
        "DBLP: four research areas",
        "4,057 authors with their papers, conferences and terms.",
        "For academic and educational use only, and not to be passed on. If you publish, cite Ji, "
        "Sun, Danilevsky, Han and Gao (ECML PKDD 2010) and Gao, Liang, Fan, Sun and Han (NIPS "
        "2009). Jing Gao and Yizhou Sun labelled the authors. From github.com/cynricfu/MAGNN.",
        FOLDER / "downloads" / "dblp.toml",
        f"{MAGNN}/DBLP",
        {
            "author_label.txt": (
                94_905,
                "0930fc9116caccc64e6a07a54164dfc9d2e21c9ed6e620f464a2b687b6e88281",
            ),
            "paper_author.txt": (
                547_418,
                "8d5e93dd298b4ab5ac9e800405599a0ccad250f16028efe78b3e7e1ac16fde74",
            ),
            "paper_conf.txt": (
                165_336,
                "43dfb296928f09d71b1e938fa34b952e1c7e280dd06d2b1e3ef8c5d5762beb86",
            ),
            "paper_term.txt": (
                1_236_012,
                "e8f22b835c51b9cd85f4ee7c8158db06f644dcae95660e9e822f69cd1df0ee18",
            ),
            "paper.txt": (
                985_502,
                "61081bcd7fc02db8cd8544cddd20155d3da6145dc3d07f03b5cecb343328ab27",
            ),
            "conf.txt": (198, "7919a4189af47982dcae4d7cd1c9b04ba52e82eca389e2578fd28468b0237ef6"),
            "term.txt": (
                123_233,
                "63f9eb972db4c2cae6a9cd0b746f58e5012db87c72f0a25fd5de1b7d8d8eb2e7",
            ),
        },
    ),
    Download(
        "IMDB: three genres",
        "4,278 films with their directors, actors and plot keywords.",
        "Its source states no terms, so no right to pass it on or to use it commercially can be "
        "assumed. From github.com/cynricfu/MAGNN.",
        FOLDER / "downloads" / "imdb.toml",
        f"{MAGNN}/IMDB",
        {
            "movie_metadata.csv": (
                1_489_644,
                "74e4a9af314eea255147a6d48a5678ad7d0be3cb8ba3fdb819ef6edddb36e2ca",
            ),
        },
    ),
    Download(
        "Amazon Beauty",
        "The review histories of 22,363 shoppers, with 12,101 unnamed products.",
        "Its source states no terms, so no right to pass it on or to use it commercially can be "
        "assumed. From github.com/RUCAIBox/CIKM2020-S3Rec.",
        FOLDER / "downloads" / "beauty.toml",
        S3REC,
        {
            "Beauty.txt": (
                1_090_094,
                "226cce9c3105299ca0db9615d7d3fb32b3175e90da43100ae352599f0f0107b8",
            ),
        },
    ),
]
