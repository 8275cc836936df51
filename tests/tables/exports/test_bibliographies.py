"""One small bibliography, written as each tool writes it, gives one network."""

import json
from pathlib import Path

import pytest

from core.preparation import define_problem
from core.recipes.data import ReadOptions
from core.tables.notes import Notes
from core.tables.read import read_table
from tests.helpers import from_files, said, write

PAPERS = [
    ("On the colour of wet soil", ["Voss A", "Okoro B"], "Soil Letters", ["soil", "colour"], []),
    ("Editorial", ["Voss A", "Lind C"], "Soil Letters", ["Soil"], [0]),
    ("Editorial", ["Müller D"], "Annals, Series B", ["rock"], [0]),
    ("Peat, silt: a survey of both", ["Lind C", "Müller D"], "Annals, Series B", ["soil"], []),
    ("On the weight of dry sand", ["Okoro B"], "Soil Letters", ["sand"], [0, 3]),
]


def each(write, between="\n"):
    return between.join(write(number, *paper) for number, paper in enumerate(PAPERS)) + "\n"


def people(authors, style):
    return [style.format(*author.split()) for author in authors]


def by_title(cited):
    others = ["Roe, X., On the colour of wet soil in spring (1999) Mud, 1, pp. 1-2"]
    return "; ".join([*others, *(f"Voss, A., {PAPERS[n][0]} (2020) Soil, 3" for n in cited)])


def by_place(cited):
    own = (f"{PAPERS[n][1][0]}, 2020, SOIL LETT, V{n + 1}, P7" for n in cited)
    return ["Roe X, 2020, MUD, V1, P7", *own]


def quoted(*cells):
    return ",".join(f'"{cell}"' for cell in cells)


def scopus(style, between):
    def row(n, title, authors, venue, keywords, cited):
        names = between.join(people(authors, style))
        ids = "".join(f"{ord(a[0])};" for a in authors)
        return quoted(names, ids, title, venue, "; ".join(keywords), by_title(cited), f"2-s2.0-{n}")

    return "Authors,Author(s) ID,Title,Source title,Author Keywords,References,EID\n" + each(row)


def wos_row(n, title, authors, venue, keywords, cited):
    lists = ("; ".join(one) for one in (people(authors, "{}, {}"), keywords, by_place(cited)))
    return "\t".join(["J", *lists, title, venue, "2020", str(n + 1), "7", f"WOS:{n}"])


def wos_record(n, title, authors, venue, keywords, cited):
    names, references = ("\n   ".join(one) for one in (people(authors, "{}, {}"), by_place(cited)))
    return (
        f"PT J\nAU {names}\nTI {title.replace(' of ', chr(10) + '   of ')}\nSO {venue.upper()}\n"
        f"DE {'; '.join(keywords)}\nCR {references}\nPY 2020\nVL {n + 1}\nBP 7\nUT WOS:{n}\nER\n"
    )


def ris(n, title, authors, venue, keywords, cited):
    lines = [f"AU  - {one}" for one in people(authors, "{}, {}.")]
    lines += [f"TI  - {title}", f"T2  - {venue}", *(f"KW  - {one}" for one in keywords)]
    lines += [
        f"DO  - 10.5555/p{n}",
        "N1  - References: " + "; ".join(f"10.5555/P{c}" for c in cited),
    ]
    return "\r\n".join(["TY  - JOUR", *lines, "ER  - \r\n"])


def bibtex(n, title, authors, venue, keywords, cited):
    names = " and ".join(people(authors, "{1}. {0}" if n % 2 else "{0}, {1}."))
    journal = "sl" if venue == "Soil Letters" else f"{{{venue}}}"
    fields = f"title = {{{{{title}}}}}, journal = {journal}, keywords = {{{', '.join(keywords)}}}"
    names = names.replace("ü", '{\\"u}' if n % 2 else '\\"{u}')
    return (
        f"@article{{Same2020,\n author = {{{names}}}, {fields}, references={{{by_title(cited)}}}}}"
    )


def medline(n, title, authors, venue, keywords, cited):
    lines = [f"PMID- {n + 1}", f"TI  - {title}", *(f"FAU - {one}" for one in authors)]
    return "\n".join([*lines, f"JT  - {venue}", *(f"MH  - *{one}/methods" for one in keywords), ""])


def pubmed_row(n, title, authors, venue, keywords, cited):
    return quoted(n + 1, title, ", ".join(authors) + ".", f"Soil. 2020;{n}(2):1-9.", venue)


def openalex(n, title, authors, venue, keywords, cited):
    work = {
        "id": f"https://openalex.org/W{n}",
        "display_name": title,
        "authorships": [{"author": {"id": one[0], "display_name": one}} for one in authors],
        "primary_location": {"source": {"display_name": venue}},
        "keywords": [{"display_name": one, "score": 0.5} for one in keywords],
        "abstract_inverted_index": {"soil": [1], "Wet": [0]},
        "referenced_works": [f"https://openalex.org/W{c}" for c in [*cited, 99]],
    }
    return json.dumps(work)


EXPORTS = {
    "new.csv": scopus("{} {}.", "; "),
    "old.csv": scopus("{} {}.", ", "),
    "older.csv": scopus("{}, {}.", ", "),
    "tabs.txt": "PT\tAU\tDE\tCR\tTI\tSO\tPY\tVL\tBP\tUT\n" + each(wos_row),
    "savedrecs.txt": f"\ufeffFN Web of Science\nVR 1.0\n{each(wos_record)}\nEF",
    "a.ris": each(ris),
    "a.bib": '@string{sl = "Soil Letters"}\n' + each(bibtex),
    "works.jsonl": each(openalex),
    "a.nbib": each(medline),
    "pubmed.csv": "PMID,Title,Authors,Citation,Journal/Book\n" + each(pubmed_row),
}


def links(prepared):
    return {one.target: one.links.nnz for one in prepared.data.relations}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_becomes_papers_authors_venues_keywords_and_citations(folder, name):
    prepared = from_files({name: EXPORTS[name]})
    nodes = {"paper": 5, "author": 4, "venue": 2, "keyword": 4}
    expected = {"author": 8, "venue": 5, "keyword": 6, "paper": 4}
    for lacking in {"a.nbib": ["paper"], "pubmed.csv": ["paper", "keyword"]}.get(name, []):
        del expected[lacking]
    assert links(prepared) == expected
    assert prepared.summary()["nodes"] == {
        k: n for k, n in nodes.items() if k in {*expected, "paper"}
    }
    assert list(prepared.data.nodes["paper"]["name"]) == [paper[0] for paper in PAPERS]
    assert any(author.startswith("Müller") for author in prepared.data.nodes["author"]["name"])
    assert prepared.notes.warnings == []


def test_a_bibliography_is_ready_for_apcpa(folder):
    def record(n):
        return ris(n, f"Notes on sample {n}", [f"A{n % 40} B", f"A{n % 23} B"], f"J{n % 5}", [], [])

    prepared = from_files({"a.ris": "".join(map(record, range(100)))})
    problem = define_problem(prepared.with_settings({"structures": ["APCPA"]}), Notes())
    assert (problem.target, problem.settings.structures) == ("author", ["APCPA"])


def test_citations_reach_across_the_files_of_one_export(folder):
    first, _, rest = EXPORTS["a.ris"].partition("ER  - \r\n")
    prepared = from_files({"soil.ris": first, "rock.ris": rest})
    assert links(prepared)["paper"] == 4
    assert "2 files were read as one table" in said(prepared)


def test_a_guess_is_shown_with_its_effect(folder):
    notes = said(from_files({"s.csv": EXPORTS["older.csv"]}))
    assert "was recognised as a Scopus export" in notes
    assert "'Authors' was cut at '.,' into 'Voss, A.', 'Okoro, B.', 'Lind, C.', …" in notes


def test_a_broken_bibtex_entry_is_named_and_the_others_are_kept(folder):
    prepared = from_files({"a.bib": EXPORTS["a.bib"] + "@article{x, title = {Open,\n"})
    assert prepared.summary()["nodes"]["paper"] == 5
    assert "left out 1 entry" in prepared.notes.warnings[0]


def test_a_table_that_quotes_a_record_stays_a_table(folder):
    rows = 'user,item,note\nu,a,"see\n@book{k, title = {T}}"\nu,b,\n'
    assert from_files({"e.csv": rows}).summary()["events"] == 2


@pytest.mark.parametrize(("old", "new"), [("\r\n", "\r"), ("  - ", " \u00a0\u2013 ")])
def test_ris_that_another_program_saved(folder, old, new):
    assert links(from_files({"a.ris": EXPORTS["a.ris"].replace(old, new)}))["author"] == 8


def cells(name, text):
    return read_table(Path(), *write({name: text}), ReadOptions(), Notes()).cells


@pytest.mark.parametrize("kind", ["Journal Article", "jour", "Web-Page"])
def test_ris_may_write_its_types_in_words(folder, kind):
    assert links(from_files({"a.ris": EXPORTS["a.ris"].replace("JOUR", kind)}))["author"] == 8


def test_a_wrapped_line_of_ris_that_looks_like_a_tag_is_text(folder):
    text = "TY  - JOUR\nTI  - Trade among\nUK - based firms\nAU - Voss, Ada\nER  -\n"
    paper = cells("a.ris", text).iloc[0]
    assert paper["title"] == "Trade among UK - based firms"
    assert paper["authors"] == "Voss, Ada"


@pytest.mark.parametrize(
    ("field", "column", "expected"),
    [
        (
            r"author = {Voss, A and \"{O}berg, N AND \L{}ada, J}",
            "authors",
            "Voss, A|Öberg, N|Łada, J",
        ),
        (r"author = {Ada Voss and \'Emile Roy and others}", "authors", "Voss, Ada|Roy, Émile"),
        (r"author = {{Salt and Sons} and Nguy\~{\^e}n, V}", "authors", "Salt and Sons|Nguyễn, V"),
        (r"author = {Mu\~noz, A and B Pe\~{n}a}", "authors", "Muñoz, A|Peña, B"),
        (r'title = "On "#soil#{ in C # too}', "title", "On wet soil in C # too"),
        (r"title = {The set \{a\} of {DNA}~tests}", "title", "The set {a} of DNA tests"),
    ],
)
def test_bibtex_markup_becomes_the_text_that_it_stands_for(folder, field, column, expected):
    text = f'@string{{soil = "wet soil"}}\n@article{{k, {field}}}'
    assert cells("a.bib", text)[column].tolist() == [expected]


REVIEWS = {
    "a.ris": "TY  - JOUR\nTI  - Book review\nAU  - Voss, A.\nJO  - Annals\nIS  - {}\nER  - \n",
    "b.ris": "TY  - JOUR\nTI  - Book review\nAU  - Voss, A.\nDO  - n/a\nUR  - x.org/{}\nER  - \n",
    "a.bib": "@article{{Voss, title = {{Book review}}, author = {{Voss, A.}}, number = {}}}\n",
    "a.txt": "PT J\nAU Voss, A\nTI Book review\nSO ANNALS\nIS {}\nER\n",
}


@pytest.mark.parametrize("name", REVIEWS)
def test_papers_of_one_title_stay_apart_and_each_keeps_its_id_in_a_later_file(folder, name):
    def ids(*issues):
        prepared = from_files({name: "".join(map(REVIEWS[name].format, issues))})
        return prepared.data.nodes["paper"]["id"].tolist()

    first = ids(1, 2, 3, 4)
    again, new = ids(3, 5, 3)
    assert len(first) == 4
    assert again == first[2]
    assert new not in first


@pytest.mark.parametrize(
    ("name", "text", "released"),
    [
        ("a.ris", REVIEWS["a.ris"].format(1), "6de1c8bfb0"),
        (
            "a.bib",
            r"@book{k, title = {\{a\}~b}, author = {Voss, A and \"{O}berg, N}}",
            "k-de3ea53ad5",
        ),
    ],
)
def test_the_ids_that_stored_runs_hold_stay(folder, name, text, released):
    assert cells(name, text)["id"].tolist() == [released]


def test_pubmed_text_whose_dashes_a_word_processor_changed(folder):
    text = EXPORTS["a.nbib"].replace(" - ", " \u2013 ")
    assert cells("b.nbib", text).equals(cells("a.nbib", EXPORTS["a.nbib"]))


@pytest.mark.parametrize(
    "header", ["Authors,Title,Source title,Issue,Cited by", "AU,TI,SO,IS,TC"], ids=["Scopus", "WoS"]
)
def test_a_table_without_ids_keeps_each_papers_id_in_a_later_export(folder, header):
    def ids(issues, cited):
        rows = [f"Voss A,Book review,Annals,{issue},{cited}" for issue in issues]
        prepared = from_files({"a.csv": "\n".join([header, *rows])})
        return prepared.data.nodes["paper"]["id"].tolist()

    first = ids([1, 2, 3, 3], cited=0)
    again, new = ids([2, 5], cited=7)
    assert len(first) == 4
    assert again == first[1]
    assert new not in first
