import html
import io
import zipfile

from core.preparation import prepare
from core.recipes.recipe import load_recipe
from core.report.reports import report
from core.runs.archive import export_run, import_run
from core.runs.create import create_run
from core.runs.load import prepared_from
from core.workspace.samples import SAMPLES, terms_of
from tests import helpers

GROUPLENS = "Commercial use needs their permission."


def test_terms_follow_a_samples_files_wherever_they_lie(tmp_path):
    sample = SAMPLES[0]
    assert GROUPLENS in terms_of(sample.recipe)
    assert GROUPLENS in terms_of(sample.as_dataset().recipe())
    assert "**" not in terms_of(sample.recipe)
    own = helpers.sequence_recipe(tmp_path)
    assert terms_of(own) is None
    renamed = tmp_path / own.file_names()[0]
    renamed.write_bytes((helpers.SAMPLES / "movies" / "ratings.csv").read_bytes())
    assert GROUPLENS in terms_of(own)


def test_terms_go_into_an_export_and_on_to_the_runs_made_from_it():
    run = create_run(prepare(load_recipe(helpers.SAMPLES / "bibliography" / "paths.toml")))
    exported = io.BytesIO(export_run(run))
    assert b"MIT licence" in zipfile.ZipFile(exported).read("TERMS.txt")
    imported = import_run(exported, "run.zip")
    again = create_run(prepared_from(imported), **imported.about.origin)
    assert again.about.terms == run.about.terms


def test_a_report_states_terms_only_if_there_are_some(tmp_path):
    run = helpers.finished_run(helpers.link_recipe(tmp_path))
    assert "Source and terms" not in report([run])
    run.describe(run.about.model_copy(update={"terms": terms_of(SAMPLES[0].recipe)}))
    assert GROUPLENS in html.unescape(report([run]))
