"""The checks that every browser test relies on can fail."""

import pytest

from tests.browser.driving import new_page
from tests.helpers import serving

FETCH = "(url) => fetch(url, {mode: 'no-cors'}).then(() => 'answered', () => 'refused')"


def test_a_request_to_another_host_is_refused_and_fails_the_test(browser, tmp_path):
    answers = []

    def ask_by_both_names(address):
        with new_page(browser) as page:
            page.goto(address)
            for url in (address, address.replace("127.0.0.1", "localhost")):
                answers.append(page.evaluate(FETCH, url))

    with serving(tmp_path) as address, pytest.raises(AssertionError):
        ask_by_both_names(address)
    assert answers == ["answered", "refused"]
