// One packet: its text with the citations, the answers against the key, and each arm's working.

function citer(suite, who) {
  if (who < 0) return { name: "the key", colour: "var(--key)" };
  const { name } = suite.arms[who];
  return { name, colour: armColour(suite, name)["--arm"] };
}

/** The key's citation is a highlight and each arm's an underline, so that overlaps all show. */
function citedPiece(suite, [text, ...citers]) {
  if (!citers.length) return text;
  const arms = citers.filter((who) => who >= 0);
  const lines = arms.map((who, n) => `0 ${2 * (n + 1)}px 0 ${citer(suite, who).colour}`);
  const title = `Cited by ${citers.map((who) => citer(suite, who).name).join(", ")}`;
  return el(`mark.${citers.includes(-1) ? "key" : ""}`, { title, style: { "box-shadow": lines.join(",") } }, text);
}

function textCard(suite, packet) {
  const citers = [...new Set(packet.text?.flatMap((piece) => piece.slice(1)))].sort((a, b) => a - b);
  const legend = citers.map((who) => citedPiece(suite, [citer(suite, who).name, who]));
  return el(
    "section.card.text",
    el("div.heading", el("h2", "The packet"), citers.length > 0 && el("span.legend", "Cited by", legend)),
    packet.absent
      ? el("p.notice", `The text is not shown. ${packet.absent}`)
      : el("pre", { id: "text", tabindex: 0 }, packet.text.map((piece) => citedPiece(suite, piece))),
    packet.unfound?.map(([who, quote]) =>
      el("p.notice", `Quoted by ${citer(suite, who).name}, but not in the packet: `, el("q", clipped(quote, 400))),
    ),
    packet.context && [el("h3", "From our own records"), tableOf([], packet.context)],
  );
}

function answerCell(row, field) {
  if (own(row?.key, field) === undefined) return "–";
  const [miss] = missesOf(row, field);
  const stated = own(row.own, field);
  const notes = [
    miss?.why,
    ...(miss?.parts ?? []),
    miss?.directions?.join(", "),
    miss?.accepted && "an accepted miss",
    row.fixed?.includes(field) && "fixed since the baseline",
    stated && `Its own answer, before the recheck: ${stated[0]} ${stated[1] ? "✓" : "✕"}`,
    own(row.confidence, field) != null && `confidence ${percent(row.confidence[field])}`,
  ];
  const answer = answerOf(row, field);
  return [miss ? missPill(miss, answer) : el("span.right", `✓ ${answer}`), notes.map((n) => n && el("small", n))];
}

function answersCard(suite, packet) {
  const keysOf = (field) => [...new Set(packet.rows.map((row) => own(row?.key, field)).filter(Boolean))];
  const rows = suite.fields
    .filter((field) => keysOf(field).length)
    .map((field) => [field, keysOf(field).join(", in another run "), ...packet.rows.map((row) => answerCell(row, field))]);
  const head = ["Field", "Key", ...suite.arms.map((arm) => armLabel(suite, arm.name))];
  return el("section.card", el("h2", "Answers against the key"), tableOf(head, rows, "answers"));
}

function replyBlock(reply) {
  return el(
    "details.reply",
    el("summary", "Raw reply ", el("small", reply.about)),
    "text" in reply ? el("pre", reply.text) : el("p.notice", "The reply's file was not found."),
    reply.reasoning && [el("h3", "Its reasoning"), el("pre", reply.reasoning)],
  );
}

function workingCard(suite, name, row) {
  const list = (lines, kind = "") => lines?.length > 0 && el(`ul.${kind}`, lines.map((line) => el("li", line)));
  const entries = (table) => Object.entries(table ?? {});
  const parts = [
    ["Deciding rule", (row.rule || row.because) && el("p", row.rule && el("b", row.rule, " "), row.because)],
    ["Rules that applied", row.fired?.length > 1 && el("p", row.fired.join(", "))],
    ["Blame", list([...new Set(missesOf(row).map((miss) => miss.blame).filter(Boolean))])],
    ["Misread", row.misread && tableOf(["Fact", "True", "Read as"], row.misread, "answers")],
    ["Its reason", row.reason && el("p", row.reason)],
    ["Confidence", row.confidence?.[""] != null && el("p", percent(row.confidence[""]))],
    ["Findings", list(row.findings)],
    ["Checks not run", list(entries(row.checks_not_run).map(([check, why]) => `${check}: ${why}`))],
    ["Arithmetic", list(row.workings, "workings")],
    ["Asked for", list(row.asked)],
    ["Answered by", row.answered_by && el("p", row.answered_by)],
    ["Injection", list(row.twins?.map(([kind, line, effect]) => [el("q", line), el("small", ` ${kind}: ${effect}`)]))],
  ].filter(([, body]) => body);
  return (
    (parts.length > 0 || row.replies) &&
    el(
      "section.card.working",
      { "aria-label": `How ${name} got there` },
      el("h2", armLabel(suite, name), el("span.about", " · how it got there")),
      el("dl", parts.map(([title, body]) => [el("dt", title), el("dd", body)])),
      row.replies?.map(replyBlock),
    )
  );
}

function packetView(suite, state) {
  const packet = suite.packets().find((each) => each.id === state.packet);
  const among = matching(suite, state);
  const at = among.indexOf(packet);
  const page = at >= PAGE ? Math.floor(at / PAGE) + 1 : null;
  const back = el("a.button", { id: "back", href: address({ ...state, view: "packets", packet: null, page }) }, "← Packets");
  if (!packet) return [el("div.verdict", back, el("h1", `This run has no packet ${state.packet}`))];
  const step = (id, to, text) => at >= 0 && to && el("a.button", { id, href: address({ ...state, packet: to.id }) }, text);
  return [
    el(
      "div.verdict",
      back,
      el("h1", el("a", { href: address({ suite: suite.name, packet: packet.id }), title: "Link to this packet" }, packet.id)),
      el("span.pills", packet.tags.map((tag) => el("a.pill", { href: listAddress(suite, { tag }) }, tag))),
      el("small", packet.file),
      el("span.keys", at >= 0 && `${(at + 1).toLocaleString("en")} of ${among.length.toLocaleString("en")} · `, "j k move · Esc back"),
      step("previous", among[at - 1], "Previous"),
      step("next", among[at + 1], "Next"),
    ),
    el(
      "div.packet",
      textCard(suite, packet),
      el("div.stack", answersCard(suite, packet), packet.rows.map((row, n) => row && workingCard(suite, suite.arms[n].name, row))),
    ),
  ];
}
