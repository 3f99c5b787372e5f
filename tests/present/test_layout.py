from itertools import combinations, pairwise

from hypothesis import given
from hypothesis import strategies as st

from counterflow.model.discovery.graph import CausalGraph, Edge
from counterflow.present.layout import NODE_HEIGHT, NODE_WIDTH, lay_out


@st.composite
def graphs(draw):
    nodes = tuple(map(str, range(draw(st.integers(2, 30)))))
    pairs = draw(st.lists(st.sampled_from(list(combinations(nodes, 2))), unique=True, max_size=70))
    return CausalGraph(nodes, tuple(Edge(*pair, draw(st.sampled_from(["-->", "o-o"]))) for pair in pairs))


@given(graphs())
def test_boxes_fit_without_overlap_and_edges_pass_between_them(graph):
    layout = lay_out(graph)
    for x, y in layout.centres.values():
        assert NODE_WIDTH / 2 <= x <= layout.width - NODE_WIDTH / 2
        assert NODE_HEIGHT / 2 <= y <= layout.height - NODE_HEIGHT / 2
    for (x0, y0), (x1, y1) in combinations(layout.centres.values(), 2):
        assert abs(x0 - x1) > NODE_WIDTH or abs(y0 - y1) > NODE_HEIGHT
    for edge, route in layout.routes.items():
        assert route[0][1] == layout.centres[edge.source][1] + NODE_HEIGHT / 2
        assert route[-1][1] == layout.centres[edge.target][1] - NODE_HEIGHT / 2
        for (x0, y0), (x1, y1) in pairwise(route):
            assert y0 < y1
            beside = [x for x, y in layout.centres.values() if y0 < y < y1]
            assert all(x0 == x1 and abs(x - x0) > NODE_WIDTH / 2 for x in beside)
