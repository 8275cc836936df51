import json
from pathlib import PurePosixPath

import pytest

from core import InputError
from core.preparation import prepare
from core.recipes.data import Later
from core.workspace.drafting.corrections import first_guess, remove_file
from core.workspace.drafting.inventory import unused_tables
from core.workspace.drafting.later_batches import free_names, store_batch
from tests.helpers import from_files, from_recipe, history, stored

pytestmark = pytest.mark.usefixtures("folder")
MONTHS = {
    "orders_10.csv": "Date,item,user\n2024-02-03,pen,u\n2024-01-09,cap,u\n",
    "orders_2.csv": "user,item,date\nu,mug,2024-01-03\nu,mug,2024-01-03\nu,cap,2024-01-09\n",
}
WHOLE = ["mug", "mug", "cap", "pen"]


def test_an_export_in_several_files_is_one_log_in_which_an_overlap_counts_once():
    prepared = from_files(MONTHS | {"items.csv": "item,name\nmug,Mug\ncap,Cap\npen,Pen\n"})
    assert (history(prepared, "u"), prepared.recipe.data.items) == (WHOLE, "items.csv")
    moved = prepared.recipe.below(PurePosixPath("in"))
    assert moved.data.events == ["in/orders_2.csv", "in/orders_10.csv"]


@pytest.mark.parametrize("events", ["'in/log_*.csv'", "['in/log_2.csv', 'in/log_1?.csv']"])
def test_without_times_the_files_follow_each_other_by_their_numbers(events):
    files = {"in/log_10.csv": "user,item\nu,a\nu,c\n", "in/log_2.csv": "user,item\nu,a\nu,b\n"}
    assert history(from_recipe(f"[data]\nevents = {events}", files), "u") == list("abac")


def test_a_networks_table_may_have_several_files():
    files = {"p1.csv": "paper,venue\na,X\nb,X\n", "p2.csv": "paper,venue\nc,Y\n"}
    prepared = from_recipe("[[data.tables]]\nfile = 'p?.csv'", files)
    assert prepared.summary()["nodes"] == {"paper": 3, "venue": 2}


@pytest.mark.parametrize(
    ("events", "third", "cause"),
    [
        ("'orders_*'", "user,item\nu,a\n", r"orders_30.csv.*unlike those of orders_2.csv"),
        ("'orders_*'", "user,item,date\nu,a,soon\n", r"orders_30.csv, row 2, column 'date'"),
        ("'sales_*'", "", "No file fits"),
        ("[]", "", "key data.events.*a list of them"),
    ],
)
def test_what_does_not_fit_is_named_by_its_own_file_and_row(events, third, cause):
    with pytest.raises(InputError, match=cause):
        from_recipe(f"[data]\nevents = {events}", MONTHS | {"orders_30.csv": third})


def test_an_upload_uses_all_parts_and_keeps_its_choices_when_one_is_removed():
    dataset = stored(MONTHS)
    first_guess(dataset)
    assert unused_tables(dataset) == []
    assert remove_file(dataset, "orders_10.csv", dataset.about.files["orders_10.csv"])
    assert dataset.draft()["data"]["events"] == "orders_2.csv"
    dataset = stored(MONTHS | {"other.csv": "a,b\n1,2\n"})
    dataset.save({"data": {"events": "orders_*.csv"}})
    assert unused_tables(dataset) == ["other.csv"]
    assert dataset.used_files(dataset.draft()) == list(MONTHS)


def test_a_part_that_a_spreadsheet_has_saved_again_has_the_same_ids_and_overlaps_once():
    files = {
        "week1.csv": "user,item,price,time\n"
        "u,00150,2.50,2024-01-27 10:00:07\nu,00151,1.00,2024-01-28 11:30:59\n",
        "week2.csv": "user,item,price,time\nu,151,1,1/28/2024 11:30\nu,152,3,2/1/2024 9:05\n",
        "week3.csv": "user,item,price,time\n"
        "u,00152,3.00,2024-02-01 09:05:41\nu,00150,2.50,2024-02-08 10:00:07\n",
    }
    prepared = from_recipe("[data]\nevents = 'week*.csv'", files)
    assert history(prepared, "u") == ["00150", "00151", "00152", "00150"]


def chat(day, **more):
    def messages(channel, minute):
        first = 1_700_000_000 + 86_400 * day + 60 * minute
        sent = [
            {
                "type": "message",
                "user": user,
                "text": f"{channel} {day} {n}",
                "ts": f"{first + n}.1",
            }
            for n, user in enumerate(("U1", "U2", "U3"))
        ]
        return json.dumps([one | more for one in sent])

    channels = enumerate(("random", "general"))
    return {f"chat/{name}/2023-11-1{day}.json": messages(name, n) for n, name in channels}


def test_a_chats_channels_are_the_names_of_its_folders_also_in_later_files():
    dataset = stored(chat(1) | chat(2, edited="yes"))
    first_guess(dataset)
    assert history(prepare(dataset.recipe()), "U1") == ["random", "general"] * 2
    contents = {name: text.encode() for name, text in chat(3).items()}
    contents = {new: contents[name] for name, new in free_names(dataset, contents).items()}
    store_batch(dataset, contents, Later(files=list(contents)))
    assert history(prepare(dataset.recipe()), "U1") == ["random", "general"] * 3


def test_a_files_name_is_a_column_and_keeps_equal_rows_of_two_files_apart():
    text = "song,date\na,2024-01-01\nb,2024-01-02\n"
    recipe = "[data]\nevents = 'in/*.csv'\nread = { file_column = 'listener' }"
    prepared = from_recipe(recipe, {"in/ada.csv": text, "in/cy.csv": text})
    assert (history(prepared, "ada"), history(prepared, "cy")) == (["a", "b"], ["a", "b"])
    with pytest.raises(InputError, match="has a column 'song' already"):
        from_recipe(recipe.replace("listener", "song"))
