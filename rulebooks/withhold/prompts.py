"""The two prompts, assembled from the rulebook's vocabulary and wording."""

from pytest_recon import DecisionTable

_UNGRADED = "confidence: from 0 to 1, how likely it is that all is right.\nreason: one sentence."


def _options(rulebook: DecisionTable, name: str) -> str:
    meanings = rulebook.vocabulary(name).items()
    return "\n".join([f"{name}: one of", *(f"- {value}: {words}" for value, words in meanings)])


def _reading_parts(rulebook: DecisionTable) -> list[str]:
    wording = rulebook.wording
    return [
        wording["task"],
        f"variance_cents: {wording['variance_cents']}",
        f"{_options(rulebook, 'cause')}\n{wording['not_a_cause']} {wording['register']}",
        f"citation: {wording['citation']}",
    ]


def reading_prompt(rulebook: DecisionTable) -> str:
    """Holds no rule, so that saved replies outlive any edit to the rules."""
    return "\n\n".join([*_reading_parts(rulebook), _UNGRADED])


def whole_prompt(rulebook: DecisionTable) -> str:
    return "\n\n".join(
        [
            *_reading_parts(rulebook),
            _options(rulebook, "outcome"),
            _options(rulebook, "letter"),
            _UNGRADED,
            "Decide outcome and letter by the rules below. They test the cause, the sign of "
            "variance_cents (variance), and the register's state, given as context.",
            _options(rulebook, "ack"),
            rulebook.describe(),
        ]
    )
