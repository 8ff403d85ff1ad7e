"use strict";
// Elements are built here and nowhere else. Children are nodes or text, never markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") for (const key in value) node.style.setProperty(key, value[key]);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

/** el("td.number", {title: "…"}, children…); the attributes may be left out. */
function el(kind, ...rest) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  return fill(node, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** A field may be named "constructor". */
const own = (table, name) => (table && Object.hasOwn(table, name) ? table[name] : undefined);
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share) => `${(share * 100).toFixed(1)}%`;
const clipped = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

/** The whole state of the page is in its address, so every view can be linked to. */
function address(state) {
  const given = Object.entries(state).filter(([, value]) => value !== "" && value != null);
  return `#${new URLSearchParams(given)}`;
}

const listAddress = (suite, filter) => address({ suite: suite.name, view: "packets", ...filter });

function armColour(suite, name) {
  return { "--arm": `var(--arm${suite.arms.findIndex((arm) => arm.name === name) % 5})` };
}

const armLabel = (suite, name, text) => el("span.arm", { style: armColour(suite, name) }, text || name);

function tableOf(head, rows, kind = "") {
  const top = el("tr", head.map((text) => el("th", { scope: "col" }, text)));
  const body = rows.map(([first, ...cells]) =>
    el("tr", el("th", { scope: "row" }, first), cells.map((cell) => el("td", cell))),
  );
  return el("div.scroll", el(`table.${kind}`, el("thead", top), el("tbody", body)));
}
