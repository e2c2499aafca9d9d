"use strict";

const dialog = document.querySelector("dialog");
const list = document.getElementById("timeline");
const DIFF_LINES = { "+": "added", "-": "removed", "@": "hunk" };
const unknown = document.getElementById("unknown");
const NAMES = ["task", "strategy", "repeat"];
let latest = null; // of two attempts asked for at once, only the later is shown
let isLeaving = false;

// Strings given to append() become text nodes. Nothing in this file parses markup.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

async function unpack(id) {
  const holder = document.getElementById(id);
  const bytes = Uint8Array.from(atob(holder.textContent), (letter) => letter.charCodeAt(0));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

function drawBlock({ label, text, form, shut }) {
  if (form === "line") return element("p", "", text);
  const body = element("pre", form);
  if (form === "diff") {
    for (const line of text.split("\n")) {
      body.append(element("span", DIFF_LINES[line[0]] ?? "", line + "\n"));
    }
  } else {
    body.append(text);
  }
  if (form === "field") return element("div", "evidence", element("span", "quiet", label), body);
  const details = element("details", "", element("summary", "", label), body);
  details.open = !shut;
  return details;
}

function drawEntry({ kind, tone, title, badge, aside, blocks }) {
  const heading = element("p", "step", element("b", "", title), " ", element("span", "quiet", aside));
  if (badge) heading.append(" ", element("span", `badge ${badge}`, badge));
  const item = element("li", `${kind} ${tone}`, heading);
  for (const block of blocks) item.append(drawBlock(block));
  return item;
}

async function show(link) {
  latest = link;
  const { title, facts, outcome, statement, entries } = await unpack(link);
  const task = await unpack(statement);
  if (latest !== link) return;
  const badge = element("span", `badge ${outcome}`, outcome);
  document.getElementById("timeline-title").replaceChildren(title, " ", badge);
  document.getElementById("timeline-facts").textContent = facts;
  list.replaceChildren(...[task, ...entries].map(drawEntry));
  unknown.hidden = true;
  if (!dialog.open) dialog.showModal();
  list.focus(); // the arrow keys then scroll it
  list.scrollTop = 0;
}

// With its id, a link finds the attempt whatever the run is called here, and never a namesake.
function markOf(link) {
  const read = (text) => new URLSearchParams(text.replaceAll("+", "%2B"));
  const wanted = read(link);
  const agrees = (names) => (mark) => {
    const its = read(mark.dataset.attempt);
    return names.every((name) => its.get(name) === wanted.get(name));
  };
  const alike = [...document.querySelectorAll("button.mark")].filter(agrees(NAMES));
  if (!wanted.has("id")) return alike.find(agrees(["run"]));
  return alike.find(agrees(["run", "id"])) ?? alike.find(agrees(["id"]));
}

// The address decides what is open. In the history a timeline always follows the bare report.
function follow() {
  isLeaving = false;
  const link = location.hash.slice(1);
  const mark = link && markOf(link);
  unknown.hidden = Boolean(!link || mark || document.getElementById(link)?.matches("section"));
  unknown.querySelector("code").textContent = location.hash;
  if (!mark) {
    latest = null;
    dialog.close();
    return;
  }
  mark.focus(); // closing then leads back to it
  if (!history.state) {
    history.replaceState(null, "", location.href.split("#")[0]);
    history.pushState("timeline", "", `#${link}`);
  }
  show(mark.dataset.attempt);
}

function leave(event) {
  event.preventDefault();
  if (!isLeaving) history.back(); // a second step back would leave the report
  isLeaving = true;
}

function neighbour(mark, key) {
  const row = mark.closest("tr");
  const marks = [...row.querySelectorAll("button")];
  const place = marks.indexOf(mark);
  const across = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: marks.length - 1 };
  if (key in across) return marks[across[key]];
  const way = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[key];
  if (!way) return null;
  let next = row[way];
  while (next?.hidden) next = next[way];
  const cell = mark.parentElement;
  const repeat = [...cell.children].indexOf(mark);
  return next?.cells[cell.cellIndex].children[repeat] ?? next?.querySelector("button");
}

function wire(attempts) {
  const [search, choice, tally, body] = ["input", "select", "output", "tbody"].map((tag) =>
    attempts.querySelector(tag),
  );
  const rows = [...body.rows];

  // A grid is one stop for Tab, not one for each of its thousands of marks.
  let stop = null;
  function moveStop(mark) {
    if (stop) stop.tabIndex = -1;
    stop = mark;
    if (stop) stop.tabIndex = 0;
  }

  function filter() {
    const wanted = search.value.trim().toLowerCase();
    for (const row of rows) {
      const isNamed = row.cells[0].textContent.toLowerCase().includes(wanted);
      const isTagged = !choice.value || row.dataset.tags.split(" ").includes(choice.value);
      row.hidden = !(isNamed && isTagged);
    }
    const shown = rows.filter((row) => !row.hidden);
    tally.value = `Tasks shown: ${shown.length} of ${rows.length}`;
    moveStop(shown[0]?.querySelector("button"));
  }

  search.addEventListener("input", filter);
  choice.addEventListener("change", filter);
  body.addEventListener("focusin", ({ target }) => moveStop(target));
  body.addEventListener("click", ({ target }) => {
    if (!target.dataset.attempt) return;
    history.pushState("timeline", "", `#${target.dataset.attempt}`);
    show(target.dataset.attempt);
  });
  body.addEventListener("keydown", (event) => {
    const next = !event.altKey && !event.metaKey && neighbour(event.target, event.key);
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  filter();
}

document.querySelectorAll(".attempts").forEach(wire);
document.getElementById("close").addEventListener("click", leave);
document.getElementById("unfold").addEventListener("click", () => {
  for (const details of list.querySelectorAll("details")) details.open = true;
});
dialog.addEventListener("cancel", leave);
addEventListener("popstate", follow);
follow();
