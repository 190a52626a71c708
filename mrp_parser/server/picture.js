// A graph as SVG: the words in a row, each node above its first word, and the edges as arcs.
// Text enters only through text nodes, so none of it can become markup.

const GAP = 8, PAD = 7, LEVEL = 20, ROW = 14;
const LABEL = 13, NOTE = 11, WORD = 16; // font sizes
const ruler = document.createElement("canvas").getContext("2d");

// Returns the picture, and the elements of its words, nodes and edges beside what they stand for.
export function draw(graph, pieces) {
  const words = pieces.filter(piece => piece.text.trim()).map(piece => ({ ...piece, boxes: [] }));
  if (!words.length) words.push({ text: "", from: 0, to: 0, boxes: [] });
  const boxes = new Map(graph.nodes.map(node => [node.id, box(node)]));
  for (const own of boxes.values()) {
    const start = own.node.anchors?.[0].from ?? 0;
    (words.find(word => word.to > start) ?? words.at(-1)).boxes.push(own);
  }
  const width = placeInRow(words);
  const arcs = arcsOf(graph.edges, boxes);
  const top = LEVEL * Math.max(0, ...arcs.map(arc => arc.level)) + 10;
  const bottom = top + ROW * Math.max(1, ...[...boxes.values()].map(own => own.rows.length)) + 10;
  const drawn = {
    edges: arcs.map(arc => [drawArc(arc, top), arc.edge]),
    nodes: [...boxes.values()].map(own => [drawNode(own, top, graph.tops), own.node]),
    words: words.map(word => [drawWord(word, bottom + GAP), word]),
  };
  const parts = Object.values(drawn).flat().map(([element]) => element);
  return { svg: shape("svg", { width, height: bottom + 42, role: "group" }, ...parts), ...drawn };
}

function shape(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

function measure(text, size) {
  ruler.font = `${size}px system-ui, sans-serif`;
  return ruler.measureText(text).width;
}

function box(node) {
  const notes = (node.properties ?? []).map((name, at) =>
    name.toLowerCase() === "carg" ? `“${node.values[at]}”` : `${name} ${node.values[at]}`);
  const rows = [node.label ?? "•", ...notes];
  const width = Math.max(...rows.map((row, at) => measure(row, at ? NOTE : LABEL))) + 2 * PAD;
  return { node, rows, width, ends: [] };
}

// Gives each word and box its `x`, and returns the width of the row.
function placeInRow(words) {
  let x = GAP;
  for (const word of words) {
    const above = word.boxes.reduce((sum, own) => sum + own.width + GAP, -GAP);
    Object.assign(word, { x, width: Math.max(above, measure(word.text, WORD) + 4) });
    let left = x + (word.width - above) / 2;
    for (const own of word.boxes) {
      own.x = left;
      left += own.width + GAP;
    }
    x += word.width + 1.5 * GAP;
  }
  return x;
}

function arcsOf(edges, boxes) {
  const arcs = edges.map(edge => {
    const [source, target] = [boxes.get(edge.source), boxes.get(edge.target)];
    return { edge, source, target, left: Math.min(source.x, target.x), right: Math.max(source.x, target.x) };
  });
  // An arc passes over all shorter ones that it overlaps.
  arcs.sort((a, b) => a.right - a.left - (b.right - b.left));
  arcs.forEach((arc, at) => {
    const under = arcs.slice(0, at).filter(other => other.left < arc.right && arc.left < other.right);
    arc.level = 1 + Math.max(0, ...under.map(other => other.level));
    arc.source.ends.push({ arc, key: "from", side: arc.target.x < arc.source.x ? -1 : 1 });
    arc.target.ends.push({ arc, key: "to", side: arc.source.x <= arc.target.x ? -1 : 1 });
  });
  // The highest arcs end in the middle of a box, so that those of one box do not cross.
  for (const { ends, x, width } of boxes.values()) {
    ends.sort((a, b) => a.side - b.side || a.side * (b.arc.level - a.arc.level));
    ends.forEach(({ arc, key }, at) => { arc[key] = x + (width * (at + 1)) / (ends.length + 1); });
  }
  return arcs;
}

function drawArc({ edge, from, to, level }, base) {
  const y = base - LEVEL * level, bend = 7 * Math.sign(to - from);
  const line = `M${from} ${base}V${y + 7}q0 -7 ${bend} -7H${to - bend}q${bend} 0 ${bend} 7V${base - 5}`;
  return shape("g", { class: "edge" },
    shape("path", { d: line, "stroke-dasharray": edge.attributes ? "4 3" : "none" }),
    shape("path", { class: "head", d: `M${to} ${base - 1}l-3 -6h6z` }),
    shape("text", { x: (from + to) / 2, y: y + 3, "font-size": 10 }, edge.label ?? ""));
}

function drawNode({ node, rows, x, width }, y, tops) {
  const texts = rows.map((row, at) => shape("text", {
    class: at ? "note" : "label", x: x + width / 2, y: y + 17 + ROW * at, "font-size": at ? NOTE : LABEL,
  }, row));
  const frame = shape("rect", { x, y, width, height: ROW * rows.length + 10, rx: 6 });
  return shape("g", { class: tops.includes(node.id) ? "node top" : "node", tabindex: 0 }, frame, ...texts);
}

function drawWord({ text, x, width }, y) {
  return shape("g", { class: "word" },
    shape("rect", { x, y, width, height: 28 }),
    shape("line", { x1: x, x2: x + width, y1: y, y2: y }),
    shape("text", { x: x + width / 2, y: y + 20, "font-size": WORD }, text));
}
