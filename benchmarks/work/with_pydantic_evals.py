"""With a URL, the task calls it through a bare httpx client, which spares the peer an SDK."""

import json
import sys
from dataclasses import dataclass

import invoices
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator


@dataclass
class EachField(Evaluator):
    async def evaluate(self, ctx):
        return {name: ctx.output[name] == ctx.expected_output[name] for name in invoices.FIELDS}


async def floor(text):
    return invoices.read(text)


def paid(url):
    import httpx

    client = httpx.AsyncClient(timeout=60)

    async def ask(text):
        messages = [
            {"role": "system", "content": invoices.PROMPT},
            {"role": "user", "content": text},
        ]
        reply = await client.post(
            f"{url}/chat/completions", json={"model": "mock", "messages": messages}
        )
        return json.loads(reply.json()["choices"][0]["message"]["content"])

    return ask


cases = [
    Case(name=c["id"], inputs=c["text"], expected_output=c["expected"]) for c in invoices.load()
]
task, width = (paid(sys.argv[1]), 64) if sys.argv[1:] else (floor, None)
dataset = Dataset(name="invoices", cases=cases, evaluators=[EachField()])
report = dataset.evaluate_sync(task, max_concurrency=width, progress=False)
print(sum(result.value for case in report.cases for result in case.assertions.values()), "passed")
