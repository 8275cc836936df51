import io

import networkx
import numpy as np
import pandas as pd
import pytest

from core import InputError
from core.preparation import define_problem
from core.tables.formats.delimited import splitting
from core.tables.notes import Notes
from core.workspace.samples import TEMPLATES
from tests.helpers import SAMPLES, from_files, history, said

ROWS = "u1,c,1700000060\nu1,b,1700000030\nu2,b,1700000031\nu1,a,1700000001\n"


@pytest.mark.parametrize(
    "header",
    ["user,item,timestamp", "CustomerID,StockCode,InvoiceDate", "Kunde,Artikel,Datum", "x,y,z", ""],
)
def test_roles_come_from_names_or_else_from_values(folder, header):
    assert history(from_files({"e.csv": f"{header}\n{ROWS}"}), "u1") == ["a", "b", "c"]


def test_a_person_goes_before_their_session_and_an_id_of_content_is_the_item(folder):
    header = "timestamp,eventType,contentId,content,personId,sessionId"
    rows = [f"{1700000000 + n},VIEW,c{n % 9},text {n % 9},p{n % 4},s{n // 3}" for n in range(40)]
    data = from_files({"e.csv": "\n".join([header, *rows])}).recipe.data
    assert (data.user, data.item) == ("personId", "contentId")


def test_a_column_that_only_mentions_the_user_is_not_the_user(folder):
    text = "order_id,user_age,product_name,product_id,user_id\n1,30,Tea,p1,u1\n2,30,Jam,p2,u1\n"
    data = from_files({"e.csv": text}).recipe.data
    assert (data.user, data.item, data.name) == ("user_id", "product_id", "product_name")


@pytest.mark.parametrize(
    ("header", "question"),
    [
        ("customer,member,item,time", "whose history.*'customer' or 'member'"),
        ("user,movie,song,time", "the item.*'movie' or 'song'"),
    ],
)
def test_what_is_ambiguous_is_asked_about_by_name(folder, header, question):
    with pytest.raises(InputError, match=question):
        from_files({"e.csv": f"{header}\na,b,c,1\na,b,d,2\n"})


def test_movielens_files_without_headers(folder):
    ratings = "1::40::5::978300760\n1::17::3::978300100\n2::17::4::978301000\n"
    movies = "17::Sense, Sensibility (1995)::Drama|Romance\n40::Cry (1995)::Drama\n"
    users = "1::F::1::10::48067\n2::M::56::16::70072\n"
    prepared = from_files({"users.dat": users, "movies.dat": movies, "ratings.dat": ratings})
    assert history(prepared, "1") == ["17", "40"]
    assert prepared.data.items["name"].tolist() == ["Cry (1995)", "Sense, Sensibility (1995)"]


def test_recbole_atomic_files(folder):
    inter = "user_id:token\titem_id:token\ttimestamp:float\na\tx\t20\na\ty\t10\n"
    item = "item_id:token\tmovie_title:token_seq\tclass:token_seq\nx\tThe X\tDrama\ny\tWhy\tWar\n"
    prepared = from_files({"shop.inter": inter, "shop.item": item})
    assert history(prepared, "a") == ["y", "x"]
    assert prepared.data.items["name"].tolist() == ["The X", "Why"]


@pytest.mark.parametrize(
    ("text", "user"),
    [
        ("1 10 11 12 13\n2 12 10 15\n3 11 15 16 10 9\n", "2"),
        ("12 11 9 8\n12 10 15\n11 15 16 10 9\n", "2"),
        ("ann,tea,jam,oat,egg\nbo,12,10,15\ncy,tea,jam\n", "bo"),
        ("user,item1,item2,item3,item4\na,1,2,3,4\nb,12,10,15,\n", "b"),
        ("session,path\na,1;2\nb,12;10;15\n", "b"),
    ],
)
def test_one_history_a_row(folder, text, user):
    assert history(from_files({"h.txt": text}), user) == ["12", "10", "15"]


def test_each_template_is_read_without_a_correction(folder):
    found = [from_files({path.name: path.read_bytes()}).summary() for path, _ in TEMPLATES.values()]
    events, histories, papers, links = found
    assert events["events"] == histories["events"] == 32
    assert set(papers["nodes"]) == {"paper", "author", "venue", "keyword"}
    assert papers["classes"] == {"Databases": 6, "Graphics": 6}
    assert [relation["name"] for relation in links["relations"]] == ["plays", "joins"]


def test_sheets_of_a_workbook_are_joined_into_one_graph(folder):
    saved = io.BytesIO()
    with pd.ExcelWriter(saved) as book:
        for path in sorted((SAMPLES / "bibliography").glob("*.csv")):
            pd.read_csv(path).to_excel(book, sheet_name=path.stem, index=False)
    summary = from_files({"all.xlsx": saved.getvalue()}).summary()
    assert set(summary["nodes"]) == {"author", "paper", "conference", "term"}
    assert (summary["target"], summary["labelled"]) == ("author", 1200)


def test_headerless_files_are_understood_by_their_names(folder):
    files = {
        "author_label.txt": "1\t0\tAnn Lee\n2\t1\tBo Li\n",
        "conf.txt": "1\tAAAI\n2\tKDD\n",
        "paper_author.txt": "1\t1\n1\t2\n2\t2\n",
        "paper_conf.txt": "1\t1\n2\t2\n",
        "readme.txt": "All about it.",
    }
    prepared = from_files(files)
    assert prepared.summary()["nodes"] == {"author": 2, "conference": 2, "paper": 2}
    assert prepared.data.nodes["author"]["name"].tolist() == ["Ann Lee", "Bo Li"]
    assert prepared.summary()["classes"] == {"0": 1, "1": 1}


def test_a_flat_table_of_films(folder):
    rows = [
        f"{1000 + n},Film {n},D{n % 4},A{n % 5},A{n % 7},k{n % 3}|k{n % 2},g{n % 2}"
        for n in range(30)
    ]
    header = "num_votes,movie_title,director_name,actor_1_name,actor_2_name,keywords,genre"
    prepared = from_files({"m.csv": "\n".join([header, *rows])})
    assert prepared.summary()["nodes"] == {"movie": 30, "director": 4, "actor": 7, "keyword": 3}
    assert prepared.recipe.data.tables[0].features == ["num_votes"]


def test_a_flat_table_without_a_key_is_told_apart_by_row(folder):
    text = "authors,venue,keywords,topic\na;b,v,x;y,t\na;b,v,x,t\nc,w,y,u\n"
    assert from_files({"papers.csv": text}).summary()["nodes"]["paper"] == 3


def test_a_typed_edge_list_takes_its_types_from_the_node_table(folder):
    nodes = "id\tname\tkind\nc1\tAspirin\tCompound\nc2\tCodeine\tCompound\nd1\tPain\tDisease\n"
    edges = (
        "source\tmetaedge\ttarget\nc1\ttreats\td1\nc1\teases\td1\nc2\ttreats\td1\nc9\teases\td1\n"
    )
    prepared = from_files({"edges.sif": edges, "nodes.tsv": nodes})
    assert (prepared.summary()["nodes"], prepared.summary()["edges"]) == (
        {"Compound": 2, "Disease": 1},
        3,
    )
    assert "'c9'" in said(prepared)


def test_graphml(folder):
    graph = networkx.MultiDiGraph()
    graph.add_nodes_from([("a1", {"area": "x"}), ("a2", {"area": "y"})], type="author")
    graph.add_node("p1", type="paper")
    graph.add_edges_from([("a1", "p1"), ("a2", "p1")], relation="writes", weight=2.0)
    prepared = from_files({"g.graphml": "\n".join(networkx.generate_graphml(graph))})
    summary = prepared.summary()
    assert (summary["nodes"], summary["labelled"]) == ({"author": 2, "paper": 1}, 2)
    assert [(r.name, r.links.sum()) for r in prepared.data.relations] == [("writes", 4)]


def test_arrays_go_to_the_type_in_their_name(folder):
    arrays = {"paper_features.npy": np.eye(2), "paper_labels.npy": np.array([5, 6])}
    for name, array in arrays.items():
        saved = io.BytesIO()
        np.save(saved, array)
        arrays[name] = saved.getvalue()
    prepared = from_files({"paper_author.txt": "1 0\n0 0\n0 1\n", **arrays})
    assert prepared.data.features["paper"].toarray().tolist() == [[0, 1], [1, 0]]
    assert prepared.data.labels["paper"]["label"].tolist() == ["6", "5"]


@pytest.mark.parametrize(
    "text",
    [
        "user,item,date,time\nu,b,2024-01-02,15:00\nu,a,2024-01-02,09:00\nu,c,2024-01-03,08:00",
        "user,item,year,month,day\nu,b,2024,1,2\nu,a,2023,12,31\nu,c,2024,2,1",
        "user,item,release_date,watched\nu,b,2001-01-01,2024-02-01\nu,a,2002-01-01,2024-01-01\n"
        "u,c,1999-01-01,2024-03-01",
        "user,item,date\nu,b,15012024\nu,a,31122023\nu,c,01022024",
        'user,item,reviewTime\nu,b,"11 2, 2009"\nu,a,"09 13, 2009"\nu,c,"01 5, 2010"',
        "u\t2010-10-20T00:00:00Z\t30.2\tc\nu\t2010-10-19T00:00:00Z\t30.1\tb\n"
        "u\t2010-10-18T00:00:00Z\t30.3\ta",
        "# user,item,time\nu,b,2\nu,a,1\nu,c,3",
        "user,item\n----,----\nu,a\nu,b\nu,c",
        "user,path\nu,a -> b -> c\nv,a -> b",
        '{"data": [{"user": "u", "items": ["a", "b", "c"]}]}',
        '{"user": {"0": "u", "1": "u", "2": "u"}, "item": {"0": "a", "1": "b", "2": "c"}}',
    ],
    ids=range(11),
)
def test_the_order_is_found_wherever_an_export_keeps_it(folder, text):
    assert history(from_files({"e.txt": text}), "u") == ["a", "b", "c"]


def test_a_row_number_is_not_taken_for_the_items_id(folder):
    items = ",id,name\n0,3,Three\n1,2,Two\n2,1,One\n3,4,Four\n"
    prepared = from_files({"e.csv": "user,item_id\nu,1\nu,2\n", "i.csv": items})
    assert prepared.data.items["name"].tolist() == ["One", "Two"]


def test_a_few_baskets_without_users(folder):
    text = "citrus fruit,bread,margarine\ntropical fruit,yogurt\nmilk\nbread,yogurt,cheese,milk\n"
    assert from_files({"e.csv": text}).summary()["events"] == 10


@pytest.mark.parametrize(
    ("name", "header"),
    [("facebook_combined.txt", ""), ("f.csv", "user_id,friend_id"), ("citations.csv", "id_1,id_2")],
)
def test_links_within_one_type_stay_in_one_type(folder, name, header):
    rows = [f"{n},{(n + step) % 9}" for n in range(9) for step in (1, 2)]
    summary = from_files({name: "\n".join([header, *rows])}).summary()
    assert (list(summary["nodes"].values()), summary["edges"]) == ([9], 18)


def test_a_graphml_attribute_called_source_is_not_the_edges_end(folder):
    graph = networkx.cycle_graph(6)
    networkx.set_edge_attributes(graph, "pubmed", "source")
    summary = from_files({"g.graphml": "\n".join(networkx.generate_graphml(graph))}).summary()
    assert (summary["nodes"], summary["edges"]) == ({"node": 6}, 6)


@pytest.mark.parametrize(("item", "warning"), [("9.78014E+12", "rounded"), ("NULL", "no value")])
def test_ids_that_many_share_by_accident_get_a_warning(folder, item, warning):
    text = "user,item\n" + f"u,{item}\n" * 6 + "u,a\n"
    assert warning in from_files({"e.csv": text}).notes.warnings[0]


@pytest.mark.parametrize("sample", ["movies", "bibliography"])
def test_a_file_that_is_read_in_many_blocks_gives_the_same(folder, monkeypatch, sample):
    files = {path.name: path.read_bytes() for path in (SAMPLES / sample).glob("*.csv")}
    whole = from_files(files).data.as_tables()
    monkeypatch.setattr(splitting, "BLOCK_BYTES", 2**13)
    for name, table in from_files(files).data.as_tables().items():
        pd.testing.assert_frame_equal(table, whole[name])


def test_a_numbered_log_of_items_is_events(folder):
    rows = [f"{n},card{n % 9},b{n % 13},2024-01-{n % 28 + 1:02d}" for n in range(60)]
    assert (
        from_files({"loans.csv": "\n".join(["Loan no,Card,Book ID,Borrowed on", *rows])}).summary()[
            "users"
        ]
        == 9
    )


def test_a_sign_in_a_label_is_no_separator_and_a_lone_number_gets_company(folder):
    rows = [f"Dish {n},c{n % 7},{n * 1.5},{['>50K', '<=50K'][n % 2]}" for n in range(60)]
    prepared = from_files({"dishes.csv": "\n".join(["title,chef,minutes,label", *rows])})
    assert set(prepared.summary()["classes"]) == {">50K", "<=50K"}
    assert not prepared.recipe.data.tables[0].separators
    assert define_problem(prepared, Notes()).features.shape == (60, 1 + 7)


def test_a_column_that_is_mostly_blank_is_no_user(folder):
    rows = [f"{'m' if n == 0 else ''},{n % 4}.17,i{n},{n}" for n in range(12)]
    prepared = from_files({"e.csv": "\n".join(["user_id,user_pseudo_id,item_id,time", *rows])})
    assert (prepared.summary()["users"], prepared.summary()["events"]) == (4, 12)


def test_blanks_are_no_basket(folder):
    rows = [f"u{n % 3},i{n},{n},{'t1' if n < 2 else ''}" for n in range(12)]
    prepared = from_files({"e.csv": "\n".join(["visitorid,itemid,time,transactionid", *rows])})
    assert prepared.notes.warnings == []


@pytest.mark.parametrize(
    ("user", "others", "is_warned"),
    [("0", 8, True), ("Guest", 8, True), ("17", 8, False), ("17", 20, True)],
)
def test_one_id_for_all_guests_gets_a_warning(folder, user, others, is_warned):
    rows = [f"{user if n % 2 else n % others + 100},i{n},{n}" for n in range(20)]
    warnings = from_files({"e.csv": "\n".join(["customer,item,time", *rows])}).notes.warnings
    assert (f"'{user}' is in 50% of the rows" in " ".join(warnings)) == is_warned


def test_a_name_has_to_follow_from_the_item(folder):
    text = "Name,Customer,Lineitem name,Lineitem sku\n#1,a,Mug,m\n#2,b,Mug,m\n#3,a,Cap,c"
    assert from_files({"e.csv": text}).data.items["name"].tolist() == ["Mug", "Cap"]


def test_an_edges_direction_is_not_its_relation(folder):
    edges = "Source,Target,Type,Label\np,o,Directed,owns\np,o,Directed,funds\nq,o,Directed,owns\n"
    relations = from_files({"edges.csv": edges}).data.relations
    assert sorted(relation.name for relation in relations) == ["funds", "owns"]


def test_rows_with_one_title_are_told_apart_by_an_address(folder):
    rows = [f"https://x.org/W{n},{max(n, 1)} notes,J{n % 2}" for n in range(30)]
    prepared = from_files({"works.csv": "\n".join(["id,title,journal", *rows])})
    assert prepared.summary()["nodes"] == {"work": 30, "journal": 2}


def test_file_names_tell_types_whose_small_ids_overlap(folder):
    pairs = "".join(f"{n},{n % 3}\n" for n in range(9))
    prepared = from_files({"item_brand.dat": pairs, "item_colour.dat": pairs})
    assert prepared.summary()["nodes"] == {"item": 9, "brand": 3, "colour": 3}


def test_a_sheets_default_name_is_no_type(folder):
    papers = pd.DataFrame({"id": ["a", "b", "c"], "venue": ["X", "X", "Y"]})
    saved = io.BytesIO()
    papers.to_excel(saved, sheet_name="Sheet1", index=False)
    prepared = from_files({"papers.xlsx": saved.getvalue()})
    assert prepared.summary()["nodes"] == {"paper": 3, "venue": 2}


def test_an_artist_follows_from_the_song_and_is_no_user(folder):
    rows = [f"2024-02-01 10:{n:02d},band{n % 3},song{n % 6}" for n in range(18)]
    with pytest.raises(InputError, match="whose history"):
        from_files({"plays.csv": "\n".join(["endTime,artistName,trackName", *rows])})
