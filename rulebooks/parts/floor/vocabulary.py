"""Words that more than one part of the floor needs, as patterns over tags."""

DOCUMENTS = {
    "ORDER": "purchase_order",
    "CERT": "certificate_of_conformity",
    "TEST": "test_report",
    "PACK": "packing_list",
    "CHAIN": "traceability_chain",
    "LETTER": "authorisation_letter",
    "RAW": "raw_material_certificate",
    "INSPECTION": "inspection_report",
    "EXPORT": "export_declaration",
}
DOCUMENT = f"(?:{'|'.join(DOCUMENTS)})"
SHEET = "page|sheet|document|doc|exhibit|scan|attachment|enclosure|annex|appendix|photo|image"

MAKING = (
    "made make manufacture manufactured manufacturing mfg mfd manuf dom built build cast forged "
    "produced production prod moulded molded machined cured cure poured melted fabricated turned "
    "rolled"
)
MADE = f"(?:{MAKING.replace(' ', '|')})"
GIVES = (
    "(?:sen[dt]|sending|sends|ship(?:s|ped|ping)?|releas(?:e[sd]?|ing)|pass(?:e[sd]|ing)?|sold"
    "|sell(?:s|ing)?|gave|giv(?:e[sn]?|ing)|hand(?:s|ed|ing)?|suppl(?:ied|ies|ying)|moved"
    "|deliver(?:s|ed|ing)?|d[ei]spatch(?:e[sd]|ing)?|transferr?(?:s|ed|ing)?|forward(?:s|ed|ing)?"
    "|consigned|resold|issued)"
)
TAKES = (
    "(?:receiv(?:e[sd]?|ing)|got|gets?|getting|t(?:ook|akes?|aken|aking)|b(?:ought|uys?|uying)"
    "|collect(?:s|ed|ing)|purchased|acquired|obtained|accepted|sourced|had (?:them|it))"
)
APPOINTS = "(?:appoint(?:s|ed|ing)?|authori[sz](?:es?|ing))"
SIGNS = "(?:sign(?:s|ed|ature|atory|er|ing|-off|off)?|countersigned|sig|sgd|unsigned)"
CITES = (
    "(?:see|refer(?:s|red|ring|ences?|enced|encing)?|cit(?:e[sd]?|ing|ations?)|mention(?:s|ed)?"
    "|quot(?:e[sd]|ing)|points?|calls?|cross-ref[a-z]*|refs|relies|invokes)"
)
HELD = (
    "(?:present|enclosed|attached|included|held|here|supplied|provided|received|seen|stapled"
    "|clipped|found|available|sighted|filed|TICKED|(?:in|with) the (?:pack|wallet|box|envelope"
    "|folder|bundle|file|papers|paperwork)|on file|to hand|in hand)"
)
BLANK = (
    "(?:no|n|none|n/a|na|nil|null|false|missing|absent|blank|empty"
    "|nothing|tbc|tba|pending|UNTICKED|_|not|-$)"
)


def word_list(text: str) -> list[str]:
    return text.split()
