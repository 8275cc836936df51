"""Rebuild the synthetic bibliography: `python sample_data/make_bibliography.py`.

The planted truth: conferences follow an author's area closely, co-authors and terms loosely, and
the year of a paper not at all.
"""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

SEED = 7
AUTHORS = 1200
PAPERS_LED = (1, 2, 2, 3, 4)
YEARS = range(1995, 2025)
# The chance that each of these is drawn from the lead author's area, rather than from anywhere.
ON_TOPIC = {"conference": 0.8, "co-author": 0.45, "term": 0.34}
TERMS_A_PAPER = 5

TERMS = {
    "Databases": "query index transaction schema join storage replication cache log partition "
    "view tuple lock warehouse column recovery cursor trigger shard catalogue",
    "Machine learning": "gradient kernel classifier regression embedding ensemble prior margin "
    "boosting dropout bandit reward likelihood clustering attention loss neuron tensor label bias",
    "Graphics": "shading texture mesh rendering lighting animation voxel shadow surface camera "
    "colour pixel spline raster reflection geometry fluid cloth silhouette scene",
    "Security": "cipher protocol malware signature privacy firewall exploit password sandbox "
    "intrusion key audit botnet phishing certificate hash forensics threat patch enclave",
}
COMMON = "analysis model system method framework design study algorithm benchmark theory"
MEETINGS = ("Symposium", "Forum", "Days", "Summit")
FIRST = "Ada Bao Cleo Dev Emre Farah Gus Hana Ivo Jun Kofi Lena Mateo Nia Omar Pia Quinn Rosa Sven "
FIRST += "Tala Uma Vik Wen Ximena Yara Zeno Amir Bea Chidi Dara Eli Freya Goran Hugo Ines Joon"
LAST = "Alder Birch Cedar Dune Elm Fern Glen Heath Isle Juniper Kelp Larch Maple Nettle Oak Pine "
LAST += "Quartz Reed Sage Thorn Umber Vale Willow Yew Aspen Brook Clover Dell Ember Flint Grove "
LAST += "Hazel Ivy Jasper Knoll Linden"


def generate(seed: int = SEED) -> dict[str, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    areas = list(TERMS)
    names = [" ".join(pair) for pair in product(FIRST.split(), LAST.split())]
    area_of = rng.choice(len(areas), AUTHORS, p=[0.3, 0.3, 0.2, 0.2])
    pools = {
        "conference": [[f"{area} {kind}" for kind in MEETINGS] for area in areas],
        "co-author": [
            [f"a{a + 1}" for a in np.flatnonzero(area_of == n)] for n in range(len(areas))
        ],
        "term": [TERMS[area].split() for area in areas],
    }

    def draw(what: str, area: int) -> str:
        if rng.random() < ON_TOPIC[what]:
            return str(rng.choice(pools[what][area]))
        anywhere = [one for pool in pools[what] for one in pool]
        return str(rng.choice(anywhere + (COMMON.split() if what == "term" else [])))

    papers: list[tuple[str, str, str, int, str]] = []
    writes: list[tuple[str, str]] = []
    for lead, area in enumerate(area_of):
        for _ in range(rng.choice(PAPERS_LED)):
            paper = f"p{len(papers) + 1}"
            terms = list(dict.fromkeys(draw("term", area) for _ in range(TERMS_A_PAPER)))
            title = f"On {terms[0]} and {terms[-1]}"
            year = int(rng.choice(YEARS))
            papers.append((paper, title, draw("conference", area), year, ";".join(terms)))
            team = [f"a{lead + 1}", *(draw("co-author", area) for _ in range(rng.integers(3)))]
            writes += [(paper, author) for author in dict.fromkeys(team)]
    authors = {
        "author_id": [f"a{number + 1}" for number in range(AUTHORS)],
        "name": rng.choice(names, AUTHORS, replace=False),
        "area": [areas[area] for area in area_of],
    }
    return {
        "authors": pd.DataFrame(authors),
        "papers": pd.DataFrame(
            papers, columns=["paper_id", "title", "conference", "year", "terms"]
        ),
        "writes": pd.DataFrame(writes, columns=["paper_id", "author_id"]),
    }


if __name__ == "__main__":
    for name, table in generate().items():
        table.to_csv(Path(__file__).parent / "bibliography" / f"{name}.csv", index=False)
