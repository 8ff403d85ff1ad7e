"""Circumstances: true when said, false when denied, None when never mentioned."""

from collections.abc import Sequence

from .totals import Tagged
from .wording import affirmed, phrases

_WARS = r"(?:vietnam|korean?|(?:the )?gulf|iraq|afghanistan|desert storm)"
_FLAGS = {
    "pregnant": phrases(
        r"pregnant|pregnancy|expecting(?! to)|(?:baby|one|another) (?:is )?(?:on the way|due)",
        r"(?:weeks|months) along|im due",
    ),
    "disabled": phrases(r"disabled|disabilit(?:y|ies)|ssdi|blind|wheelchair"),
    "medicare": phrases(r"medicare"),
    "job_coverage": phrases(
        r"(?:insurance|coverage|insured) (?:through|thru|from|at) (?:\w+ )?(?:work|job|employer)",
        r"(?:work|job|employer) (?:offers|provides|has) (?:\w+ ){0,2}(?:insurance|coverage|plan)",
    ),
    "wartime_veteran": phrases(
        rf"(?:{_WARS}|war|wartime|combat)(?: war| era)? vet(?:eran)?|served (?:in|during) {_WARS}"
    ),
    "homeless": phrases(
        r"homeless|(?:living|live|sleeping|staying) (?:in|at) (?:my|our|a) (?:car|van|shelter|tent)"
    ),
    "housing_assistance": phrases(
        r"voucher|public housing|subsidi[sz]ed (?:\w+ )?(?:housing|apartment)|hud|housing authority"
    ),
}
_CARE_NEEDS = {
    "daily_help": phrases(r"help (?:with )?(?:bathing|dressing|daily)|aid and attendance"),
    "housebound": phrases(r"(?:house|home)[ -]?bound"),
}
_HEAT = r"(?:heat\w*|utilit\w+|gas|electric\w*|propane|oil|kerosene|power|a/?c|cooling|\w*wood)"
_HEAT_INCLUDED = phrases(
    r"(?:heat\w*|utilit\w+|everything|bills)(?:,? (?!not|isnt|arent|but|i\b|we\b)\w+){0,4} "
    r"(?:included|incl|covered|by (?:the |my |our )?landlord|(?:in|part of) (?:the |my "
    r"|our )?rent)",
    r"(?:includ\w+|incl|(?:rent|that|which|landlord) (?:covers|pays(?: for)?)) (?:\w+,? ){0,2}"
    r"(?:heat|utilit\w+|everything)|(?:bills|utilities) paid",
)
_HEAT_PAID = phrases(
    rf"(?:pay|paying|pays|buy|plus|cover|also) (?:\w+ ){{0,4}}{_HEAT}|heat with",
    rf"{_HEAT}(?: \w+){{0,4}} (?:extra|additional|separate(?:ly)?|on (?:me|us|top)|bills?|(?:not"
    rf"|isnt) included)",
    r"(?:monthly|rent) and heat",
    r"heat\w*:?(?:,? \w+){0,5},? (?:i|we) pay",
)


def read_flags(text: str, tagged: Sequence[Tagged]) -> dict[str, object]:
    flags = {name: affirmed(pattern, text) for name, pattern in _FLAGS.items()}
    included, paid = affirmed(_HEAT_INCLUDED, text), affirmed(_HEAT_PAID, text)
    if included is not None:
        paid = not included
    elif any(item.kind == "utilities" for item in tagged):
        paid = True
    need = next((need for need, words in _CARE_NEEDS.items() if affirmed(words, text)), None)
    return {**flags, "pays_heating": paid, "care_need": need}
