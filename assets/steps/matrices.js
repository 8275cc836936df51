// The matrices of a step, drawn so that pointing at a number marks those that it came from.
const [ABOVE, BELOW, POINTED] = ["37,132,192", "230,159,0", "#D6336C"];
const MOST_NUMBERED = 12;

// A step's pictures, and folded away below them its formula and the matrices on the way.
// `memory.isUnfolded` lasts from step to step.
function drawWorking(panel, { steps, matrices }, place, theme, memory = {}) {
  const step = steps[place];
  const pictures = element(panel, "div", "pictures");
  const readout = element(panel, "p", "readout");
  const fold = element(panel, "details");
  element(fold, "summary", "", "The formula, with this example's numbers");
  element(fold, "p", "formula", step.formula);
  const worked = element(fold, "div", "worked");
  const working = element(fold, "div", "pictures");
  fold.hidden = !step.formula;
  const grids = new Map();
  const work = (cell) => {
    worked.replaceChildren();
    for (const line of workedLines(matrices, cell, place)) element(worked, "p", "formula", line);
  };
  const point = (cell) => {
    const marked = markedBy(matrices, cell, grids, place);
    for (const [id, grid] of grids) grid.mark(marked.get(id) ?? [], id === cell[0] ? cell : null);
    readout.textContent = describe(matrices, cell) + (marked.size ? " The outlined numbers are those that it came from." : "");
    work(cell);
  };
  let term; // a sign stays on the line of the picture that follows it
  for (const picture of step.pictures) {
    term ??= element(pictures, "div", picture.drawing ? "drawing" : "term");
    if (picture.sign) element(term, "span", "sign", picture.sign);
    else if (picture.drawing) drawNetwork(term, picture.drawing, theme);
    else grids.set(picture.matrix, drawMatrix(term, matrices, picture.matrix, point));
    if (!picture.sign) term = null;
  }
  const last = [...grids.keys()].at(-1);
  if (last !== undefined) {
    readout.textContent = "Point at a number, or tap it, to see where it came from.";
    work([last, matrices[last].shape[0] - 1, 0]);
  }
  fold.ontoggle = () => {
    memory.isUnfolded = fold.open;
    matrices.forEach(({ title, step: own, values, operation }, id) => {
      const isDrawable = title && (values || VIEWS.includes(operation));
      if (fold.open && isDrawable && own === place && !grids.has(id)) grids.set(id, drawMatrix(element(working, "div", "term"), matrices, id, point));
    });
  };
  fold.open = Boolean(memory.isUnfolded);
}

// By drawn matrix, the cells that a cell came from, looking through the matrices that are not drawn.
function markedBy(matrices, cell, grids, step) {
  const [marked, seen, waiting] = [new Map(), new Set(), sourcesOf(matrices, cell)];
  const mark = (source) => marked.set(source[0], marked.get(source[0]) ?? []).get(source[0]).push(source);
  while (waiting.length) {
    const source = waiting.pop();
    if (seen.has(`${source}`)) continue;
    seen.add(`${source}`);
    const { step: own, operation } = matrices[source[0]];
    if (grids.get(source[0])?.isVisible()) mark(source);
    else if (own === step || VIEWS.includes(operation)) waiting.push(...sourcesOf(matrices, source));
  }
  // A drawn matrix may be the first rows of the one that was used.
  for (const [id, grid] of grids) {
    if (matrices[id].operation !== "part" || id === cell[0] || !grid.isVisible()) continue;
    for (const own of cellsOf(matrices, id)) if (seen.has(`${sourcesOf(matrices, own)[0]}`)) mark(own);
  }
  return marked;
}

function cellsOf(matrices, id) {
  const [height, width] = matrices[id].shape;
  return range(height * width).map((place) => [id, Math.floor(place / width), place % width]);
}

function describe(matrices, cell) {
  const { title, rows, columns, form, shape } = matrices[cell[0]];
  const place = [rows?.[cell[1]] ?? (shape[0] > 1 && `row ${cell[1] + 1}`), columns?.[cell[2]] ?? `number ${cell[2] + 1}`];
  return `${title} (${place.filter(Boolean).join(", ")}): ${written(valueOf(matrices, cell), form)}.`;
}

// The cell's formula, then that of the first number in it that this step has computed, and so on.
function workedLines(matrices, cell, step) {
  const lines = [describe(matrices, cell)];
  for (let own = originOf(matrices, cell); own && lines.length < 7; ) {
    const formula = formulaOf(matrices, own);
    if (!formula) return lines[1] ? lines : [...lines, "This number is learned or read from the data."];
    const line = `${written(valueOf(matrices, own))} = ${formula}`;
    if (formula.includes(" ") || formula.includes("(")) lines.push(line);
    const sources = sourcesOf(matrices, own).map((source) => originOf(matrices, source));
    own = sources.find(([id]) => matrices[id].step === step && matrices[id].inputs.length);
  }
  return lines;
}

function drawMatrix(parent, matrices, id, point) {
  const { title, columns, shape } = matrices[id];
  const figure = element(parent, "figure");
  element(figure, "figcaption", "", title);
  const cells = cellsOf(matrices, id);
  const largest = cells.reduce((most, cell) => Math.max(most, Math.abs(valueOf(matrices, cell)) % Infinity || 0), 1e-12);
  const colourOf = (value, strength) => `rgba(${value < 0 ? BELOW : ABOVE},${Number.isFinite(value) ? (strength * Math.abs(value)) / largest : 0})`;
  const isNumbered = columns && shape[1] <= MOST_NUMBERED && shape[0] <= 2 * MOST_NUMBERED;
  const mark = (isNumbered ? drawNumbers : drawStripes)(figure, matrices, cells, colourOf, point);
  figure.dataset.matrix = id;
  return { mark, isVisible: () => !figure.closest("details:not([open])") };
}

function drawNumbers(figure, matrices, cells, colourOf, point) {
  const { rows, columns, form } = matrices[cells[0][0]];
  const table = element(figure, "table", columns.length > 2 ? "upright" : "");
  const head = element(table, "tr");
  for (const name of ["", ...columns]) element(element(head, "th"), "span", "", name);
  const boxes = cells.map((cell) => {
    if (!cell[2]) element(element(table, "tr"), "th", "", rows?.[cell[1]] ?? "");
    const value = valueOf(matrices, cell);
    const box = element(table.lastChild, "td", "", value === -Infinity ? "–" : written(value, form));
    box.style.background = colourOf(value, 0.5);
    box.tabIndex = 0;
    box.onpointerenter = box.onfocus = () => point(cell);
    return box;
  });
  return (marked, pointed) => {
    for (const box of boxes) box.className = "";
    for (const [, row, column] of marked) boxes[row * columns.length + column].className = "source";
    if (pointed) boxes[pointed[1] * columns.length + pointed[2]].className = "pointed";
  };
}

function drawStripes(figure, matrices, cells, colourOf, point) {
  const [id] = cells[0];
  const { rows, shape } = matrices[id];
  const isNamed = rows && rows.length <= 2 * MOST_NUMBERED;
  const strip = element(figure, "div", isNamed ? "stripes named" : "stripes");
  if (isNamed) for (const name of rows) element(strip, "span", "", name);
  const canvas = element(strip, "canvas");
  const [width, height] = [Math.max(Math.floor(768 / shape[1]), 2), shape[0] > 2 * MOST_NUMBERED ? 6 : 48];
  Object.assign(canvas, { width: width * shape[1], height: height * shape[0] });
  canvas.style.gridRow = `1 / ${isNamed ? shape[0] + 1 : 2}`;
  canvas.style.minHeight = `${Math.min(22 * shape[0], isNamed ? 999 : 200)}px`;
  canvas.onpointermove = canvas.onpointerdown = ({ offsetX, offsetY }) => {
    const within = (offset, size, count) => Math.min(Math.max(Math.floor((offset / size) * count), 0), count - 1);
    point([id, within(offsetY, canvas.clientHeight, shape[0]), within(offsetX, canvas.clientWidth, shape[1])]);
  };
  const context = canvas.getContext("2d");
  const boxOf = ([, row, column]) => [column * width, row * height, width, height * (height > 6 ? 0.9 : 1)];
  const mark = (marked, pointed) => {
    context.clearRect(0, 0, canvas.width, canvas.height);
    for (const cell of cells) {
      context.fillStyle = colourOf(valueOf(matrices, cell), 1);
      context.fillRect(...boxOf(cell));
    }
    Object.assign(context, { strokeStyle: POINTED, lineWidth: 2 });
    for (const cell of marked) context.strokeRect(...boxOf(cell));
    context.lineWidth = 6;
    if (pointed) context.strokeRect(...boxOf(pointed));
    canvas.dataset.marked = marked.length;
  };
  mark([], null);
  return mark;
}
