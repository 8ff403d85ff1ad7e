from typing import Literal

import invoices
from pydantic import BaseModel

from pytest_recon import Suite


class Invoice(BaseModel):
    vendor: str
    amount_cents: int
    currency: Literal["USD", "EUR", "GBP"]
    terms_days: int
    decision: Literal["pay", "hold"]


suite = Suite("invoices", answer=Invoice, prompt=invoices.PROMPT)


@suite.arm("floor")
def floor(packet):
    return invoices.read(packet.text)


def pytest_recon_suites():
    return [suite]
