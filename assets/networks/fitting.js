// Fitting a network to the room at hand. A fixed layout is stretched; a free one is only zoomed.
const NARROW_COLUMN = 95;
const PHONE_WIDTH = 500;
const FREE_MARGIN = { x: 75, y: 42 };

function fitDrawing(drawing, theme, { width, height, usualHeight }) {
  if (drawing.has_boxes) return fitBoxes(drawing, theme, { width, height });
  const zoom = Math.max(theme.size / 13, 1);
  const isPhone = width < PHONE_WIDTH;
  const columns = new Set(drawing.nodes.map((node) => Math.round(node.x))).size;
  const isCrowded = drawing.flows && columns > 2 && width / columns < NARROW_COLUMN;
  const isTurned = drawing.is_free ? isPhone : isCrowded;
  const nodes = drawing.nodes.map((node) => (isTurned ? { ...node, x: node.y, y: node.x } : { ...node }));
  if (drawing.is_free) return { nodes, edges: drawing.edges, height: height ?? usualHeight ?? 480, isTurned, zoom };
  if (!height) {
    height = usualHeight ?? (drawing.flows ? Math.min(0.85 * spanOf(nodes, "y").length + 100, 640) : 280);
    if (isTurned) height = 84 * columns;
    else if (!drawing.flows && isPhone) height = Math.max(height, Math.min(40 * nodes.length, 760));
    height = Math.round(Math.max(height, drawing.least_height) * zoom);
  }
  const side = Math.min(width / (drawing.flows && columns > 3 && !isTurned ? 2 * columns : 6), 130 * zoom);
  stretch(nodes, "x", width / 2, Math.min(width - 2 * side, 1.8 * zoom * spanOf(nodes, "x").length));
  stretch(nodes, "y", height / 2 - 8 * zoom, Math.min(height - 86 * zoom, 3 * zoom * spanOf(nodes, "y").length));
  for (const node of nodes) node.size *= isPhone ? 0.8 : Math.sqrt(zoom);
  return { nodes, edges: drawing.edges.map((edge) => aroundNodes(edge, nodes)), height, isTurned, zoom };
}

function spanOf(nodes, axis) {
  const values = nodes.map((node) => node[axis]);
  const low = Math.min(...values);
  const high = Math.max(...values);
  return { middle: (low + high) / 2, length: high - low };
}

function stretch(nodes, axis, middle, length) {
  const span = spanOf(nodes, axis);
  for (const node of nodes) node[axis] = middle + (length * (node[axis] - span.middle)) / (span.length || 1);
}

// A straight link through a third node would read as two links.
function aroundNodes(edge, nodes) {
  if (edge.smooth || edge.from === edge.to) return edge;
  const from = nodes.find((node) => node.id === edge.from);
  const to = nodes.find((node) => node.id === edge.to);
  const dx = to.x - from.x;
  const dy = to.y - from.y;
  const length = Math.hypot(dx, dy);
  const isInTheWay = (node) => {
    const along = ((node.x - from.x) * dx + (node.y - from.y) * dy) / length;
    const aside = ((node.x - from.x) * dy - (node.y - from.y) * dx) / length;
    return node !== from && node !== to && along > 0 && along < length && Math.abs(aside) < (node.reach ?? node.size);
  };
  return nodes.some(isInTheWay) ? { ...edge, smooth: { enabled: true, type: "curvedCW", roundness: 0.18 } } : edge;
}

// A free drawing keeps its zoom and its place for as long as all that is new can be seen.
function frameView(scene, before, isResized) {
  const { network, nodes, width, height, zoom } = scene;
  if (!scene.drawing.is_free) return network.moveTo({ position: { x: width / 2, y: height / 2 }, scale: 1 });
  const isNew = ({ id, x, y }) => !before[id] || Math.hypot(before[id].x - x, before[id].y - y) > 2;
  const isInView = (node) => {
    const { x, y } = network.canvasToDOM(node);
    return x > 20 && x < width - 20 && y > 20 && y < height - 20;
  };
  const isKept = !isResized && !nodes.every(isNew) && nodes.filter(isNew).every(isInView);
  if (isKept || !nodes.length) return;
  const across = spanOf(nodes, "x");
  const down = spanOf(nodes, "y");
  const margin = Math.min(FREE_MARGIN.x * zoom, width / 7);
  const scale = Math.min(1.2 * zoom, (width - 2 * margin) / across.length, (height - 2 * FREE_MARGIN.y * zoom) / down.length);
  network.moveTo({ position: { x: across.middle, y: down.middle }, scale });
}
