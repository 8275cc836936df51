import networkx
import pytest

from core.views.figures.grid import arrange


@pytest.mark.parametrize("boxes", [1, 2, 12, 70])
def test_each_box_has_a_cell_of_its_own(boxes):
    graph = networkx.gnm_random_graph(boxes, 2 * boxes, seed=0)
    cells = arrange(list(graph), list(graph.edges), 4)
    assert len(set(cells.values())) == boxes
    assert all(0 <= x <= 3 for x, _ in cells.values())


def test_a_hub_stands_beside_all_its_links_and_an_edit_moves_nothing():
    links = [(name, "hub") for name in "abcd"]
    cells = arrange([*"abcd", "hub"], links, 3)
    x, y = cells["hub"]
    assert all(abs(across - x) <= 1 and abs(down - y) <= 1 for across, down in cells.values())
    after = arrange([*"bcde", "hub"], [*links[1:], ("e", "b"), ("c", "d")], 3, cells)
    assert all(after[key] == cells[key] for key in (*"bcd", "hub"))
    assert len(set(after.values())) == 5
