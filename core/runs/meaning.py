"""Reading a run's texts by meaning: once before it trains, and those of later files."""

from dataclasses import replace
from pathlib import Path
from typing import cast

from ..data.features.meaning import TABLE, OtherEncoder
from ..data.networks.update import Update
from ..errors import InputError
from ..learning.stages import stage
from ..models.model import Problem, ReadsText
from ..recipes.networks import text_model_of
from ..workspace.encoders.encoder import Encoder
from ..workspace.encoders.finding import fetched, on_this_computer
from ..workspace.encoders.safety import WHERE
from ..workspace.storage import write_bytes
from .run import Run


def lacks_meanings(run: Run) -> bool:
    has_encoder = bool(text_model_of(run.recipe.settings))
    return has_encoder and not run.table_file("data", TABLE).exists()


def store_meanings(run: Run, problem: Problem, device: str) -> None:
    """From then on, the run needs its encoder only for new texts."""
    encoder = Encoder(text_model_of(problem.settings), fetched, device)
    with stage("encoding"):
        tables = cast(ReadsText, problem).meaning_tables(encoder)
    for name, table in tables.items():
        write_bytes(run.table_file("data", name), table.to_parquet(index=False))


def with_later_meanings(problem: Problem, update: Update) -> Update:
    name = text_model_of(problem.settings)
    try:
        joined = cast(ReadsText, problem).with_meanings(update.joined, Encoder(name, _at_hand))
    except OtherEncoder as error:
        what = f"'{name}' has changed since this run was trained, and now reads texts otherwise."
        raise InputError(WHERE, what, "Put the earlier encoder back, or train again.") from error
    return replace(update, joined=joined)


def _at_hand(name: str) -> Path:
    """Dropping a file must not start a download, which an imported run could name at will."""
    if Path(name).is_absolute() and not Path(name).is_dir():
        what = f"The files have new text, and this run's encoder is no longer in {name}."
        raise InputError(WHERE, what, "Put it there, or train again with another.")
    folder = on_this_computer(name)
    if folder is None:
        what = f"The files have new text, and this run's encoder, '{name}', is not downloaded."
        raise InputError(WHERE, what, f"Run `python launch.py encoder {name}`, and try again.")
    return folder
