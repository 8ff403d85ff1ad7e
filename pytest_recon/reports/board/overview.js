// The overview lays out the cards and panels that Python prepared.

const ROWS_AT_FIRST = { wide: 30, narrow: 10 };

function figureLink(suite, cell) {
  if (!cell.to) return el("span", cell.text);
  return el("a", { href: listAddress(suite, cell.to) }, cell.text);
}

function intervalBar({ value, low, high, tick }) {
  const place = (share) => ({ left: `${share * 100}%` });
  const commonest = tick == null ? "" : `; the commonest answer scores ${percent(tick)}`;
  const title = `95% interval ${percent(low)} to ${percent(high)}${commonest}`;
  return el(
    "span.bar",
    { title, role: "img", "aria-label": title },
    tick != null && el("i.tick", { style: place(tick) }),
    el("i.span", { style: { ...place(low), width: `${(high - low) * 100}%` } }),
    el("i.dot", { style: place(value) }),
  );
}

function drawCell(suite, cell) {
  if (typeof cell === "string") return cell;
  const style = { ...(cell.to && armColour(suite, cell.to.arm)), "--heat": cell.heat ?? 0 };
  return el(
    `span.cell.${cell.tone ?? ""}.${cell.rate ? "share" : ""}`,
    { style },
    figureLink(suite, cell),
    cell.rate && el("b", cell.rate),
    cell.bar && intervalBar(cell.bar),
    cell.note && el("small", cell.note),
    "more" in cell && el("small.more", cell.more && figureLink(suite, cell.more)),
  );
}

function drawTable(suite, table, most) {
  const lead = table.lead && el("p.lead", table.lead);
  if (!table.rows) return lead;
  const head = table.head.map((text, n) => (table.byArm && n ? armLabel(suite, text) : el("span", text)));
  const draw = (rows) =>
    tableOf(head, rows.map((row) => row.map((cell) => drawCell(suite, cell))), table.grid ? `grid.${table.grid}` : "");
  const short = !table.grid && table.rows.length > most + 2;
  const drawn = draw(short ? table.rows.slice(0, most) : table.rows);
  const showAll = (event) => {
    const whole = fill(draw(table.rows), { tabindex: -1 }, []);
    drawn.replaceWith(whole);
    event.target.remove();
    whole.focus({ preventScroll: true });
  };
  return el(
    "div.part",
    table.title && el("h3", table.title),
    lead,
    drawn,
    short && el("button.quiet", { onclick: showAll }, `Show all ${table.rows.length.toLocaleString("en")}`),
  );
}

function drawPanel(suite, panel) {
  const body = el("div.parts");
  const most = ROWS_AT_FIRST[panel.wide ? "wide" : "narrow"];
  const draw = (part) => (part.series ? drawChart(suite, part) : drawTable(suite, part, most));
  const show = (number) => body.replaceChildren(...panel.views[number].parts.map(draw));
  const picker = el(
    "select",
    { "aria-label": `${panel.title}: field`, onchange: (event) => show(event.target.selectedIndex) },
    panel.views.map((view) => el("option", view.name)),
  );
  const several = panel.views.length > 1;
  show(0);
  return el(
    `section.card.${panel.wide ? "wide" : ""}`,
    { "aria-label": panel.title },
    el("div.heading", el("h2", panel.title), several ? picker : el("span.about", panel.views[0].name)),
    el("p.about", panel.about),
    body,
  );
}

function armCard(suite, arm) {
  const tones = { holds: "good", fails: "bad", incomplete: "bad" };
  const gate = ({ text, status }) => el("li", el(`span.pill.${tones[status] ?? ""}`, `gate ${status}`), " ", text);
  return el(
    "section.card.armcard",
    { style: armColour(suite, arm.name), "aria-label": `Arm ${arm.name}` },
    el("div.heading", el("h2", armLabel(suite, arm.name)), el("span.about", arm.models.join(", "))),
    el(
      "p.headline",
      el("strong", arm.whole.rate),
      el("span", figureLink(suite, arm.whole), " packets all right", el("small", `95% interval ${arm.interval}`)),
    ),
    el("p.totals", arm.missed && figureLink(suite, arm.missed),
      arm.totals.length > 0 && el("span.about", "Answers:"), arm.totals.map((cell) => figureLink(suite, cell))),
    el("ul.gates", arm.gates.map(gate)),
  );
}

function glossary() {
  const terms = [
    ["Packet", "One document, or one bundle of them, to be read."],
    ["Key", "The right answers, written down beforehand."],
    ["Field", "One thing to be answered for each packet."],
    ["Arm", "One way of reading: a model, or plain code (the floor)."],
    ["Rulebook", "The code that decides, from what an arm has read."],
    ["Accepted, new, fixed", "A miss already on the team's list; one that is not; a listed one that is now right."],
    ["Gate", "A limit that fails the run, whatever has been accepted."],
    ["95% interval", "Where the true rate is likely to lie, given only this many packets."],
  ];
  return el(
    "details.glossary",
    el("summary", "How to read this page"),
    el("p", "Click a figure to see the packets behind it. Press / to search them."),
    el("dl", terms.map(([term, meaning]) => el("div", el("dt", term), el("dd", meaning)))),
  );
}

function overview(board, suite) {
  if (!suite) return [el("h1", "This run scored nothing")];
  const shard = board.run.shard && ` This is shard ${board.run.shard}, a part of the cases only.`;
  const tone = { passed: "good", failed: "bad" }[suite.verdict] ?? "";
  return [
    el("div.verdict", el("h1", suite.name), el(`span.pill.${tone}`, suite.verdict),
      el("span.about", suite.sentence, shard), glossary()),
    suite.problems.length > 0 && el("ul.problems", suite.problems.map((text) => el("li", text))),
    el("div.arms", suite.arms.map((arm) => armCard(suite, arm))),
    el("div.panels", suite.panels.map((panel) => drawPanel(suite, panel))),
  ];
}
