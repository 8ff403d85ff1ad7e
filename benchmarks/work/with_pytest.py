import functools

import invoices
import pytest

read_once = functools.lru_cache(maxsize=1)(invoices.read)


@pytest.mark.parametrize("field", invoices.FIELDS)
@pytest.mark.parametrize("case", invoices.load(), ids=lambda case: case["id"])
def test_field(case, field):
    assert read_once(case["text"])[field] == case["expected"][field]
