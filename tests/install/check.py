"""A wheel and a git URL, each used in a clean environment: `python -m tests.install.check`.

It takes minutes and a package index, so `.ci/run` calls it and pytest does not.
"""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.browser.driving import browsing, chart, downloaded, press, says, serving_app, settle
from tests.helpers import ROOT


def run(*words, **more):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **more).stdout


def as_repository(folder):
    shutil.copytree(
        ROOT, folder, ignore=shutil.ignore_patterns(".git", ".venv", "*_cache", "__pycache__")
    )
    who = ["-c", "user.name=CI", "-c", "user.email=ci@example.invalid"]
    for words in (["init", "-q"], ["add", "."], [*who, "commit", "-qm", "Install check"]):
        run("git", *words, cwd=folder)
    return folder


def use(environment, elsewhere):
    program = environment / "bin" / "pathlens"
    (package,) = environment.glob("lib/*/site-packages/pathlens")
    assert not (package.parent / "core").exists()
    recipe = package / "sample_data" / "movies" / "sasrec.toml"
    trained = run(program, "train", recipe, "--set", "epochs=1", "--json", cwd=elsewhere)
    assert json.loads(trained)["test"]["hit@10"] > 0
    with (
        browsing() as page,
        serving_app(elsewhere / "log", program=[program], folder=elsewhere) as address,
    ):
        page.goto(address)
        button = page.get_by_role("button", name="Open").nth(2)
        assert (
            button.evaluate("(one) => getComputedStyle(one).backgroundColor") == "rgb(0, 105, 168)"
        )
        button.click()
        says(page, "times in 100")
        chart(page, "scores")
        settle(page)
        press(page, "Report")
        assert b"What mattered" in downloaded(
            page, page.get_by_role("button", name="Download the report")
        )


def main():
    with TemporaryDirectory() as name:
        folder = Path(name)
        repository = as_repository(folder / "source")
        environment = folder / "environment"
        venv.create(environment, with_pip=True)
        pip = [environment / "bin" / "python", "-m", "pip", "--quiet"]
        run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, repository)
        os.environ.pop("PYTHONPATH", None)
        for number, source in enumerate([*folder.glob("*.whl"), f"git+{repository.as_uri()}"]):
            run(*pip, "install", "--no-compile", "--constraint", ROOT / "requirements.txt", source)
            elsewhere = folder / f"elsewhere-{number}"
            elsewhere.mkdir()
            os.environ["PATHLENS_HOME"] = str(elsewhere / "workspace")
            use(environment, elsewhere)
            run(*pip, "uninstall", "--yes", "pathlens")
            print(f"Installed and used: {source}", file=sys.stderr)


if __name__ == "__main__":
    main()
