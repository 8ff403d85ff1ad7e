"""With no argument it runs the floor; with a URL it calls it; with `rescore` it reads its log."""

import json
import sys
from pathlib import Path

import inspect_ai
import invoices
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log
from inspect_ai.scorer import Score, mean, scorer
from inspect_ai.solver import generate, solver, system_message


@solver
def floor():
    async def solve(state, _generate):
        state.output.completion = json.dumps(invoices.read(state.input_text))
        return state

    return solve


@scorer(metrics={"*": [mean()]})
def each_field():
    async def score(state, target):
        got, expected = json.loads(state.output.completion), json.loads(target.text)
        return Score(value={name: int(got[name] == expected[name]) for name in invoices.FIELDS})

    return score


def evaluate(steps, **model):
    samples = [
        Sample(id=c["id"], input=c["text"], target=json.dumps(c["expected"]))
        for c in invoices.load()
    ]
    task = inspect_ai.Task(dataset=samples, solver=steps, scorer=each_field())
    return inspect_ai.eval(task, display="none", log_dir="logs", log_realtime=False, **model)[0]


if sys.argv[1:] == ["rescore"]:
    saved = read_eval_log(max(Path("logs").glob("*.eval")))
    log = inspect_ai.score(saved, each_field(), action="overwrite", display="none")
elif sys.argv[1:]:
    steps = [system_message(invoices.PROMPT), generate()]
    log = evaluate(
        steps, model="openai-api/mock/mock", model_base_url=sys.argv[1], max_connections=64
    )
else:
    log = evaluate(floor(), model="mockllm/model")
scores = [each for each in log.results.scores if each.name in invoices.FIELDS]
print(sum(round(each.metrics["mean"].value * each.scored_samples) for each in scores), "passed")
