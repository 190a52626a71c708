"use strict";

const PAGE = 25; // sentences added at a time
const ROWS = 300; // the most that a table shows
const METRICS = { mrp: "MRP", edm: "EDM", sdp: "SDP", ucca: "UCCA", smatch: "Smatch", las: "Attachment" };
const KINDS = { labels: "node labels", edges: "edges", properties: "properties", attributes: "attributes" };

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
// A filter is a table row's choice of sentences, or of mistakes. `filters` has the section's by
// their keys, and `found` is what passes the chosen one and the search.
const state = { section: null, filters: new Map(), filter: null, found: [] };

// Strings among the children become text, never markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}
const span = (className, text) => element("span", { className }, text);
const whole = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (100 * share).toFixed(2);
const f1 = ([gold, system, correct]) => (gold + system ? (2 * correct) / (gold + system) : 1);

// The address, as in #framework=eds&filter=kind:edges&sentence=20001, says what the page shows.

const address = () => new URLSearchParams(location.hash.slice(1));

// `method` is "pushState" for a step that Back undoes, or else "replaceState".
function setAddress(changes, method = "pushState") {
  const fields = address();
  fields.set("framework", state.section.name);
  for (const [name, value] of Object.entries(changes)) value ? fields.set(name, value) : fields.delete(name);
  if (`#${fields}` !== location.hash) history[method](null, "", `#${fields}`);
}

function go(changes, method) {
  setAddress({ sentence: null, ...changes }, method);
  showAddress();
}

function newFilter(key, filter) {
  state.filters.set(key, { key, ...filter });
  return state.filters.get(key);
}

// Tables

function bar(share) {
  const node = span("bar", "");
  node.style.setProperty("--share", `${100 * share}%`);
  return element("span", {}, percent(share), node);
}

// A column has a title, a value to sort a row by, and a way to show that value.
const textColumn = (title, value, className = "") => ({ title, value, show: (v) => span(className, v) });
const numberColumn = (title, value, show = whole) => ({ title, value, show, numeric: true });
const COUNT_COLUMNS = [
  numberColumn("gold", (row) => row.counts[0]),
  numberColumn("system", (row) => row.counts[1]),
  numberColumn("precision", (row) => row.counts[2] / row.counts[1] || 0, percent),
  numberColumn("recall", (row) => row.counts[2] / row.counts[0] || 0, percent),
  numberColumn("F1", (row) => f1(row.counts), bar),
];

// A heading sorts by its column, and a row with a `filter` shows its sentences.
function table(columns, rows, sorted = null, descending = true) {
  const className = (column) => (column.numeric ? "number" : "");
  if (sorted) {
    const { value, numeric } = sorted;
    const compare = (a, b) => (numeric ? value(a) - value(b) : value(a).localeCompare(value(b)));
    rows = [...rows].sort((a, b) => (descending ? compare(b, a) : compare(a, b)));
  }
  const heading = (column) => {
    const down = column === sorted ? !descending : Boolean(column.numeric);
    const onclick = () => result.replaceWith(table(columns, rows, column, down));
    const ariaSort = column === sorted ? (descending ? "descending" : "ascending") : null;
    return element("th", { className: className(column), ariaSort }, element("button", { onclick }, column.title));
  };
  const line = (row) => {
    const cells = columns.map((c) => element("td", { className: className(c) }, c.show(c.value(row))));
    if (!row.filter) return element("tr", {}, ...cells);
    const onclick = () => {
      go({ filter: row.filter.key, search: null });
      byId("browser").scrollIntoView();
    };
    const onkeydown = (event) => event.key === "Enter" && onclick();
    return element("tr", { tabIndex: 0, title: "Show its sentences", onclick, onkeydown }, ...cells);
  };
  const lines = rows.slice(0, ROWS).map(line);
  if (rows.length > ROWS) {
    const rest = `and ${whole(rows.length - ROWS)} more; a heading sorts them all`;
    lines.push(element("tr", {}, element("td", { className: "faint", colSpan: columns.length }, rest)));
  }
  const result = element("table", {}, element("tr", {}, ...columns.map(heading)), ...lines);
  return result;
}

// Buttons, of which one is pressed at a time, starting with the first.
function tabs(nav, choices, name, choose) {
  const buttons = choices.map((choice) => {
    const onclick = () => {
      for (const other of buttons) other.ariaPressed = other === button;
      choose(choice);
    };
    const button = element("button", { onclick }, name(choice));
    return button;
  });
  nav.replaceChildren(...buttons);
  buttons[0]?.click();
}

// Scores

function showFigures({ scores, sentences }) {
  const figure = (value, name) => element("div", {}, element("b", {}, value), span("faint", name));
  const title = ({ metric, headline }) => `${METRICS[metric]} F1${headline ? `, ${headline.replace("_", " ")}` : ""}`;
  const right = sentences.filter((sentence) => !sentence.mistakes.length).length;
  byId("figures").replaceChildren(
    ...scores.map((score) => figure(percent(f1(score.total)), title(score))),
    figure(whole(sentences.length), "sentences"),
    figure(`${percent(right / sentences.length)}%`, "without a mistake"),
  );
}

function showKinds({ scores }) {
  const tables = scores.map(({ metric, kinds }) => {
    const rows = kinds.map(([kind, counts]) => ({
      name: kind.replace("_", " "),
      counts,
      filter: metric === "mrp" && newFilter(`kind:${kind}`, { name: kind, mistake: (mistake) => mistake.kind === kind }),
    }));
    return table([textColumn(METRICS[metric], (row) => row.name), ...COUNT_COLUMNS], rows);
  });
  const notes = scores.filter(({ inexact }) => inexact).map(({ metric, inexact }) => {
    const note = `search stopped early for ${counted(inexact, "sentence")}, whose true scores may be higher.`;
    return element("p", { className: "faint" }, `The ${METRICS[metric]} ${note}`);
  });
  byId("kinds").replaceChildren(...tables, ...notes);
}

function showLengths({ lengths }) {
  const rows = lengths.map((row) => ({
    ...row,
    filter: newFilter(`words:${row.name}`, {
      name: `${row.name} words`,
      sentence: (sentence) => sentence.group === row.group,
    }),
  }));
  const words = numberColumn("words", (row) => row.group, (group) => rows.find((row) => row.group === group).name);
  const columns = [words, numberColumn("sentences", (row) => row.sentences), ...COUNT_COLUMNS.slice(2)];
  byId("lengths").replaceChildren(table(columns, rows));
}

function showLabels({ labels }) {
  const errors = numberColumn("errors", ({ counts: [gold, system, correct] }) => gold + system - 2 * correct);
  const columns = [textColumn("label", (row) => row.label), errors, ...COUNT_COLUMNS];
  const rows = labels.map(([kind, label, counts]) => {
    const has = (part) => part?.label.toLowerCase() === label.toLowerCase();
    const mistake = (mistake) => mistake.kind === kind && (has(mistake.gold) || has(mistake.system));
    return { kind, label, counts, filter: newFilter(`${kind}:${label}`, { name: label, mistake }) };
  });
  const kinds = Object.keys(KINDS).filter((kind) => rows.some((row) => row.kind === kind));
  byId("labels").replaceChildren();
  tabs(byId("label-kinds"), kinds, (kind) => KINDS[kind], (kind) => {
    byId("labels").replaceChildren(table(columns, rows.filter((row) => row.kind === kind), errors));
  });
}

function showConfusions({ sentences }) {
  const confusions = new Map();
  for (const { key, kind, how, gold, system } of sentences.flatMap((sentence) => sentence.mistakes)) {
    if (!confusions.has(key)) {
      const name = how === "confused" ? `${gold.value} → ${system.value}` : `${(gold ?? system).value}: ${how}`;
      const filter = newFilter(key, { name, mistake: (mistake) => mistake.key === key });
      confusions.set(key, { kind, how, gold: gold?.value ?? "", system: system?.value ?? "", times: 0, filter });
    }
    confusions.get(key).times += 1;
  }
  const times = numberColumn("times", (row) => row.times);
  const columns = [
    times,
    textColumn("gold", (row) => row.gold, "gold"),
    textColumn("system", (row) => row.system, "system"),
    textColumn("mistake", (row) => `${row.kind}: ${row.how}`, "faint"),
  ];
  const rows = [...confusions.values()];
  const groups = [
    ["one for another", rows.filter((row) => row.how === "confused")],
    ["wrong place", rows.filter((row) => row.gold && row.system && row.how !== "confused")],
    ["missing", rows.filter((row) => row.how === "missing")],
    ["extra", rows.filter((row) => row.how === "extra")],
  ].filter(([, members]) => members.length);
  byId("confusions").replaceChildren(span("faint", "None."));
  tabs(byId("confusion-kinds"), groups, ([name]) => name, ([, members]) => {
    byId("confusions").replaceChildren(table(columns, members, times));
  });
}

// Sentences

function prepare(sentence) {
  const part = (fields) => {
    const [label, value, place, spans, marks] = fields;
    return { label, value, place, spans, marks };
  };
  sentence.mistakes = sentence.mistakes.map(([kind, how, gold, system]) => ({
    key: JSON.stringify([kind, how, gold?.[1], system?.[1]]).toLowerCase(),
    kind,
    how,
    gold: gold && part(gold),
    system: system && part(system),
  }));
  // Only what comes from the files is searched, and not our names for mistakes or for a lack.
  const parts = sentence.mistakes.filter(({ kind }) => kind !== "tops").flatMap(({ gold, system }) => [gold, system]);
  const words = parts.filter(Boolean).flatMap(({ value, place }) => [value.replace("(no label)", ""), place]);
  sentence.searched = [sentence.id, sentence.text, ...words].join("\n").toLowerCase();
}

// Switch between the sizes. The point (x, y) of the window keeps its place in the picture `svg`,
// and the other picture shows its corresponding part.
function zoom(both, svg, x, y) {
  const before = svg.getBoundingClientRect();
  const [across, down] = [(x - before.left) / before.width, (y - before.top) / before.height];
  const isLarge = both.classList.toggle("large");
  for (const button of both.querySelectorAll(".zoom")) button.textContent = isLarge ? "Shrink" : "Enlarge";
  const offset = (picture) => {
    const { left, top, width, height } = picture.getBoundingClientRect();
    return [left + across * width - x, top + down * height - y];
  };
  const frame = svg.parentNode.getBoundingClientRect();
  for (const picture of both.querySelectorAll("svg")) {
    const own = picture.parentNode.getBoundingClientRect();
    const [right, below] = offset(picture);
    picture.parentNode.scrollBy(right - (own.left - frame.left), below - (own.top - frame.top));
  }
  scrollBy(0, offset(svg)[1]);
}

// The button stays where it is. The chosen mistake comes into view, or else the middle stays.
function zoomByButton(both, figure) {
  const svg = figure.querySelector("svg");
  const { left, top, width, height } = svg.parentNode.getBoundingClientRect();
  const before = figure.getBoundingClientRect().top;
  zoom(both, svg, left + width / 2, top + height / 2);
  scrollBy(0, figure.getBoundingClientRect().top - before);
  reveal(both);
}

// Scroll each picture to its first chosen part.
function reveal(both) {
  for (const svg of both.querySelectorAll("svg")) {
    const part = svg.querySelector(".chosen")?.getBoundingClientRect();
    const frame = svg.parentNode.getBoundingClientRect();
    const middle = (box) => [box.left + box.width / 2, box.top + box.height / 2];
    if (part) svg.parentNode.scrollBy(...middle(part).map((value, axis) => value - middle(frame)[axis]));
  }
}

async function panels(packed, chosen) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const [gold, system] = await new Response(stream).json();
  const figure = (side, title, legend, innerHTML) => {
    const caption = element("figcaption", {}, element("b", { className: side }, title), span("faint", legend));
    const result = element("figure", {}, caption, element("div", { innerHTML }));
    const marks = new Set(chosen.flatMap((mistake) => mistake[side]?.marks ?? []));
    for (const part of result.querySelectorAll("[data-mark]")) part.classList.toggle("chosen", marks.has(part.dataset.mark));
    const button = element("button", { className: "zoom", onclick: () => zoomByButton(both, result) }, "Enlarge");
    if (result.querySelector("svg")) caption.append(button);
    return result;
  };
  const both = element(
    "div",
    { className: "panels" },
    figure("gold", "Gold", " · blue is what the system lacks", gold),
    figure("system", "System", " · orange is not in the gold graph", system),
  );
  const pictures = [...both.querySelectorAll("svg")];
  const widest = Math.max(...pictures.map((svg) => svg.viewBox.baseVal.width));
  both.style.setProperty("--widest", `${widest}px`);
  for (const svg of pictures) {
    svg.style.setProperty("--share", svg.viewBox.baseVal.width / widest);
    svg.onclick = (event) => zoom(both, svg, event.clientX, event.clientY);
  }
  return both;
}

function mistakeTable(mistakes, chosen) {
  const cell = (part, side) => element("td", {}, ...(part ? [span(side, part.value), " ", part.place] : []));
  const line = (mistake) => {
    const what = element("td", { className: "faint" }, `${mistake.kind}: ${mistake.how}`);
    const className = chosen.includes(mistake) ? "chosen" : "";
    return element("tr", { className }, what, cell(mistake.gold, "gold"), cell(mistake.system, "system"));
  };
  const heading = element("tr", {}, ...["mistake", "gold", "system"].map((title) => element("th", {}, title)));
  return element("table", { className: "mistakes" }, heading, ...[...new Set([...chosen, ...mistakes])].map(line));
}

// The text, with the words of the chosen mistakes marked. Anchors count code points.
function emphasised({ text, sameText }, chosen) {
  const spans = chosen.flatMap(({ gold, system }) => (gold ?? (sameText ? system : null))?.spans ?? []);
  const characters = [...text];
  const pieces = [];
  let reached = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (end <= reached) continue;
    const from = Math.max(start, reached);
    pieces.push(characters.slice(reached, from).join(""), element("mark", {}, characters.slice(from, end).join("")));
    reached = end;
  }
  return [...pieces, characters.slice(reached).join("")];
}

function entry(sentence) {
  const { id, text, counts, mistakes, pictures } = sentence;
  const chosen = state.filter?.mistake ? mistakes.filter(state.filter.mistake) : [];
  const summary = element(
    "summary",
    {},
    element("b", { className: "number", title: "MRP F1" }, percent(f1(counts))),
    element("span", { dir: "auto" }, ...emphasised(sentence, chosen)),
    span("faint", `${counted(mistakes.length, "mistake")} · ${id}`),
  );
  const details = element("details", {}, summary);
  const fill = async () => {
    const note = mistakes.length ? "Not drawn: --pictures sets how many sentences are." : "The graphs agree.";
    details.append(pictures ? await panels(pictures, chosen) : element("p", { className: "faint" }, note));
    if (mistakes.length) details.append(mistakeTable(mistakes, chosen));
    reveal(details);
  };
  summary.onclick = () => {
    if (!details.open) setAddress({ sentence: id });
    else if (address().get("sentence") === id) setAddress({ sentence: null }, "replaceState");
  };
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

function showMore() {
  const list = byId("sentences");
  list.append(...state.found.slice(list.children.length, list.children.length + PAGE).map(entry));
  byId("more").hidden = list.children.length === state.found.length;
}

function whyNone(search) {
  const { filter } = state;
  if (!filter) return `No sentence has “${search}” in its id, its text or its wrong labels.`;
  if (search) return `No sentence under “${filter.name}” has “${search}”. Clear the search or the filter.`;
  return `No sentence has a mistake in “${filter.name}”.`;
}

function showSentences(id) {
  const { section, filter } = state;
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const passes = (sentence) =>
    words.every((word) => sentence.searched.includes(word)) &&
    (!filter || (filter.sentence?.(sentence) ?? sentence.mistakes.some(filter.mistake)));
  // They come with the lowest F1 first, and sorting keeps that order among equals.
  const order = {
    f1: () => 0,
    mistakes: (a, b) => b.mistakes.length - a.mistakes.length,
    length: (a, b) => !a.mistakes.length - !b.mistakes.length || a.text.length - b.text.length,
  }[byId("order").value];
  state.found = section.sentences.filter(passes).sort(order);
  byId("count").textContent = `${whole(state.found.length)} of ${counted(section.sentences.length, "sentence")}`;
  const empty = whyNone(byId("search").value.trim());
  Object.assign(byId("empty"), { hidden: state.found.length > 0, textContent: empty });
  const list = byId("sentences");
  const place = state.found.findIndex((sentence) => sentence.id === id);
  list.replaceChildren();
  do showMore();
  while (list.children.length <= place);
  list.children[Math.max(place, 0)]?.toggleAttribute("open");
  list.children[place]?.scrollIntoView();
  if (id && place < 0) byId("count").textContent += `, none with the id ${id}`;
}

function showAddress() {
  const fields = address();
  const section = data.sections.find(({ name }) => name === fields.get("framework")) ?? data.sections[0];
  if (section !== state.section) {
    Object.assign(state, { section, filters: new Map() });
    for (const show of [showFigures, showKinds, showLengths, showLabels, showConfusions]) show(section);
    [...byId("frameworks").children].forEach((tab, place) => (tab.ariaPressed = data.sections[place] === section));
  }
  state.filter = state.filters.get(fields.get("filter"));
  Object.assign(byId("filter"), { hidden: !state.filter, textContent: `${state.filter?.name} ×` });
  const search = fields.get("search") ?? "";
  if (byId("search").value !== search) byId("search").value = search;
  byId("order").value = fields.get("order");
  byId("order").value ||= "f1";
  showSentences(fields.get("sentence"));
}

// The page

document.title = `${data.system} · error analysis`;
byId("gold-name").textContent = data.gold;
byId("system-name").textContent = data.system;
for (const [what, items] of Object.entries(data.notes).filter(([, items]) => items.length)) {
  const summary = element("summary", {}, `${what}: ${whole(items.length)}`);
  byId("notes").append(element("details", {}, summary, element("p", {}, items.join("\n"))));
}
byId("paired-by").textContent = data.pairedBy;
// A search is one step for Back, however many keys it takes.
byId("search").oninput = ({ target }) => go({ search: target.value }, address().has("search") ? "replaceState" : "pushState");
byId("order").onchange = ({ target }) => go({ order: target.value });
byId("filter").onclick = () => go({ filter: null });
byId("more").onclick = showMore;
for (const { name, scores, sentences } of data.sections) {
  sentences.forEach(prepare);
  const onclick = () => go({ framework: name, filter: null, search: null });
  byId("frameworks").append(element("button", { onclick }, `${name.toUpperCase()} ${percent(f1(scores[0].total))}`));
}
byId("frameworks").hidden = data.sections.length < 2;
document.querySelector("main").hidden = false;
addEventListener("popstate", showAddress);
showAddress();
if (state.filter && !address().has("sentence")) byId("browser").scrollIntoView();
