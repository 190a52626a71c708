"use strict";

const PAGE = 25; // sentences added at a time
const ROWS = 300; // the most that a table shows
const METRICS = { mrp: "MRP", edm: "EDM", sdp: "SDP", ucca: "UCCA", smatch: "Smatch", las: "Attachment" };
const KINDS = { labels: "node labels", edges: "edges", properties: "properties", attributes: "attributes" };

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
// `filter` is a table row's choice of sentences, or of mistakes, and `found` is what passes.
const state = { section: null, filter: null, found: [] };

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
      setFilter(row.filter);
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
      filter: metric === "mrp" && { name: kind, mistake: (mistake) => mistake.kind === kind },
    }));
    return table([textColumn(METRICS[metric], (row) => row.name), ...COUNT_COLUMNS], rows);
  });
  const [{ inexact }] = scores;
  const note = `The search stopped early for ${counted(inexact, "sentence")}, whose true scores may be higher.`;
  byId("kinds").replaceChildren(...tables, inexact ? element("p", { className: "faint" }, note) : "");
}

function showLengths({ lengths }) {
  const rows = lengths.map((row) => ({
    ...row,
    filter: { name: `${row.name} words`, sentence: (sentence) => sentence.group === row.group },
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
    return { kind, label, counts, filter: { name: label, mistake } };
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
      const filter = { name, mistake: (mistake) => mistake.key === key };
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
  const part = (fields) => fields && { label: fields[0], value: fields[1], place: fields[2] };
  sentence.searched = [sentence.id, sentence.text, ...sentence.mistakes.flat(2)].join("\n").toLowerCase();
  sentence.mistakes = sentence.mistakes.map(([kind, how, gold, system]) => ({
    key: JSON.stringify([kind, how, gold?.[1], system?.[1]]).toLowerCase(),
    kind,
    how,
    gold: part(gold),
    system: part(system),
  }));
}

async function panels(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const [gold, system] = await new Response(stream).json();
  const figure = (side, title, legend, innerHTML) => {
    const caption = element("figcaption", {}, element("b", { className: side }, title), span("faint", legend));
    return element("figure", {}, caption, element("div", { innerHTML, title: "Click to change the size" }));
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
    svg.onclick = () => both.classList.toggle("large");
  }
  return both;
}

function mistakeTable(mistakes) {
  const cell = (part, side) => element("td", {}, ...(part ? [span(side, part.value), " ", part.place] : []));
  const line = (mistake) => {
    const name = state.filter?.mistake?.(mistake) ? "mark" : "span";
    const what = element("td", { className: "faint" }, element(name, {}, `${mistake.kind}: ${mistake.how}`));
    return element("tr", {}, what, cell(mistake.gold, "gold"), cell(mistake.system, "system"));
  };
  const heading = element("tr", {}, ...["mistake", "gold", "system"].map((title) => element("th", {}, title)));
  return element("table", { className: "mistakes" }, heading, ...mistakes.map(line));
}

function entry(sentence) {
  const { id, text, counts, mistakes, pictures } = sentence;
  const summary = element(
    "summary",
    {},
    element("b", { className: "number", title: "MRP F1" }, percent(f1(counts))),
    element("span", { dir: "auto" }, text),
    span("faint", `${counted(mistakes.length, "mistake")} · ${id}`),
  );
  const details = element("details", {}, summary);
  const fill = async () => {
    const note = mistakes.length ? "Not drawn: --pictures sets how many sentences are." : "The graphs agree.";
    details.append(pictures ? await panels(pictures) : element("p", { className: "faint" }, note));
    if (mistakes.length) details.append(mistakeTable(mistakes));
  };
  details.addEventListener("toggle", fill, { once: true });
  return details;
}

function showMore() {
  const list = byId("sentences");
  list.append(...state.found.slice(list.children.length, list.children.length + PAGE).map(entry));
  byId("more").hidden = list.children.length === state.found.length;
}

function showSentences() {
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
  byId("sentences").replaceChildren();
  showMore();
  byId("sentences").firstChild?.toggleAttribute("open");
}

function setFilter(filter) {
  state.filter = filter;
  Object.assign(byId("filter"), { hidden: !filter, textContent: `${filter?.name} ×` });
  byId("search").value = "";
  showSentences();
}

// The page

document.title = `${data.system} · error analysis`;
byId("gold-name").textContent = data.gold;
byId("system-name").textContent = data.system;
for (const [what, items] of Object.entries(data.notes).filter(([, items]) => items.length)) {
  const summary = element("summary", {}, `${what}: ${whole(items.length)}`);
  byId("notes").append(element("details", {}, summary, element("p", {}, items.join("\n"))));
}
byId("search").oninput = byId("order").onchange = showSentences;
byId("filter").onclick = () => setFilter(null);
byId("more").onclick = showMore;
for (const section of data.sections) section.sentences.forEach(prepare);
const tabName = ({ name, scores }) => `${name.toUpperCase()} ${percent(f1(scores[0].total))}`;
tabs(byId("frameworks"), data.sections, tabName, (section) => {
  state.section = section;
  for (const show of [showFigures, showKinds, showLengths, showLabels, showConfusions]) show(section);
  setFilter(null);
});
byId("frameworks").hidden = data.sections.length < 2;
document.querySelector("main").hidden = !data.sections.length;
