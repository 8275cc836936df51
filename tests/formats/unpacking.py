import zipfile

from core.runs.run import list_runs
from tests.helpers import write


def unpacked_runs(archive, recorded, workspace):
    """Unpack a frozen workspace and its later files, and return its runs by name."""
    zipfile.ZipFile(archive).extractall(workspace)
    write(recorded["files"])
    found, problems = list_runs()
    assert problems == []
    by_id = {run.id: run for run in found}
    return {name: by_id[one["id"]] for name, one in recorded["runs"].items()}
