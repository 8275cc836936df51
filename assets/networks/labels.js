// The text over a network: its labels, its legend, and a mark for each node that keys can reach.
// By turns, the widths and numbers of lines that a label is tried in.
const WRAPPINGS = [[170, 2], [110, 3], [78, 3], [78, 2], [60, 2], [60, 1]];
const LOOP = 14;

function drawOverlay(scene) {
  const nodes = nodesOnScreen(scene);
  const state = JSON.stringify(nodes.map(({ x, y }) => [x, y]));
  if (scene.labelled === state) return;
  scene.labelled = state;
  const { overlay, width, height, theme } = scene;
  overlay.replaceChildren();
  if (scene.drawing.has_boxes) return drawBoxes(scene, nodes);
  const shown = nodes.filter(({ x, y }) => x >= 0 && x <= width && y >= 0 && y <= height);
  const edges = edgesOnScreen(scene, nodes);
  const loops = edges.filter((edge) => edge.loop).map((edge) => ({ ...edge.loop, label: edge.note }));
  const taken = [...shown, ...loops].map(({ x, y, size }) => ({ left: x - size, top: y - size, width: 2 * size, height: 2 * size }));
  const room = { width, height, taken, theme, wrapped: scene.wrapped };
  for (const loop of loops) {
    if (loop.label) drawLabel(overlay, loop, room, [[-1, 1]]);
  }
  for (const node of shown.sort((a, b) => (b.rank ?? 0) - (a.rank ?? 0) || b.size - a.size)) {
    drawLabel(markOf(scene, node), node, room, directionsOfLinks(node, edges));
  }
  for (const { middle, arrows, note } of edges) {
    if (middle && note) drawLabel(overlay, { ...middle, size: arrows ? 7 : 0, label: note }, room, []);
  }
  drawLegend(overlay, scene);
}

function nodesOnScreen({ network, nodes }) {
  const places = network.getPositions();
  return nodes.map((node) => ({ ...node, ...network.canvasToDOM(places[node.id]), size: node.size * network.getScale() }));
}

function edgesOnScreen({ network, edges }, nodes) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  return edges.map((edge) => {
    const start = byId.get(edge.from);
    const end = byId.get(edge.to);
    if (start === end && start.box) {
      return { ...edge, loop: { x: start.x, y: start.y - start.box.height / 2, size: edge.selfReference.size } };
    }
    if (start === end) {
      const reach = start.size / Math.SQRT2;
      return { ...edge, loop: { x: start.x + reach, y: start.y - reach, size: LOOP * network.getScale() } };
    }
    const halfway = { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 };
    const via = edge.smooth ? network.canvasToDOM(network.body.edges[edge.id].edgeType.getViaNode()) : halfway;
    return { ...edge, start, end, via, middle: { x: (halfway.x + via.x) / 2, y: (halfway.y + via.y) / 2 } };
  });
}

function directionsOfLinks(node, edges) {
  const own = edges.filter(({ start, end }) => start === node || end === node);
  return own.map(({ via }) => [via.x - node.x, via.y - node.y]);
}

// Below is the usual side, and one without a link is better.
function sidesFor(links) {
  const crossings = ([x, y]) => links.filter(([dx, dy]) => dx * x + dy * y > (x ? 0.85 : 0.3) * Math.hypot(dx, dy)).length;
  return [[0, 1], [0, -1], [1, 0], [-1, 0]].sort((a, b) => crossings(a) - crossings(b));
}

function markOf(scene, { id, x, y, size, title, opacity }) {
  const mark = shape(scene.overlay, "g", { class: "node", "data-id": id, opacity: Math.max(opacity ?? 1, 0.5) });
  shape(mark, "title", {}, title);
  shape(mark, "circle", { cx: x, cy: y, r: size, fill: "none" });
  if (scene.onClick || scene.onGesture) {
    mark.setAttribute("role", "button");
    mark.setAttribute("tabindex", 0);
    mark.onkeydown = ({ key }) => key === "Enter" && scene.choose(id);
  }
  return mark;
}

// The first of several places and wrappings that hides nothing. If there is none, the tooltip has to do.
function drawLabel(parent, { x, y, size, label }, room, links) {
  const { width, height, taken, theme } = room;
  const sides = size ? sidesFor(links) : [[0, 0], ...sidesFor(links)];
  const lineHeight = 1.3 * theme.size;
  for (const wrapping of WRAPPINGS) {
    const { lines, widest, breaksAWord } = wrappedLabel(label, wrapping, room);
    if (breaksAWord && wrapping !== WRAPPINGS[0]) continue;
    const box = { width: widest + 4, height: lines.length * lineHeight };
    const centred = Math.min(Math.max(x - box.width / 2, 0), width - box.width);
    for (const [across, down] of sides) {
      const left = across ? x - box.width / 2 + across * (size + 2 + box.width / 2) : centred;
      const top = y - box.height / 2 + down * (size + 1 + box.height / 2);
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

// Remembered, since the labels are placed anew for each frame of a drag.
function wrappedLabel(label, [width, most], { theme, wrapped }) {
  const key = `${theme.size} ${width} ${most} ${label}`;
  if (!wrapped.has(key)) {
    const lines = label.split("\n").flatMap((line) => wrapText(line, (width * theme.size) / 13, most, theme));
    const widest = Math.max(...lines.map((line) => widthOf(line, theme)));
    const words = label.split(/\s/);
    const breaksAWord = words[1] && lines.slice(0, -1).some((line) => !words.includes(line.split(" ").at(-1)));
    wrapped.set(key, { lines, widest, breaksAWord });
  }
  return wrapped.get(key);
}

function layOutLegend(entries, width, theme) {
  const lineHeight = 1.6 * theme.size;
  let x = 0;
  let row = 0;
  const placed = entries.map((entry) => {
    const [label] = wrapText(entry.label, width - 3 * theme.size, 1, theme);
    const length = widthOf(label, theme) + 2.6 * theme.size;
    if (x && x + length > width) {
      x = 0;
      row += 1;
    }
    x += length;
    return { ...entry, label, x: x - length + 0.7 * theme.size, y: (row + 0.6) * lineHeight };
  });
  return { entries: placed, height: entries.length ? Math.ceil((row + 1.2) * lineHeight) : 0 };
}

function drawLegend(svg, { legend, height, theme }) {
  const group = shape(svg, "g", { class: "legend" });
  for (const entry of legend.entries) {
    const y = height + entry.y;
    drawSymbol(group, { ...entry, y, size: 0.42 * theme.size }, theme);
    shape(group, "text", { x: entry.x + 0.8 * theme.size, y: y + 0.35 * theme.size, fill: theme.text }, entry.label);
  }
}

// A node's shape as vis-network draws it, for the legend and the downloads.
function drawSymbol(parent, { x, y, size, color, opacity, is_hollow, is_ringed, shape: kind }, theme) {
  const look = {
    fill: is_hollow ? theme.background : color,
    stroke: is_ringed ? theme.text : color,
    "stroke-width": is_ringed ? 3 : 1.5,
    opacity: opacity ?? 1,
  };
  const corners = {
    line: [[-1.3, -0.2], [1.3, -0.2], [1.3, 0.2], [-1.3, 0.2]],
    square: [[-1, -1], [1, -1], [1, 1], [-1, 1]],
    diamond: [[0, -1], [1, 0], [0, 1], [-1, 0]],
    triangle: [[0, -1], [1.15, 1], [-1.15, 1]],
    triangleDown: [[0, 1], [1.15, -1], [-1.15, -1]],
    hexagon: cornersAround(6, () => 1),
    star: cornersAround(10, (place) => (place % 2 ? 0.5 : 1.1)),
  }[kind];
  if (!corners) return shape(parent, "circle", { cx: x, cy: y, r: size, ...look });
  const points = corners.map(([dx, dy]) => `${x + dx * size},${y + dy * size}`).join(" ");
  return shape(parent, "polygon", { points, ...look });
}

function cornersAround(count, reachOf) {
  return Array.from({ length: count }, (_, place) => {
    const angle = (2 * Math.PI * place) / count;
    return [reachOf(place) * Math.sin(angle), -reachOf(place) * Math.cos(angle)];
  });
}
