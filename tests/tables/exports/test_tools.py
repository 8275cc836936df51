"""The exports of shops, trackers and graph tools."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from core.errors import InputError
from core.tables.exports.recognition import known_exports
from tests.helpers import from_files, history


def counts(prepared):
    return prepared.summary()["nodes"], {r.name: r.links.nnz for r in prepared.data.relations}


def test_every_description_has_columns_for_the_roles_that_it_needs():
    names = {export.name for export in known_exports()}
    for export in known_exports():
        assert set(export.needs) <= set(export.columns)
        assert export.beside in {None, *names}


def test_shopify_has_orders_as_baskets_and_falls_back_on_names_where_skus_are_missing(folder):
    text = "Name,Email,Created at,Lineitem name,Lineitem sku\n"
    text += (
        "#2,a@x.org,2024-03-20 10:00:00 +0100,Mug,\n#1,a@x.org,2024-03-14 09:00:00 +0100,Pen,P\n"
    )
    prepared = from_files({"orders_export.csv": text})
    assert (history(prepared, "a@x.org"), prepared.recipe.data.basket) == (["Pen", "Mug"], "Name")


def test_woocommerce_may_have_a_column_for_each_line_item(folder):
    text = "order_id,order_date,customer_id,billing_email,line_item_1,line_item_2\n"
    text += (
        "1,2024-03-01,7,a@x.org,name:Mug|sku:1,name:Cap|sku:2\n2,2024-03-02,7,a@x.org,name:Pen,\n"
    )
    assert history(from_files({"o.csv": text}), "7") == ["Mug", "Cap", "Pen"]


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_google_analytics_keeps_the_page_among_an_events_parameters(folder, kind):
    def event(time, page):
        parameters = [
            {"key": "ga_session_id", "value": {"string_value": None, "int_value": 5}},
            {"key": "page_location", "value": {"string_value": page, "int_value": None}},
        ]
        own = {"event_timestamp": 1714640000000000 + time, "event_name": "page_view"}
        return own | {"user_pseudo_id": "1.20", "event_params": parameters}

    events = [event(2, "/cart"), event(1, "/home")]
    sink = pa.BufferOutputStream()
    pyarrow.parquet.write_table(pa.Table.from_pylist(events), sink)
    content = (
        sink.getvalue().to_pybytes() if kind == "parquet" else "\n".join(map(json.dumps, events))
    )
    assert history(from_files({f"e.{kind}": content}), "1.20") == ["/home", "/cart"]


def test_a_process_log_in_xes(folder):
    def event(name, hour):
        time = f'<date key="time:timestamp" value="2024-01-01T0{hour}:00:00+00:00"/>'
        return f'<event><string key="concept:name" value="{name}"/>{time}</event>'

    trace = (
        f'<trace><string key="concept:name" value="c"/>{event("Pay", 2)}{event("Ask", 1)}</trace>'
    )
    text = f'<?xml version="1.0"?>\n<!-- x -->\n<log xmlns="http://www.xes-standard.org/">{trace}</log>'
    assert history(from_files({"l.xes": text}), "c") == ["Ask", "Pay"]


def test_a_moodle_log_without_years_runs_over_the_new_year(folder):
    text = "Time,User full name,Event context,Description\n"
    for time, page in (("2 January", "C"), ("31 December", "B"), ("30 November", "A")):
        text += f'"{time}, 09:00",Ada,{page},Viewed {page}\n'
    assert history(from_files({"logs.csv": text}), "Ada") == ["A", "B", "C"]


def test_milliseconds_within_a_session_order_its_day(folder):
    text = "session_id;user_id;item_id;timeframe;eventdate\n"
    text += "1;NA;501;90200;2016-04-03\n1;NA;502;1400;2016-04-03\n1;NA;503;45000;2016-04-03\n"
    assert history(from_files({"v.csv": text}), "1") == ["502", "503", "501"]


def test_neo4j_in_one_file(folder):
    text = "_id,_labels,name,genre,_start,_end,_type\n"
    text += (
        "0,:Film,Tide,drama,,,\n1,:Film,Ash,comedy,,,\n2,:Person:Actor,Ivo,,,,\n3,:Person,Uma,,,,\n"
    )
    prepared = from_files(
        {"all.csv": text + ",,,,2,0,ACTED_IN\n,,,,3,0,DIRECTED\n,,,,3,1,DIRECTED\n"}
    )
    assert counts(prepared) == ({"film": 2, "person": 2}, {"ACTED_IN": 1, "DIRECTED": 2})
    assert (prepared.summary()["labelled"], prepared.notes.warnings) == (2, [])


def test_neo4j_import_files_whose_ids_overlap(folder):
    files = {
        "a.csv": "id:ID(Person),name\n1,Ivo\n2,Uma\n",
        "b.csv": "id:ID(Film),title\n1,Tide\n",
        "c.csv": ":START_ID(Person),:END_ID(Film),:TYPE\n1,1,IN\n2,1,IN\n",
    }
    assert counts(from_files(files)) == ({"person": 2, "film": 1}, {"IN": 2})


def test_gephis_own_measures_are_no_features(folder):
    nodes = "Id,Label,timeset,Degree,modularity_class\n0,Ada,,2,0\n1,Ben,,1,0\n2,Cy,,1,1\n"
    edges = (
        "Source,Target,Type,Id,Label,timeset,Weight\n0,1,Undirected,0,,,2\n0,2,Undirected,1,,,1\n"
    )
    prepared = from_files({"nodes.csv": nodes, "edges.csv": edges})
    assert (prepared.summary()["labelled"], prepared.data.features) == (3, {})
    assert prepared.data.relations[0].links.sum() == 3


def test_vosviewer_as_text_and_as_json(folder):
    items = [
        {"id": n, "label": f"a{n}", "cluster": n % 2, "weights": {"Documents": n}}
        for n in (1, 2, 3)
    ]
    links = [{"source_id": 1, "target_id": n, "strength": n} for n in (2, 3)]
    rows = "".join(f"{n}\ta{n}\t0.{n}\t{n % 2}\t{n}\n" for n in (1, 2, 3))
    for files in (
        {"v.json": json.dumps({"network": {"items": items, "links": links}})},
        {
            "map.txt": f"id\tlabel\tx\tcluster\tweight<Documents>\n{rows}",
            "network.txt": "1\t2\t2\n1\t3\t3\n",
        },
    ):
        prepared = from_files(files)
        assert (prepared.summary()["nodes"], prepared.summary()["labelled"]) == ({"item": 3}, 3)
        assert prepared.data.relations[0].links.sum() == 5


def hgb(second="0.5,0,-1"):
    return {
        "node.dat": f"0\tA\t0\n1\tB\t0\n2\tP\t1\t0,0,1\n3\tQ\t1\t{second}\n",
        "link.dat": "0\t2\t0\t1.0\n1\t3\t0\t1.0\n2\t0\t1\t1.0\n3\t1\t1\t1.0\n",
        "label.dat": "0\tA\t0\t1,2\n",
        "label.dat.test": "1\tB\t0\t2\n",
        "info.dat": '{"node.dat": {}}',
    }


def test_hgb_has_vectors_as_features_and_each_link_once(folder):
    prepared = from_files(hgb())
    assert counts(prepared) == ({"type 0": 2, "type 1": 2}, {"type 0_type 1": 2})
    assert prepared.summary()["classes"] == {"1": 1, "2": 2}
    np.testing.assert_array_equal(
        prepared.data.features["type 1"].toarray(), [[0, 0, 1], [0.5, 0, -1]]
    )


def test_a_vector_of_another_length_is_named(folder):
    rows = [f'n{n},g{n % 3},"[0.5, {n}.5]"' for n in range(300)]
    rows[250] = 'n250,g1,"[0.5, 250.5, 1]"'
    with pytest.raises(InputError, match=r"row 252.*no list of 2 numbers"):
        from_files({"n.csv": "\n".join(["id,group,embedding", *rows])})


def test_an_orders_later_lines_take_its_customer_from_the_first(folder):
    text = (
        "Name,Email,Created at,Lineitem "
        "name\n#1,a@x.org,2024-03-14,Pen\n#1,,,Ink\n#2,,2024-03-15,Mug\n"
    )
    prepared = from_files({"orders_export.csv": text})
    assert (history(prepared, "a@x.org"), prepared.summary()["events"]) == (["Pen", "Ink"], 2)


def test_the_nodes_of_two_parts_of_a_graph_are_one_type(folder):
    files = {}
    for book in (1, 2):
        names = [f"N{n}" for n in range(10 * book, 10 * book + 30)]
        files[f"saga-book{book}-nodes.csv"] = "Id,Label\n" + "".join(
            f"{n},Sir {n} in {book}\n" for n in names
        )
        files[f"saga-book{book}-edges.csv"] = "Source,Target\n" + "".join(
            f"{n},N25\n" for n in names
        )
    assert from_files(files).summary()["nodes"] == {"node": 40}


def test_hgbs_scrambled_labels_are_left_out(folder):
    files = hgb() | {"label.dat.test_full": "0\tA\t0\t7\n1\tB\t0\t7\n"}
    prepared = from_files(files)
    assert counts(prepared) == ({"type 0": 2, "type 1": 2}, {"type 0_type 1": 2})
    assert prepared.summary()["classes"] == {"1": 1, "2": 2}


def test_hgbs_link_types_between_the_same_types_of_node_stay_apart(folder):
    links = {0: [(0, 2), (1, 3)], 1: [(0, 3)], 2: [(2, 3)]}
    rows = [(a, b, kind) for kind, pairs in links.items() for a, b in pairs]
    rows += [(b, a, kind + 3) for a, b, kind in rows]
    text = "".join(f"{a}\t{b}\t{kind}\t1.0\n" for a, b, kind in rows)
    prepared = from_files(hgb() | {"link.dat": text})
    assert counts(prepared)[1] == {
        "type 0_type 1 link 0": 2,
        "type 0_type 1 link 1": 1,
        "type 1_type 1": 1,
    }
    assert prepared.notes.warnings == []


@pytest.mark.parametrize(
    "files",
    [
        {
            "a.csv": "id:ID(Person){id-type:long},name:string\n1,Ivo\n2,Uma\n",
            "b.csv": "id:ID(Movie){id-type:long},title\n1,Tide\n",
            "c.csv": ":START_ID(Person){id-type:long},:END_ID(Movie),:TYPE\n1,1,IN\n2,1,IN\n",
        },
        {
            "a.csv": "id:ID(All),name,:LABEL\n1,Ivo,Person\n2,Uma,Person;Actor\n3,Tide,Movie\n",
            "c.csv": ":START_ID(All),:END_ID(All),:TYPE\n1,3,IN\n2,3,IN\n",
        },
        {
            "a.csv": "id:ID(All),name,:LABEL\n1,Ivo,Person\n2,Uma,Person\n",
            "b.csv": "id:ID(All),title,:LABEL\n3,Tide,Movie\n",
            "c.csv": ":START_ID(All),:END_ID(All),:TYPE\n1,3,IN\n2,3,IN\n",
        },
        {
            "a.csv": "id:ID{label:Person},name\n1,Ivo\n2,Uma\n",
            "b.csv": "id:ID{label:Movie},title\n3,Tide\n",
            "c.csv": ":START_ID,:END_ID,:TYPE\n1,3,IN\n2,3,IN\n",
        },
        {
            "persons.csv": "id:ID(All),name\n1,Ivo\n2,Uma\n",
            "movies.csv": "id:ID(All),title\n3,Tide\n",
            "c.csv": ":START_ID(All),:END_ID(All),:TYPE\n1,3,IN\n2,3,IN\n",
        },
        {
            "a.csv": "personId:ID,name,:LABEL\n1,Ivo,Person\n2,Uma,Person\n",
            "b.csv": "movieId:ID,title,:LABEL\n3,Tide,Movie\n",
            "c.csv": ":START_ID,:END_ID,:TYPE\n1,3,IN\n2,3,IN\n",
        },
        {
            "persons.csv": ":ID,name\n1,Ivo\n2,Uma\n",
            "movies.csv": ":ID,title\n3,Tide\n",
            "c.csv": ":START_ID,:END_ID,:TYPE\n1,3,IN\n2,3,IN\n",
        },
    ],
    ids=["options", "one file", "two files", "label option", "no labels", "no space", "neither"],
)
def test_neo4j_keeps_its_types_however_its_ids_are_declared(folder, files):
    prepared = from_files(files)
    assert counts(prepared) == ({"person": 2, "movie": 1}, {"IN": 2})
    assert prepared.data.nodes["person"]["name"].tolist() == ["Ivo", "Uma"]


@pytest.mark.parametrize("kind", ["jsonl", "csv"])
def test_google_analytics_takes_items_however_few_events_have_them(folder, kind):
    items = [[]] * 8 + [[("M", "Mug")], [("(not set)", "(not set)"), ("C", "Cap")]]
    events = [
        {
            "user_pseudo_id": "1.20",
            "event_timestamp": 1714640000000000 + second * 10**6,
            "event_name": "view",
            "page_location": f"/page{second}",
            "items": [{"item_id": key, "item_name": name} for key, name in own],
        }
        for second, own in enumerate(items)
    ]
    text = "\n".join(map(json.dumps, events))
    if kind == "csv":
        rows = pd.json_normalize(
            [event | item for event in events for item in event.pop("items") or [{}]]
        )
        text = rows.to_csv(index=False)
    prepared = from_files({f"e.{kind}": text})
    assert history(prepared, "1.20") == ["M", "C"]
    assert prepared.data.items["name"].tolist() == ["Mug", "Cap"]
