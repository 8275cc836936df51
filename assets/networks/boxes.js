// A network of boxes with text in them, such as a database's tables. vis-network draws the links and
// takes the clicks on them. The boxes, the arrowheads and the links' labels lie over it.
const BOX_ROW = { least: 86, most: 125, together: 430 };
const BOX_PADDING = 6;
const BOX_LINE = 1.25;
const BOLD = 1.08;
const BOX_LOOP = 15;
// Where a label is tried, as shares of its link's length.
const ALONG_A_LINK = [0.5, 0.44, 0.56, 0.38, 0.62, 0.32, 0.68, 0.26, 0.74, 0.2, 0.8];

function fitBoxes(drawing, theme, { width, height }) {
  const zoom = Math.max(theme.size / 13, 1);
  const isPhone = width < PHONE_WIDTH;
  const nodes = drawing.nodes.map((node) => (isPhone ? { ...node, x: node.narrow[0], y: node.narrow[1] } : { ...node }));
  const columns = spanOf(nodes, "x").length + 1;
  const rows = spanOf(nodes, "y").length + 1;
  const above = drawing.edges.some(({ from, to }) => from === to) ? 26 * zoom : 0;
  const usualRow = Math.min(Math.max(BOX_ROW.together / rows, BOX_ROW.least), BOX_ROW.most);
  height ??= Math.round(rows * usualRow * zoom + above);
  const cellWidth = Math.min(width / columns, 250 * zoom);
  const cellHeight = Math.min((height - above) / rows, 150 * zoom);
  const font = { ...theme, size: Math.min(theme.size, cellHeight / 6.6, cellWidth / 10.2) };
  stretch(nodes, "x", width / 2, cellWidth * (columns - 1));
  stretch(nodes, "y", (height + above) / 2, cellHeight * (rows - 1));
  const widest = (isPhone ? 0.92 : 0.8) * cellWidth;
  for (const node of nodes) Object.assign(node, boxAround(node, widest, font));
  const edges = drawing.edges.map((edge) => (edge.from === edge.to ? overItsBox(edge) : aroundNodes(edge, nodes)));
  return { nodes, edges, height, isTurned: false, zoom, font };
}

function boxAround({ lines: [title, ...details], is_round }, widest, font) {
  const padding = is_round ? font.size : BOX_PADDING;
  const room = widest - 2 * padding;
  // A name such as order_items breaks after its underscore.
  const pieces = wrapText(title.replaceAll("_", "_ "), room / BOLD, details.length > 2 ? 1 : 2, font);
  const heading = widthOf(title, font) * BOLD <= room ? [title] : pieces.map((piece) => piece.replaceAll("_ ", "_"));
  const rest = details.map((line) => wrapText(line, room, 1, font)[0]);
  const widths = [...heading.map((line) => widthOf(line, font) * BOLD), ...rest.map((line) => widthOf(line, font))];
  const width = Math.max(...widths, 3 * font.size) + 2 * padding;
  const height = widths.length * BOX_LINE * font.size + BOX_PADDING;
  return { box: { width, height, heading, rest }, size: 0.4 * font.size, reach: 0.6 * height };
}

// vis-network cannot draw a loop on a box.
function overItsBox({ smooth, ...edge }) {
  const size = BOX_LOOP * (1 + 2 * (smooth?.roundness ?? 0));
  return { ...edge, hidden: true, selfReference: { size } };
}

// The links end on a point behind the box.
function boxForVis({ id, x, y }) {
  return { id, x, y, shape: "dot", size: 1 };
}

function drawBoxes(scene, nodes) {
  const taken = nodes.map(outlineOf);
  const edges = edgesOnScreen(scene, nodes);
  for (const edge of edges) (edge.loop ? drawLoop : drawArrowhead)(scene.overlay, edge);
  for (const node of nodes) drawBox(scene, node);
  // A short link has the fewest places for its label.
  const lengthOf = ({ start, end }) => (start ? Math.hypot(end.x - start.x, end.y - start.y) : 0);
  for (const edge of edges.sort((a, b) => lengthOf(a) - lengthOf(b))) drawLinkLabel(scene, edge, taken);
}

function outlineOf({ x, y, box: { width, height } }) {
  return { left: x - width / 2, top: y - height / 2, width, height };
}

function drawBox(scene, node) {
  const { theme, font } = scene;
  const { left, top, width, height } = outlineOf(node);
  const mark = markOf(scene, node);
  mark.removeAttribute("opacity"); // the links would show through
  if (scene.onGesture) takeClicks(mark, () => scene.choose(node.id));
  const outline = { x: left, y: top, width, height, rx: node.is_round ? height / 2 : 5 };
  shape(mark, "rect", { ...outline, fill: theme.background });
  const content = shape(mark, "g", { opacity: node.opacity });
  const border = { stroke: node.is_ringed ? theme.text : node.color, "stroke-width": node.is_ringed ? 2.5 : 1.2 };
  shape(content, "rect", { ...outline, ...border, fill: node.color, "fill-opacity": 0.1 });
  const inset = node.is_round ? 0.15 * height : 1;
  if (!node.is_hollow) drawSymbol(content, { ...node, x: left + inset, y: top + inset, is_ringed: false, opacity: 1 }, theme);
  const text = shape(content, "text", { "text-anchor": "middle", "font-size": font.size, fill: theme.text });
  [...node.box.heading, ...node.box.rest].forEach((line, number) => {
    const y = top + BOX_PADDING / 2 + (number + 0.78) * BOX_LINE * font.size;
    shape(text, "tspan", { x: node.x, y, "font-weight": number < node.box.heading.length ? 600 : 400 }, line);
  });
}

function pointAlong({ start, via, end }, share) {
  const at = (axis) => (1 - share) ** 2 * start[axis] + 2 * share * (1 - share) * via[axis] + share ** 2 * end[axis];
  return { x: at("x"), y: at("y") };
}

function drawLoop(parent, { loop, width, color, dashes }) {
  const look = { stroke: color.color, opacity: color.opacity, "stroke-width": width, "stroke-dasharray": dashes?.join(" ") ?? "none" };
  shape(parent, "circle", { cx: loop.x, cy: loop.y, r: loop.size, fill: "none", ...look });
}

function drawArrowhead(parent, edge) {
  const box = outlineOf(edge.end);
  let share = 1;
  while (share > 0.3 && doOverlap(spotAround(pointAlong(edge, share), 2, 2), box)) share -= 0.005;
  const tip = pointAlong(edge, share);
  const before = pointAlong(edge, share - 0.02);
  const turn = (Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI;
  const transform = `translate(${tip.x} ${tip.y})rotate(${turn})`;
  shape(parent, "path", { d: "M1 0-7-4v8z", fill: edge.color.color, opacity: edge.color.opacity, transform });
}

function spotAround({ x, y }, width, height) {
  return { left: x - width / 2, top: y - height / 2, width, height };
}

// The first of its labels that finds room. If none does, the tooltip has to do.
function drawLinkLabel(scene, edge, taken) {
  const font = { ...scene.font, size: 0.9 * scene.font.size };
  const { loop } = edge;
  const points = loop
    ? [0, 1, -1].map((side) => ({ x: loop.x + side * 4 * font.size, y: loop.y - loop.size - 0.6 * font.size }))
    : ALONG_A_LINK.map((share) => pointAlong(edge, share));
  if (!loop) points.push(...[-1, 1].map((side) => ({ x: edge.middle.x, y: edge.middle.y + side * 2.6 * font.size })));
  for (const label of edge.labels ?? []) {
    const spots = points.map((point) => spotAround(point, widthOf(label, font) * BOLD + 3, 1.15 * font.size));
    const isInside = ({ left, top, width }) => left >= 0 && top >= 0 && left + width <= scene.width;
    const spot = spots.find((one) => isInside(one) && !taken.some((other) => doOverlap(one, other)));
    if (!spot) continue;
    taken.push(spot);
    const mark = linkMark(scene, edge);
    shape(mark, "rect", { x: spot.left, y: spot.top, width: spot.width, height: spot.height, rx: 3, fill: scene.theme.background });
    const look = { "text-anchor": "middle", "font-size": font.size, "font-weight": edge.is_stressed ? 700 : 400, fill: scene.theme.text };
    shape(mark, "text", { x: spot.left + spot.width / 2, y: spot.top + 0.8 * spot.height, ...look }, label);
    return;
  }
}

// A label is easier to hit than a line, and keys can reach it.
function linkMark(scene, { id, title }) {
  const mark = shape(scene.overlay, "g", { class: "link", "data-id": id });
  shape(mark, "title", {}, title);
  if (!scene.onGesture) return mark;
  const choose = () => scene.onGesture({ kind: "link", link: id });
  mark.setAttribute("role", "button");
  mark.setAttribute("tabindex", 0);
  takeClicks(mark, choose);
  mark.onkeydown = ({ key }) => key === "Enter" && choose();
  return mark;
}

function takeClicks(mark, choose) {
  mark.style.cssText = "pointer-events: all; cursor: pointer";
  mark.onclick = ({ detail }) => detail < 2 && choose();
}
