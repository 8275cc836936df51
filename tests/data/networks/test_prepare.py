from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from core import InputError
from core.data.networks.labels import Labels, labelled_split, split_nodes
from core.data.networks.network import Network, assign_letters
from core.preparation import define_problem
from core.tables.notes import Notes
from tests.helpers import from_recipe, said, write

TABLE = "model = 'haegnn'\n[[data.tables]]\nfile = 'a.csv'\n"
WRITES = TABLE + "subject = 'paper'\nnodes = { paper = 'paper', author = 'author' }\n"
AUTHORS = "[[data.tables]]\nfile = 'b.csv'\nnodes = { id = 'author' }\n"


def links(prepared, place=0):
    return prepared.data.relations[place].links.toarray().tolist()


def ids(prepared, kind):
    return prepared.data.nodes[kind]["id"].tolist()


def test_ids_belong_to_their_type_and_a_repeated_link_counts_once(folder):
    prepared = from_recipe(WRITES, {"a.csv": "paper,author\n1,1\n1,495\n7,1\n7.0,1\n8,\n"})
    assert (ids(prepared, "paper"), ids(prepared, "author")) == (["1", "7", "8"], ["1", "495"])
    assert links(prepared) == [[1, 1], [1, 0], [0, 0]]
    assert "1 repeated link" in said(prepared)
    assert "1 blank cell" in said(prepared)


def test_weights_are_summed_and_a_negative_one_is_refused(folder):
    text = "paper,author,n\np,a,2\np,a,0.5\np,b,\n"
    assert links(from_recipe(WRITES + "weight = 'n'", {"a.csv": text})) == [[2.5, 1]]
    with pytest.raises(InputError, match=r"row 5.*negative"):
        from_recipe(WRITES + "weight = 'n'", {"a.csv": text + "p,c,-1\n"})


def test_one_relation_may_be_written_from_either_end(folder):
    other = "[[data.tables]]\nfile = 'b.csv'\nsubject = 'who'\n"
    other += "nodes = { who = 'author', what = 'paper' }"
    files = {"a.csv": "paper,author\np1,a1\n", "b.csv": "who,what\na2,p1\n"}
    prepared = from_recipe(WRITES + other, files)
    assert (len(prepared.data.relations), links(prepared)) == (1, [[1, 1]])


def test_lists_names_and_words(folder):
    keys = """subject = 'id'
        nodes = { id = 'paper', ids = 'author' }
        names = { ids = 'authors' }
        words = { title = 'term' }
        separators = { ids = ';', authors = ';' }"""
    text = "id,title,ids,authors\np1,The Null Graph,1;2,Ann; Bo\np2,A graph of it,2,Bo\n"
    prepared = from_recipe(TABLE + keys, {"a.csv": text})
    assert prepared.data.nodes["author"].to_numpy().tolist() == [["1", "Ann"], ["2", "Bo"]]
    assert (ids(prepared, "term"), links(prepared, 1)) == (["null", "graph"], [[1, 1], [0, 1]])


@pytest.mark.parametrize(
    ("option", "kept"),
    [
        ("listed_only = true", ["b", "z"]),
        ("min_links = 2", ["a"]),
        ("max_share = 0.5", ["b", "B", "z"]),
        ("fold_case = true", ["a", "b", "z"]),
        ("exclude = ['a', 'z']", ["b", "B"]),
    ],
)
def test_options_of_a_type(folder, option, kept):
    files = {"a.csv": "paper,author\np1,a\np2,a\np1,b\np2,B\n", "b.csv": "id\nb\nz\n"}
    prepared = from_recipe(f"{WRITES}{AUTHORS}[data.types.author]\n{option}", files)
    assert ids(prepared, "author") == kept
    assert prepared.data.relations[0].links.shape == (2, len(kept))


def test_features_are_scaled_filled_and_encoded(folder):
    text = "id,age,team,bio\n1,10,x,likes green tea a lot\n2,20,y,black tea and more tea\n"
    text += "3,,x,no drinks at all thanks\n4,9999999,,\n5,30,y,green fields far away\n"
    prepared = from_recipe(
        TABLE + "nodes = { id = 'a' }\nfeatures = ['age', 'team', 'bio']", {"a.csv": text}
    )
    matrix = prepared.data.features["a"].toarray()
    assert matrix[0, 0] < matrix[1, 0] < matrix[2, 0] == 0 < matrix[4, 0] < matrix[3, 0] <= 5
    assert matrix[:, 1:3].tolist() == [[1, 0], [0, 1], [1, 0], [0, 0], [0, 1]]
    assert matrix[0, 3:] @ matrix[1, 3:] > 0 == matrix[0, 3:] @ matrix[2, 3:]


def test_sparse_features_and_one_hot_labels_from_arrays(folder):
    sparse.save_npz("f.npz", sparse.csr_array([[1.0, 0], [0, 2], [3, 0]]))
    np.savez("l.npz", np.array([[1, 0], [1, 1], [0, 0]]))
    keys = "[data.types.paper]\nfeatures = 'f.npz'\nlabels = 'l.npz'"
    prepared = from_recipe(WRITES + keys, {"a.csv": "paper,author\n2,a\n1,a\n"})
    assert prepared.data.features["paper"].toarray().tolist() == [[3, 0], [0, 2]]
    assert prepared.data.labels["paper"].to_numpy().tolist() == [[1, "0"], [1, "1"]]


def test_two_labels_for_one_node_are_an_error_but_a_slip_of_spelling_is_not(folder):
    recipe = TABLE + "nodes = { id = 'author' }\nlabel = 'area'"
    with pytest.raises(InputError, match=r"row 3.*'k17'.*'left' and 'right'"):
        from_recipe(recipe, {"a.csv": "id,area\nk17,left\nk17,right\n"})
    prepared = from_recipe(recipe, {"a.csv": "id,area\n1,left\n2,LEFT.\n3,left\n"})
    assert prepared.summary()["classes"] == {"left": 3}
    assert "'LEFT.' as 'left'" in said(prepared)


def test_a_rule_on_a_list_picks_values_and_drops_rows_left_without_any(folder):
    keys = "nodes = { id = 'film' }\nlabel = 'genres'\nseparators = { genres = '|' }\n"
    keys += "where = [['genres', 'in', ['a', 'b']]]"
    summary = from_recipe(TABLE + keys, {"a.csv": "id,genres\n1,c|a\n2,c\n3,a|b\n"}).summary()
    assert (summary["nodes"], summary["classes"]) == ({"film": 2}, {"a": 2, "b": 1})


def test_what_gives_away_the_label_gets_a_warning(folder):
    rng = np.random.default_rng(0)
    rows = [
        f"{n},c{n % 8},{n % 2 + rng.random():.3f},t{rng.integers(5)},r{n % 2}" for n in range(80)
    ]
    keys = "subject = 'id'\nnodes = { id = 'city', country = 'country', team = 'team' }\n"
    keys += "label = 'region'\nfeatures = ['score']"
    prepared = from_recipe(
        TABLE + keys, {"a.csv": "\n".join(["id,country,score,team,region", *rows])}
    )
    score, country = prepared.notes.warnings
    assert "'score' gives away" in score
    assert "The country" in country


def test_tables_whose_ids_hardly_match_get_a_warning(folder):
    files = {"a.csv": "paper,author\np,007\np,008\n", "b.csv": "id\n7\n8\n"}
    assert "hardly match" in from_recipe(WRITES + AUTHORS, files).notes.warnings[0]


def test_letters():
    kinds = ["actor", "author", "paper", "用户", "émission"]
    assert list(assign_letters(kinds, {}).values()) == ["Ac", "Au", "P", "Z", "E"]
    assert assign_letters(["paper", "person"], {"person": "P"}) == {"paper": "Pa", "person": "P"}


def labelled(settings="", labels="x" * 60 + "y" * 30 + "z" * 3 + "w" * 2):
    rows = [f"n{n},g{n % 3},{label}" for n, label in enumerate(labels)]
    keys = "subject = 'id'\nnodes = { id = 'node', group = 'group' }\nlabel = 'area'\n"
    keys += f"[data.class_names]\nx = 'Ex'\n[settings]\n{settings}"
    return from_recipe(TABLE + keys, {"a.csv": "\n".join(["id,group,area", *rows])})


def split_of(prepared):
    return labelled_split(prepared.data, prepared.recipe, Notes())[1:]


def test_the_split_is_stratified_and_leaves_no_class_out(folder):
    labels, split = split_of(labelled("split = { train = 31, validation = 0.2 }"))
    assert labels.classes == ["Ex", "y", "z"]
    assert sorted(np.concatenate(list(split.values()))) == list(range(93))
    counts = {part: labels.truth[nodes].sum(axis=0).tolist() for part, nodes in split.items()}
    assert counts == {"train": [20, 10, 1], "validation": [12, 6, 1], "test": [28, 14, 1]}


@pytest.mark.parametrize("sizes", ["train = 0.01, validation = 0.01", "train = 87, validation = 3"])
def test_even_a_lopsided_split_has_each_class_in_each_part(folder, sizes):
    labels, split = split_of(labelled(f"split = {{ {sizes} }}"))
    assert [labels.truth[nodes].any(axis=0).all() for nodes in split.values()] == [True] * 3


def test_the_seed_decides_the_split(folder):
    one, again, other = (split_of(labelled(f"seed = {seed}"))[1]["test"] for seed in (1, 1, 2))
    assert one.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_second_label_reaches_each_part(folder, seed):
    prepared = labelled(f"seed = {seed}")
    truth = np.column_stack([np.ones(95, dtype=bool), np.arange(95) < 3])
    ids = prepared.data.nodes["node"]["id"]
    split = split_nodes(Labels(["common", "rare"], truth), ids, prepared.recipe, Notes())
    assert [truth[nodes, 1].sum() for nodes in split.values()] == [1, 1, 1]


def test_chosen_classes_go_by_value_or_by_name(folder):
    assert split_of(labelled("classes = ['Ex', 'z']"))[0].truth.sum(axis=0).tolist() == [60, 3]


def test_a_split_may_name_files_of_ids(folder):
    write({"1.txt": "id\nn0\nn61\n", "2.txt": "n1\nn62\n", "3.txt": "n2\nn94\n"})
    prepared = labelled("split = { train = '1.txt', validation = '2.txt', test = '3.txt' }")
    assert [nodes.tolist() for nodes in split_of(prepared)[1].values()] == [[0, 61], [1, 62], [2]]
    Path("3.txt").write_text("n2\nn0\n")
    with pytest.raises(InputError, match="'n0' is also among the train"):
        split_of(prepared)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("target = 'nod'", "'node'"),
        ("classes = ['yy']", "Did you mean 'y'"),
        ("classes = ['y']", "1 class"),
        ("split = { train = 90, validation = 3 }", "leave none"),
        ("heads = 5", "multiple of heads"),
        ("features_from = ['GN']", "the target is node"),
    ],
)
def test_what_cannot_be_trained_is_refused_before_a_run_is_made(folder, settings, expected):
    with pytest.raises(InputError, match=expected):
        define_problem(labelled(settings), Notes())


def test_a_network_survives_being_stored(folder):
    network = labelled().data
    again = Network.from_tables(network.as_tables())
    assert again.letters == network.letters
    assert again.labels["node"].equals(network.labels["node"])
    assert (again.relations[0].links != network.relations[0].links).nnz == 0


def test_only_the_targets_labels_count_as_labelled(folder):
    recipe = """
        model = "haegnn"
        data.tables = [
            { file = "a.csv", nodes = { a = "author", p = "paper" }, label = "area" },
            { file = "p.csv", nodes = { p = "paper" }, label = "topic" },
        ]
        settings.target = "author"
    """
    files = {"a.csv": "a,p,area\n1,x,db\n2,y,ai\n", "p.csv": "p,topic\nx,t\ny,u\nz,t\n"}
    assert from_recipe(recipe, files).summary()["labelled"] == 2


def test_a_type_whose_labels_are_all_alike_is_not_taken_as_the_target(folder):
    rows = "id,kind,group\n" + "".join(
        f"n{n},{'gene,gene' if n > 5 else f'disease,g{n % 2}'}\n" for n in range(20)
    )
    recipe = "[[data.tables]]\nfile = 'n.csv'\nnodes = { id = '@kind' }\nlabel = 'group'"
    assert from_recipe(recipe, {"n.csv": rows}).summary()["target"] == "disease"
