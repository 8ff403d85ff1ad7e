// The frame: which view the address names, the theme, and the keyboard.

const blocks = document.querySelectorAll('script[type="application/json"]');
const board = JSON.parse(blocks[0].textContent);
const view = document.getElementById("view");
const scrolled = new Map();
let shownAddress = null;

board.suites.forEach((suite, number) => {
  let packets;
  suite.packets = () => (packets ??= JSON.parse(blocks[number + 1].textContent));
});

function current() {
  const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const suite = board.suites.find((each) => each.name === state.suite) ?? board.suites[0];
  return [suite, { suite: suite?.name, ...state }];
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
}

function header(suite, onPackets) {
  const tab = (text, href, here) => el("a", { href, "aria-current": here && "page" }, text);
  const suites = board.suites.map((each) => {
    const failed = each.verdict === "failed" && el("span.bad", { title: "failed" }, " ✕");
    return tab([each.name, failed], address({ suite: each.name }), each === suite);
  });
  return [
    el("span.brand", "Recon board"),
    suites.length > 1 && el("nav.suites", { "aria-label": "Suites" }, suites),
    suite && el(
      "nav",
      { "aria-label": "Views" },
      tab("Overview", address({ suite: suite.name }), !onPackets),
      tab("Packets", listAddress(suite, {}), onPackets),
    ),
    el("small.run", { title: `Run ${board.run.id}` }, `Run of ${board.run.started.slice(0, 16).replace("T", " ")} UTC`),
    el("button", { onclick: switchTheme }, "Light / dark"),
  ];
}

function draw() {
  const [suite, state] = current();
  const onPackets = Boolean(suite && (state.packet || state.view === "packets"));
  const content = !onPackets ? overview(board, suite) : (state.packet ? packetView : packetList)(suite, state);
  const cameFrom = new URLSearchParams(shownAddress?.slice(1)).get("packet");
  scrolled.set(shownAddress, scrollY);
  for (const [node, children] of [[document.getElementById("top"), header(suite, onPackets)], [view, content]]) {
    node.replaceChildren();
    fill(node, {}, children);
  }
  document.title = [state.packet, suite?.name, "Recon board"].filter(Boolean).join(" · ");
  scrollTo(0, (!state.packet && scrolled.get(location.hash)) || 0);
  if (shownAddress !== null) view.focus({ preventScroll: true });
  [...view.querySelectorAll("a.open")].find((link) => link.textContent === cameFrom)?.focus();
  const text = document.getElementById("text");
  const cited = text?.querySelector("mark");
  if (cited) text.scrollTop = cited.offsetTop - text.clientHeight / 2;
  shownAddress = location.hash;
}

function move(by) {
  const links = [...view.querySelectorAll("a.open")];
  if (!links.length) return document.getElementById(by > 0 ? "next" : "previous")?.click();
  links[Math.max(0, links.indexOf(document.activeElement) + by)]?.focus();
}

function startSearch() {
  const [suite, state] = current();
  if (suite && !document.getElementById("search")) {
    history.pushState(null, "", address({ ...state, view: "packets", packet: null }));
    draw();
  }
  document.getElementById("search")?.focus();
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const inSearch = { Enter: () => move(1), ArrowDown: () => move(1) };
  const elsewhere = {
    "/": startSearch,
    j: () => move(1),
    k: () => move(-1),
    Escape: () => document.getElementById("back")?.click(),
  };
  const keys = event.target.id === "search" ? inSearch : event.target.tagName === "SELECT" ? {} : elsewhere;
  if (own(keys, event.key)) {
    event.preventDefault();
    keys[event.key]();
  }
});
addEventListener("hashchange", draw);
history.scrollRestoration = "manual";
draw();
