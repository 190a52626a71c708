// Asks the server for the sentence in the address, and shows the answer.

import { draw } from "./picture.js";

const RESULTS = 5;
const byId = id => document.getElementById(id);
const field = document.querySelector("input"), main = document.querySelector("main");
let request = new AbortController();
let markable = []; // the elements of the words on show, each with its place in the sentence

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function say(message, className = "") {
  Object.assign(byId("status"), { textContent: message, className });
}

async function load() {
  request.abort();
  const { signal } = request = new AbortController();
  const input = field.value = new URLSearchParams(location.search).get("input") ?? "";
  main.hidden = true;
  say(input.trim() && "Parsing…");
  if (!input.trim()) return;
  const query = `${document.body.dataset.query}&${new URLSearchParams({ results: RESULTS, input })}`;
  const answer = await fetch(`parse?${query}`, { signal }).then(response => response.json())
    .catch(() => ({ error: "the server gave no answer" }));
  if (signal.aborted) return;
  if (!answer.readings) return say(`No graph: ${answer.error ?? "there are no words"}.`, "error");
  say("");
  main.hidden = false;
  listReadings(answer.results);
}

function listReadings(results) {
  const weights = results.map(result => Math.exp(result.score - results[0].score));
  const total = weights.reduce((sum, weight) => sum + weight);
  const buttons = results.map((result, rank) => {
    const share = 100 * weights[rank] / total;
    const title = `${rank ? `Runner-up ${rank}` : "The best"}, ${share < 1 ? "under 1" : share.toFixed(0)}%`;
    const note = rank ? difference(results[0].mrp, result.mrp) : "The shares are among these graphs.";
    return element("button", { onclick: () => { choose(rank); main.scrollIntoView(); } },
      element("b", {}, title), element("span", { className: "faint" }, note));
  });
  function choose(rank) {
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", at === rank));
    show(results[rank]);
  }
  byId("readings").replaceChildren(...buttons.map(button => element("li", {}, button)));
  choose(0);
}

function difference(best, other) {
  function parts(graph) {
    const labels = new Map(graph.nodes.map(node => [node.id, node.label ?? "•"]));
    const edges = graph.edges.map(e => `${labels.get(e.source)} —${e.label ?? ""}→ ${labels.get(e.target)}`);
    return [...labels.values(), ...edges, ...graph.tops.map(top => `the top ${labels.get(top)}`)];
  }
  const lacking = (own, others) => own.filter(part => !others.includes(part)).join(", ");
  const gained = lacking(parts(other), parts(best)), lost = lacking(parts(best), parts(other));
  return [gained && `With ${gained}.`, lost && `Without ${lost}.`].join(" ").trim()
    || "It has the same labels and roles, in other places.";
}

function show({ mrp: graph, mrs, facts, errors }) {
  const pieces = piecesOf(graph), picture = draw(graph, pieces);
  const spans = pieces.map(piece => [element("span", {}, piece.text), piece]);
  markable = [...spans, ...picture.words];
  byId("sentence").replaceChildren(...spans.map(([span]) => span));
  byId("picture").replaceChildren(picture.svg);
  for (const [shape, node] of picture.nodes) {
    const edges = picture.edges.filter(([, edge]) => [edge.source, edge.target].includes(node.id));
    pointable(shape, node.anchors ?? [], edges.map(([arc]) => arc));
  }
  fill("mrs", mrs ?? errors?.mrs);
  fill("facts", facts ? factList(facts) : errors?.facts);
}

// A model that cannot give it has no such section.
function fill(id, content) {
  byId(id).parentElement.hidden = content === undefined;
  byId(id).replaceChildren(content ?? "");
}

// The sentence, cut at spaces and at the ends of anchors. These count code points, and not UTF-16.
function piecesOf(graph) {
  const characters = Array.from(graph.input), isSpace = at => !characters[at].trim();
  const cuts = new Set(graph.nodes.flatMap(node => node.anchors ?? []).flatMap(a => [a.from, a.to]));
  const pieces = [];
  characters.forEach((character, at) => {
    if (!at || cuts.has(at) || isSpace(at) !== isSpace(at - 1)) pieces.push({ text: "", from: at });
    Object.assign(pieces.at(-1), { text: pieces.at(-1).text + character, to: at + 1 });
  });
  return pieces;
}

// Focus serves a finger and a keyboard.
function pointable(target, anchors, companions = []) {
  function point(isOn) {
    for (const old of document.querySelectorAll(".pointed")) old.classList.remove("pointed");
    for (const own of [target, ...companions]) own.classList.toggle("pointed", isOn);
    for (const [word, { from, to }] of markable) {
      word.classList.toggle("marked", isOn && anchors.some(a => a.from < to && from < a.to));
    }
  }
  target.onmouseenter = target.onfocus = () => point(true);
  target.onmouseleave = target.onblur = () => point(false);
  return target;
}

function factList(facts) {
  if (!facts.length) return "The sentence has no verb or predicative adjective.";
  return element("div", {}, ...facts.map(fact => {
    const confidence = fact.confidence !== null && `confidence ${fact.confidence.toFixed(2)}`;
    const notes = [fact.tense, fact.force, ...fact.modals, confidence].filter(Boolean).join(", ");
    const rows = [
      ...Object.entries(fact.arguments),
      ...fact.modifiers.map(modifier => [modifier.relation ?? "modifier", modifier]),
      ...(fact.within ? [[`within “${fact.within.relation ?? ""}”`, fact.within]] : []),
    ];
    const cells = rows.flatMap(([name, phrase]) => [element("dt", {}, name), element("dd", {},
      pointable(element("span", { tabIndex: 0 }, phrase.text ?? "(unspoken)"), [phrase]))]);
    const lemma = pointable(element("b", {}, `${fact.negated ? "not " : ""}${fact.lemma}`), [fact]);
    return element("div", { className: "fact" },
      element("p", {}, lemma, " ", element("span", { className: "faint" }, notes)), element("dl", {}, ...cells));
  }));
}

document.querySelector("form").onsubmit = event => {
  event.preventDefault();
  history.pushState(null, "", `?${new URLSearchParams({ input: field.value })}`);
  load();
};
window.onpopstate = load;
load();
