// Every network of the app, the talk and the report. vis-network draws the nodes and links, and
// takes the gestures. The labels lie over it, so that they keep their size and never overlap.
const SVG = "http://www.w3.org/2000/svg";
// In milliseconds. If the first click of a double one were answered, the second would wait for it.
const SECOND_CLICK = 200;
const TOOLTIP_STYLE = `
  position: absolute; z-index: 5; max-width: 280px; padding: 2px 8px; visibility: hidden;
  pointer-events: none; white-space: pre-wrap; overflow-wrap: anywhere; border-radius: 4px;
  color: var(--network-background); background: var(--network-text);`;

function shape(parent, tag, attributes = {}, text = "") {
  const element = parent.appendChild(document.createElementNS(SVG, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

// `height` is exact, while `usualHeight` gives way to what a narrow page needs.
// Drawing into the same holder again updates the picture in place.
function drawNetwork(holder, drawing, theme, { height, usualHeight, onClick, onGesture } = {}) {
  const scene = holder.scene?.frame.parentNode === holder ? holder.scene : newScene(holder);
  const width = holder.clientWidth;
  const legend = layOutLegend(drawing.legend, width, theme);
  const fitted = fitDrawing(drawing, theme, { width, height: height && height - legend.height, usualHeight });
  const before = scene.network.getPositions();
  const isResized = scene.width !== width || scene.height !== fitted.height;
  Object.assign(scene, fitted, { drawing, theme, width, legend, onClick, onGesture });
  const wholeHeight = fitted.height + legend.height;
  scene.frame.style.cssText = `
    position: relative; height: ${wholeHeight}px; font: ${theme.size}px ${theme.font};
    --network-text: ${theme.text}; --network-background: ${theme.background};`;
  scene.frame.classList.toggle("is-fixed", !drawing.is_free);
  scene.overlay.setAttribute("width", width);
  scene.overlay.setAttribute("height", wholeHeight);
  scene.isComplete = false; // vis-network redraws after each of these changes
  replaceItems(scene.nodeSet, fitted.nodes.map((node) => (node.box ? boxForVis(node) : nodeForVis(node, theme))));
  replaceItems(scene.edgeSet, fitted.edges);
  setOptions(scene, { ...drawing.options, width: `${width}px`, height: `${fitted.height}px` });
  scene.network.setSize(`${width}px`, `${fitted.height}px`);
  scene.network.unselectAll();
  hideTooltip(scene);
  frameView(scene, before, isResized);
  scene.isComplete = true;
  scene.labelled = null;
  scene.network.redraw();
  return scene;
}

// vis-network goes over all that it has for any options, even the same.
function setOptions(scene, options) {
  const wanted = JSON.stringify(options);
  if (scene.options !== wanted) scene.network.setOptions(options);
  scene.options = wanted;
}

function newScene(holder) {
  forgetLostScenes();
  const frame = holder.appendChild(document.createElement("div"));
  frame.className = "network-frame";
  const canvas = frame.appendChild(document.createElement("div"));
  const overlay = shape(frame, "svg", { role: "group" });
  overlay.style.cssText = "position: absolute; top: 0; left: 0; pointer-events: none";
  const nodeSet = new vis.DataSet();
  const edgeSet = new vis.DataSet();
  const network = new vis.Network(canvas, { nodes: nodeSet, edges: edgeSet }, { autoResize: false, physics: false });
  const scene = { frame, overlay, nodeSet, edgeSet, network, wrapped: new Map() };
  network.on("afterDrawing", () => scene.isComplete && drawOverlay(scene));
  listenToGestures(scene);
  window.pathlensScenes.push(scene);
  holder.scene = scene;
  return scene;
}

// vis-network listens on the window, and so would outlive its page.
function forgetLostScenes() {
  if (!window.pathlensScenes) {
    const style = document.head.appendChild(document.createElement("style"));
    style.textContent = `
      .network-frame .vis-network { outline: none; overflow: visible !important }
      .network-frame.is-fixed canvas { touch-action: pan-y !important }
      .network-frame div.vis-tooltip { ${TOOLTIP_STYLE} }`;
  }
  const scenes = window.pathlensScenes ?? [];
  const isInUse = (scene) => scene.frame.isConnected || scene.isKept;
  for (const scene of scenes) {
    if (!isInUse(scene)) scene.network.destroy();
  }
  window.pathlensScenes = scenes.filter(isInUse);
}

// vis-network leaves it standing when its node goes, or the pointer leaves.
function hideTooltip({ frame }) {
  frame.querySelector(".vis-tooltip")?.style.setProperty("visibility", "hidden");
}

function replaceItems(set, items) {
  set.clear();
  set.add(items);
}

function nodeForVis({ label, color, is_hollow, is_ringed, ...node }, theme) {
  const look = { background: is_hollow ? theme.background : color, border: is_ringed ? theme.text : color };
  const borderWidth = is_ringed ? 3 : 2;
  return {
    ...node,
    color: { ...look, highlight: { ...look, border: theme.text }, hover: { ...look, border: theme.text } },
    borderWidth,
    borderWidthSelected: borderWidth,
  };
}

function listenToGestures(scene) {
  const { network, frame } = scene;
  const tell = (gesture) => scene.onGesture?.(gesture);
  scene.choose = (node) => {
    scene.onClick?.(node);
    tell({ kind: "click", node });
  };
  network.on("click", ({ nodes, edges, event }) => {
    if (event.tapCount > 1 || event.type === "press") return; // vis-network calls a long press a click too
    scene.clicked = nodes[0]; // the page may have moved by the second click
    if (nodes.length && event.srcEvent.shiftKey && scene.onGesture) tell({ kind: "second", node: nodes[0] });
    else if (nodes.length && scene.drawing.is_free) scene.waiting = setTimeout(scene.choose, SECOND_CLICK, nodes[0]);
    else if (nodes.length) scene.choose(nodes[0]);
    else if (edges.length) tell({ kind: "link", link: edges[0] });
  });
  network.on("doubleClick", () => {
    clearTimeout(scene.waiting);
    if (scene.clicked && scene.drawing.is_free) tell({ kind: "expand", node: scene.clicked });
  });
  // A press counts as long only when it ends, since a drag may begin with one.
  network.on("hold", ({ nodes }) => (scene.held = nodes[0]));
  network.on("dragStart", () => (scene.held = null));
  network.on("release", ({ event }) => {
    const node = scene.held;
    scene.held = null;
    const meansASecond = event.pointerType === "touch" || event.srcEvent.shiftKey;
    if (node && meansASecond && scene.onGesture) tell({ kind: "second", node });
    else if (node) scene.choose(node);
  });
  network.on("dragEnd", ({ nodes }) => {
    if (!nodes.length || !scene.drawing.is_free) return;
    const { x, y } = network.getPosition(nodes[0]);
    tell({ kind: "move", node: nodes[0], place: scene.isTurned ? [y, x] : [x, y] });
  });
  network.on("hoverNode", () => (frame.style.cursor = scene.onClick || scene.onGesture ? "pointer" : "grab"));
  network.on("hoverEdge", () => (frame.style.cursor = scene.onGesture ? "pointer" : ""));
  for (const end of ["blurNode", "blurEdge"]) network.on(end, () => (frame.style.cursor = ""));
  frame.addEventListener("pointerleave", () => hideTooltip(scene));
  // Over a small drawing the wheel scrolls the page, and zooms only with Ctrl or a pinch.
  const leaveToThePage = (event) => scene.drawing.is_free || event.ctrlKey || event.stopPropagation();
  frame.addEventListener("wheel", leaveToThePage, { capture: true });
}
