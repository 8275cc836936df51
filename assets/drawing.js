// A network as SVG. Places are stretched to the width at hand, while text keeps its size.
// The app, the steps of How it works and the report share it.
const SVG = "http://www.w3.org/2000/svg";
const LINK = "#8494A4";
const NARROW_COLUMN = 95;

function shape(parent, tag, attributes = {}, text = "") {
  const element = parent.appendChild(document.createElementNS(SVG, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function drawNetwork(holder, drawing, theme, { height: wanted, onClick } = {}) {
  const width = holder.clientWidth;
  const { nodes, height } = placeNodes(drawing, width, wanted, Math.max(theme.size / 13, 1));
  holder.querySelector("svg")?.remove();
  const svg = shape(holder, "svg", { width, height, viewBox: `0 0 ${width} ${height}`, role: "img" });
  svg.style.cssText = `display: block; font: ${theme.size}px ${theme.font}`;
  shape(svg, "rect", { width, height, fill: theme.background });
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const middles = drawing.edges.map((edge) => drawEdge(svg, edge, byId.get(edge.from), byId.get(edge.to)));
  const taken = nodes.map(({ x, y, size }) => ({ left: x - size, top: y - size, width: 2 * size, height: 2 * size }));
  const marks = nodes.map((node) => drawNode(svg, node, onClick));
  const room = { width, height, taken, theme };
  for (const node of [...nodes].sort((a, b) => b.size - a.size)) drawLabel(marks[nodes.indexOf(node)], node, room);
  drawing.edges.forEach(({ label }, place) => label && drawLabel(svg, { ...middles[place], label, size: 0 }, room));
  return svg;
}

function placeNodes(drawing, width, wanted, zoom) {
  const columns = new Set(drawing.nodes.map((node) => Math.round(node.x)));
  const isTurned = drawing.flows && columns.size > 2 && width / columns.size < NARROW_COLUMN;
  const nodes = drawing.nodes.map((node) => (isTurned ? { ...node, x: node.y, y: node.x } : { ...node }));
  const spans = ["x", "y"].map((axis) => {
    const values = nodes.map((node) => node[axis]);
    return { low: Math.min(...values), length: Math.max(...values) - Math.min(...values) };
  });
  let height = wanted ?? Math.min(drawing.flows ? 0.85 * spans[1].length + 100 : 280, 640);
  if (isTurned) height = 84 * columns.size;
  else if (!drawing.flows && width < 500) height = Math.max(height, Math.min(34 * nodes.length, 620));
  height = Math.round(height * zoom);
  const side = Math.min(width / (drawing.flows && columns.size > 3 && !isTurned ? 2 * columns.size : 6), 130);
  const reach = Math.min(width - 2 * side, 1.8 * zoom * spans[0].length);
  for (const node of nodes) {
    node.x = (width - reach) / 2 + (reach * (node.x - spans[0].low)) / (spans[0].length || 1);
    node.y = spans[1].length ? 36 + ((height - 86 * zoom) * (node.y - spans[1].low)) / spans[1].length : 0.35 * height;
    node.size *= width < 500 ? 0.8 : 1;
  }
  return { nodes, height };
}

// Returns where its label belongs.
function drawEdge(svg, edge, from, to) {
  const look = { stroke: LINK, "stroke-opacity": 0.5, "stroke-width": edge.width, fill: "none" };
  if (from === to) {
    shape(svg, "circle", { cx: from.x + from.size, cy: from.y - from.size, r: 13, ...look });
    return { x: from.x + from.size + 12, y: from.y - from.size - 10 };
  }
  const [dx, dy, bow] = [to.x - from.x, to.y - from.y, 0.25 * (edge.bow ?? 0)];
  const middle = { x: from.x + dx / 2 + dy * bow, y: from.y + dy / 2 - dx * bow };
  const control = `${middle.x + dy * bow} ${middle.y - dx * bow}`;
  const path = shape(svg, "path", { d: `M${from.x} ${from.y}Q${control} ${to.x} ${to.y}`, ...look });
  if (edge.title) shape(path, "title", {}, edge.title);
  if (edge.arrows) {
    const turn = (Math.atan2(dy, dx) * 180) / Math.PI + (edge.arrows === "from" ? 180 : 0);
    shape(svg, "path", { d: "M7 0-5-5v10z", fill: LINK, transform: `translate(${middle.x} ${middle.y})rotate(${turn})` });
  }
  return { ...middle, y: middle.y - (edge.arrows ? 13 : 0) };
}

function drawNode(svg, node, onClick) {
  const { x, y, size } = node;
  const mark = shape(svg, "g", { class: "node", opacity: node.opacity ?? 1, "data-id": node.id });
  shape(mark, "title", {}, node.title ?? node.label);
  if (node.shape === "diamond") {
    shape(mark, "path", { d: `M${x} ${y - size}l${size} ${size}-${size} ${size}-${size}-${size}z`, fill: node.color });
  } else {
    shape(mark, "circle", { cx: x, cy: y, r: size, fill: node.color });
  }
  if (onClick) Object.assign(mark, { onclick: () => onClick(String(node.id)) }).style.cursor = "pointer";
  return mark;
}

// The first of several places and wrappings that hides nothing. If there is none, the tooltip has to do.
function drawLabel(parent, { x, y, size, label }, { width, height, taken, theme }) {
  const lineHeight = 1.3 * theme.size;
  for (const [widest, most] of [[170, 2], [110, 3], [78, 3], [78, 2], [60, 2], [60, 1]]) {
    const lines = label.split("\n").flatMap((line) => wrapText(line, (widest * theme.size) / 13, most, theme));
    const box = { width: Math.max(...lines.map((line) => widthOf(line, theme))) + 4, height: lines.length * lineHeight };
    const centred = Math.min(Math.max(x - box.width / 2, 0), width - box.width);
    const beside = [[x + size + 2, y - box.height / 2], [x - size - 2 - box.width, y - box.height / 2]];
    const upright = [[centred, y + size + 1], [centred, y - size - 1 - box.height]];
    const corners = size ? [...upright, ...(x < width / 2 ? beside.reverse() : beside)] : [[centred, y - box.height / 2], ...upright, ...beside];
    for (const [left, top] of corners) {
      const spot = { ...box, left, top };
      const isInside = left >= 0 && top >= 0 && left + box.width <= width && top + box.height <= height;
      if (!isInside || taken.some((other) => doOverlap(spot, other))) continue;
      taken.push(spot);
      const look = { fill: theme.text, stroke: theme.background, "stroke-width": 3, "paint-order": "stroke" };
      const text = shape(parent, "text", { "text-anchor": "middle", "stroke-linejoin": "round", ...look });
      lines.forEach((line, n) => shape(text, "tspan", { x: left + box.width / 2, y: top + (n + 0.77) * lineHeight }, line));
      return;
    }
  }
}
