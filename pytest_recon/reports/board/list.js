// The packet list. It selects among the record's rows, and scores nothing.

const PAGE = 50;
const STATUSES = {
  right: "right",
  missed: "any miss",
  wrong: "wrong",
  unanswered: "unanswered",
  not_run: "not run",
  new: "a new miss",
  accepted: "an accepted miss",
  fixed: "fixed",
};
/** Filters that only a figure of the overview sets. Each shows as a chip. */
const CHIPS = {
  expected: (value) => `the key is ${value}`,
  got: (value) => `answered ${value}`,
  mark: (value) => value,
  unlike: (value) => `unlike ${value}`,
  least: (value) => `confidence from ${+Number(value).toPrecision(3)}`,
  most: (value) => `confidence up to ${+Number(value).toPrecision(3)}`,
};

function missesOf(row, field) {
  if (!field) return Object.values(row.misses ?? {});
  return own(row.misses, field) ? [row.misses[field]] : [];
}

function answerOf(row, field) {
  const status = own(row.misses, field)?.status ?? "wrong";
  return status === "wrong" ? (own(row.got, field) ?? own(row.key, field)) : "(no answer)";
}

function hasStatus(row, field, status) {
  const misses = missesOf(row, field);
  if (status === "right") return misses.length === 0;
  if (status === "missed") return misses.length > 0;
  if (status === "fixed") return field ? row.fixed?.includes(field) : row.fixed;
  if (status === "accepted") return misses.some((miss) => miss.accepted);
  if (status === "new") return misses.some((miss) => !miss.accepted && miss.status !== "not_run");
  return misses.some((miss) => miss.status === status);
}

function rowMatches(row, f) {
  const confidence = own(row.confidence, f.field ?? "") ?? NaN;
  // As in the confusion table, a right answer stands under the key's own spelling.
  const answer = () => (missesOf(row, f.field).length ? answerOf(row, f.field) : own(row.key, f.field));
  return (
    (!f.field || own(row.key, f.field) !== undefined) &&
    (!f.status || hasStatus(row, f.field, f.status)) &&
    (!f.rule || row.rule === f.rule) &&
    (!f.direction || missesOf(row, f.field).some((miss) => miss.directions?.includes(f.direction))) &&
    (!f.expected || own(row.key, f.field) === f.expected) &&
    (!f.got || answer() === f.got) &&
    (!f.mark || row.marks?.includes(f.mark)) &&
    (!f.least || confidence >= Number(f.least)) &&
    (!f.most || confidence <= Number(f.most))
  );
}

function searchText(packet) {
  const answers = packet.rows.map((row) => row && [
    Object.values(row.key), Object.values(row.got ?? {}), row.rule, row.because, row.reason, row.findings,
  ]);
  const text = packet.text?.map((piece) => piece[0]).join("");
  return [packet.id, packet.tags, text, answers].flat(Infinity).join("\n").toLowerCase();
}

function matching(suite, f) {
  const words = (f.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const other = suite.arms.findIndex((arm) => arm.name === f.unlike);
  const missed = (row) => missesOf(row, f.field).length > 0;
  const ran = (row) => row && !hasStatus(row, f.field, "not_run");
  const differs = (packet, row) => ran(packet.rows[other]) && missed(packet.rows[other]) !== missed(row);
  return suite.packets().filter(
    (packet) =>
      (!f.tag || packet.tags.includes(f.tag)) &&
      packet.rows.some(
        (row, arm) =>
          row && (!f.arm || suite.arms[arm].name === f.arm) && rowMatches(row, f) &&
          (!f.unlike || differs(packet, row)),
      ) &&
      words.every((word) => (packet.search ??= searchText(packet)).includes(word)),
  );
}

function choicesOf(suite) {
  const found = { tag: new Set(), rule: new Set(), direction: new Set() };
  for (const packet of suite.packets()) {
    for (const tag of packet.tags) found.tag.add(tag);
    for (const row of packet.rows.filter(Boolean)) {
      if (row.rule) found.rule.add(row.rule);
      for (const miss of missesOf(row)) miss.directions?.forEach((name) => found.direction.add(name));
    }
  }
  const inOrder = new Intl.Collator("en", { numeric: true }).compare;
  return {
    arm: suite.arms.map((arm) => arm.name),
    field: suite.fields,
    status: Object.keys(STATUSES),
    ...Object.fromEntries(Object.entries(found).map(([name, set]) => [name, [...set].sort(inOrder)])),
  };
}

function missPill(miss, text) {
  const sign = { wrong: "✕", unanswered: "?", not_run: "–" }[miss.status];
  const title = STATUSES[miss.status] + (miss.accepted ? ", accepted" : "");
  return el(`span.pill.${miss.status === "wrong" ? "bad" : "warn"}`, { title }, `${sign} ${text}`);
}

function rowSummary(row, field) {
  if (!row || (field && own(row.key, field) === undefined)) return "–";
  if (field) {
    const [miss] = missesOf(row, field);
    const answer = clipped(answerOf(row, field), 70);
    return miss ? missPill(miss, answer) : el("span.right", `✓ ${answer}`);
  }
  const misses = Object.entries(row.misses ?? {});
  if (!misses.length) return el("span.right", "✓ all right");
  const rest = misses.length > 5 && el("small", `and ${misses.length - 5} more`);
  return el("span.pills", misses.slice(0, 5).map(([name, miss]) => missPill(miss, name)), rest);
}

function results(suite, state) {
  const found = matching(suite, state);
  const pages = Math.ceil(found.length / PAGE);
  const page = Math.max(1, Math.min(parseInt(state.page) || 1, pages));
  const keyOf = (packet) => packet.rows.map((row) => own(row?.key, state.field)).find(Boolean) ?? "";
  const rows = found.slice((page - 1) * PAGE, page * PAGE).map((packet) => [
    el("a.open", { href: address({ ...state, page: null, packet: packet.id }) }, clipped(packet.id, 60)),
    ...(state.field ? [clipped(keyOf(packet), 70)] : []),
    ...packet.rows.map((row) => rowSummary(row, state.field)),
    el("small", clipped(packet.tags.join(", "), 90)),
  ]);
  const head = ["Packet", ...(state.field ? ["Key"] : []), ...suite.arms.map((a) => armLabel(suite, a.name)), "Tags"];
  const turn = (to, text) =>
    to >= 1 && to <= pages && el("a.button", { href: address({ ...state, page: to }) }, text);
  const chips = Object.keys(CHIPS).filter((name) => state[name]).map((name) =>
    el("a.pill", { href: address({ ...state, [name]: null, page: null }), title: "Remove this filter" },
      `${clipped(CHIPS[name](state[name]), 80)} ×`),
  );
  const filtered = found.length < suite.packets().length;
  return {
    count: `${filtered ? `${found.length.toLocaleString("en")} of ` : ""}${counted(suite.packets().length, "packet")}`,
    chips: [...chips, filtered && el("a", { href: listAddress(suite, {}) }, "Clear filters")],
    table: [
      found.length ? tableOf(head, rows, "list") : el("p.empty", "No packet matches these filters."),
      pages > 1 && el("div.pager", turn(page - 1, "← Previous"), `Page ${page} of ${pages}`, turn(page + 1, "Next →")),
    ],
  };
}

function packetList(suite, state) {
  const [count, chips, table] = [el("h1", { "aria-live": "polite" }), el("span.pills"), el("div.card")];
  function show() {
    const drawn = results(suite, state);
    for (const [name, node] of Object.entries({ count, chips, table })) {
      node.replaceChildren();
      fill(node, {}, [drawn[name]]);
    }
  }
  // The controls stay in place, so that typing and focus carry on.
  function set(name, value) {
    const ofTheField = name === "field" ? { expected: null, got: null, least: null, most: null } : {};
    state = { ...state, ...ofTheField, [name]: value, page: null };
    history.replaceState(null, "", address(state));
    show();
  }
  function picker([name, values]) {
    const all = state[name] && !values.includes(state[name]) ? [...values, state[name]] : values;
    const words = (value) => clipped((name === "status" && own(STATUSES, value)) || value, 50);
    const options = all.map((value) => el("option", { value, selected: value === state[name] }, words(value)));
    const select = el("select", { name, onchange: (event) => set(name, event.target.value) },
      el("option", { value: "" }, "any"), options);
    return all.length > 0 && el("label", name, select);
  }
  const search = el("input", {
    type: "search", id: "search", value: state.q, placeholder: "Text, id, tag or answer",
    oninput: (event) => set("q", event.target.value),
  });
  show();
  return [
    el("div.filters", el("label.search", "search", search), Object.entries((suite.choices ??= choicesOf(suite))).map(picker)),
    el("div.verdict", count, chips, el("span.keys", "/ search · j k move · Enter open")),
    table,
  ];
}
