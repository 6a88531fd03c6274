"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const pageSize = 100;
const denseFrom = 1000;
const byId = (id) => document.getElementById(id);

// Strings among the children become text nodes, so nothing is ever parsed as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child));
  return made;
}

// The filter lives in the address, so that a view can be linked to and Back works.
const readFilter = () => new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
const statusesOf = (filter) => (filter.get("status") || "").split(",").filter(Boolean);

function setFilter(name, value) {
  const filter = readFilter();
  if (value) filter.set(name, value);
  else filter.delete(name);
  history.replaceState(null, "", "#" + filter);
  render();
}

function isOnNode(entry, name) {
  const machine = data.machines[entry.machine];
  machine.index ??= new Map(machine.nodes.map((node, i) => [node, i]));
  const i = machine.index.get(name);
  return (entry.nodes || []).some(([first, last]) => first <= i && i <= last);
}

function mentions(entry, word) {
  const parts = [entry.requirement, entry.subject, entry.message, data.machines[entry.machine].name, entry.observed];
  entry.text ??= parts.join(" ").toLowerCase();
  return isOnNode(entry, word) || entry.text.includes(word.toLowerCase());
}

function matching(filter) {
  const [requirement, machine, node] = ["requirement", "machine", "node"].map((name) => filter.get(name));
  const words = (filter.get("search") || "").split(/\s+/).filter(Boolean);
  return data.entries.filter((entry) =>
    (!requirement || entry.requirement === requirement) &&
    (!machine || data.machines[entry.machine].name === machine) &&
    (!node || isOnNode(entry, node)) &&
    words.every((word) => mentions(entry, word)));
}

function commandView(command) {
  const code = element("code", {}, command);
  const copy = element("button", {}, "Copy");
  copy.onclick = async () => {
    getSelection().selectAllChildren(code);
    await navigator.clipboard?.writeText(command);
  };
  return [code, copy];
}

function evidenceView(path, open) {
  const link = element("a", { href: path.split("/").map(encodeURIComponent).join("/") }, "Open the file");
  const content = data.evidence[path];
  return element("details", { className: "evidence", open },
    element("summary", {}, path), content && element("pre", {}, content), link);
}

function bugView(bug) {
  return /^https?:\/\//.test(bug) ? element("a", { href: bug, rel: "noreferrer" }, bug) : bug;
}

function detailsView(entry) {
  const list = element("dl", {});
  const add = (name, ...content) => {
    if (content.some(Boolean)) list.append(element("dt", {}, name), element("dd", {}, ...content));
  };
  const requirement = data.requirements[entry.requirement];
  const machine = data.machines[entry.machine];
  const sampled = entry.results > 1 && entry.samples[0].node;
  add("Subject", entry.subject, entry.file === "generated" && " (generated dat.conf)");
  add("Machine", machine.name, machine.fidelity && ` (${machine.fidelity})`);
  add("Nodes", entry.hostlist);
  add(sampled ? `Result on ${sampled}` : "Result", entry.message);
  add("Fix", entry.remedy);
  add("Observed", entry.observed && element("code", {}, entry.observed.map((pair) => pair.join(": ")).join("\n")));
  add("Waiver", entry.waiver?.reason, entry.waiver?.source && ` (${entry.waiver.source})`);
  add("Bug", entry.waiver?.bug && bugView(entry.waiver.bug));
  add(requirement.level, requirement.statement);
  add("Source", requirement.source);
  for (const sample of entry.samples) {
    const on = sample.node ? " on " + [sample.node, sample.peer].filter(Boolean).join(" and ") : "";
    const paths = sample.evidence || [];
    if (sample.rerun) add("Rerun" + on, ...commandView(sample.rerun));
    add("Evidence" + on, ...paths.map((path) => evidenceView(path, paths.length === 1 && entry.samples.length === 1)));
  }
  return list;
}

function entryView(entry, open) {
  const look = data.looks[entry.grade];
  const machine = data.machines[entry.machine];
  const fidelity = machine.fidelity !== "real" && element("span", { className: "fidelity " + machine.fidelity }, machine.fidelity);
  const view = element("details", { className: "entry " + look.class, open },
    element("summary", {},
      element("span", { className: "badge" }, look.name),
      element("b", {}, entry.requirement),
      element("span", {}, entry.subject),
      element("span", {}, fidelity, entry.hostlist || machine.name),
      element("span", { className: "hint" }, entry.message)));
  const fill = () => view.childElementCount === 1 && view.append(detailsView(entry));
  view.firstChild.onclick = view.ontoggle = fill;
  if (open) fill();
  return view;
}

function renderStatuses(entries, chosen, countOf) {
  const counts = data.looks.map(() => 0);
  for (const entry of entries) counts[entry.grade] += countOf(entry);
  [...byId("statuses").children].forEach((button, grade) => {
    const pressed = chosen.includes(data.looks[grade].class);
    button.textContent = `${data.looks[grade].name} ${counts[grade].toLocaleString("en")}`;
    button.setAttribute("aria-pressed", pressed);
    button.hidden = counts[grade] === 0 && !pressed;
  });
}

function renderEntries(entries) {
  let shown = 0;
  const showMore = () => {
    byId("entries").append(...entries.slice(shown, shown + pageSize).map((entry) => entryView(entry, entries.length === 1)));
    shown += pageSize;
    byId("more").hidden = shown >= entries.length;
  };
  byId("entries").replaceChildren();
  byId("more").onclick = showMore;
  showMore();
}

function render() {
  const filter = readFilter();
  const chosen = statusesOf(filter);
  const countOf = (entry) => (filter.has("node") ? 1 : entry.results);
  const candidates = matching(filter);
  const entries = candidates.filter((entry) => chosen.length === 0 || chosen.includes(data.looks[entry.grade].class));
  renderStatuses(candidates, chosen, countOf);
  renderEntries(entries);

  const narrowing = ["requirement", "machine", "node"].filter((name) => filter.has(name));
  byId("narrowed").replaceChildren(...narrowing.map((name) =>
    element("button", { title: "Remove this filter", onclick: () => setFilter(name, "") }, `${name}: ${filter.get(name)} ✕`)));
  byId("search").value = filter.get("search") || "";
  const results = entries.reduce((sum, entry) => sum + countOf(entry), 0);
  byId("shown").textContent = `${results.toLocaleString("en")} ${results === 1 ? "result" : "results"}, worst first.` +
    (data.omitted ? ` Another ${data.omitted.toLocaleString("en")} did not fit in the page; report.json has them.` : "");
}

function toggleStatus(status) {
  const chosen = new Set(statusesOf(readFilter()));
  if (!chosen.delete(status)) chosen.add(status);
  setFilter("status", [...chosen].join(","));
}

function renderNodes() {
  const count = data.machines.reduce((sum, machine) => sum + machine.nodes.length, 0);
  const map = element("div", { className: count >= denseFrom ? "node-map dense" : "node-map" });
  for (const machine of data.machines) {
    machine.nodes.forEach((node, i) => {
      const look = data.looks[machine.nodeGrades[i]];
      const href = "#" + new URLSearchParams({ node });
      map.append(element("a", { className: look.class, title: `${node}: ${look.name}`, href, tabIndex: -1 }));
    });
  }
  byId("nodes").append(map);
  byId("nodes").hidden = count === 0;
}

function follow() {
  render();
  if (location.hash.includes("=")) byId("results").scrollIntoView();
}

byId("statuses").append(...data.looks.map((look) =>
  element("button", { className: look.class, onclick: () => toggleStatus(look.class) })));
byId("search").oninput = (event) => setFilter("search", event.target.value);
byId("filters").hidden = false;
addEventListener("hashchange", follow);
// A link to the filter that is already set changes no address, and must still lead to the results.
addEventListener("click", (event) => event.target.closest("a")?.href === location.href && follow());
renderNodes();
follow();
