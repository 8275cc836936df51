"""Random structures on the schema of `random_bibliography`."""

from hypothesis import strategies as st

from core.data.networks.structures.structure import Step, parallel, reverse, steps_from


def structures(network):
    into_papers = tuple(steps_from(network, "author"))

    def there_and_back(step):
        return (step, *reverse((step,)))

    citing = [(Step("paper", "cites", "paper", way),) for way in ("forward", "backward", "both")]
    sharing = [there_and_back(step) for step in steps_from(network, "paper")]
    between_papers = st.recursive(
        st.sampled_from(citing + sharing),
        lambda inner: (
            st.tuples(inner, inner).map(lambda pair: pair[0] + pair[1])
            | inner.map(lambda half: half + reverse(half))
            | st.lists(inner, min_size=2, max_size=3).map(lambda branches: (parallel(branches),))
        ),
        max_leaves=3,
    ).filter(lambda middle: repr(middle).count("Step(") <= 8)
    paths = between_papers.map(lambda middle: (*into_papers, *middle, *reverse(into_papers)))
    return paths | st.tuples(paths, paths).map(lambda pair: (parallel(list(pair)),))
