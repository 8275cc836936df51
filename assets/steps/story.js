// The picture of one step, fitted to the room that it is given. core/views/walkthroughs/story.py has its kinds.
const FAINT = "#8494A4";
const SMALLEST_TYPE = 8;
const LABELS_BESIDE_BARS = 34; // in letters' heights

// The scene has its size already. The picture gets what its key and note leave.
function drawScene(scene, { picture, legend = {}, note }, theme) {
  const room = element(scene, "div", "room");
  const entries = Object.entries(legend);
  const key = entries.length ? element(scene, "p", "key") : null;
  for (const [name, colour] of entries) {
    const entry = element(key, "span");
    element(entry, "span", "", "● ").style.color = colour;
    entry.append(name);
  }
  if (note) element(scene, "p", "note", note);
  for (const text of scene.querySelectorAll(":scope > p")) shrinkText(text, 0.92 * theme.size, 0.16 * scene.clientHeight);
  const only = picture.content?.steps[picture.place].pictures;
  const drawing = only?.length === 1 ? only[0].drawing : picture.drawing;
  if (drawing) drawNetwork(room, drawing, theme, { height: room.clientHeight });
  else if (picture.map) drawStoryMap(room, picture.map, theme);
  else if (picture.bars) drawStoryBars(room, picture.bars, theme);
  else fitWorking(room, picture, theme);
}

function shrinkText(text, largest, height) {
  for (let size = largest; size === largest || size >= SMALLEST_TYPE; size *= 0.94) {
    text.style.fontSize = `${size}px`;
    if (text.offsetHeight <= height) return;
  }
}

// Matrices do not stretch, so they are laid out in a larger room, and scaled down until they fit.
function fitWorking(room, { content, place }, theme) {
  const box = element(room, "div", "fitted");
  const size = 13;
  let scale = theme.size / size;
  const layOut = () => (box.style.width = `${room.clientWidth / scale}px`);
  layOut();
  drawWorking(box, content, place, { ...theme, size });
  while (scale > 0.15 && (scale * box.offsetHeight > room.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1)) {
    scale *= 0.92;
    layOut();
  }
  box.style.top = `${Math.max(room.clientHeight - scale * box.offsetHeight, 0) / 2}px`;
  box.style.transform = `scale(${scale})`;
}

function drawStoryBars(room, { rows, sides }, theme) {
  const grid = element(room, "div", "story-bars");
  grid.classList.toggle("stacked", room.clientWidth < LABELS_BESIDE_BARS * theme.size);
  const values = rows.map((row) => row.value);
  const reach = Math.max(...values.map(Math.abs)) || 1;
  const low = sides ? -reach : Math.min(0, ...values);
  const high = sides ? reach : Math.max(0, ...values);
  const percent = (length) => `${(100 * length) / (high - low || 1)}%`;
  if (sides) {
    const head = element(grid, "div", "sides");
    element(head, "span", "", `← ${sides[0]}`);
    element(head, "span", "", `${sides[1]} →`);
  }
  for (const row of rows) {
    const weight = row.is_strong ? " strong" : "";
    const label = element(grid, "div", `label${weight}`, `${row.label} `);
    if (row.detail) element(label, "small", "", row.detail);
    const track = element(grid, "div", "track");
    const bar = { left: percent(Math.min(row.value, 0) - low), width: percent(Math.abs(row.value)), background: row.colour };
    Object.assign(element(track, "div").style, bar);
    element(track, "div", "zero").style.left = percent(-low);
    element(grid, "div", `amount${weight}`, row.amount);
  }
  shrinkText(grid, 1.15 * theme.size, room.clientHeight);
}

function vector(parent, tag, attributes, text = "") {
  const made = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

function drawStoryMap(room, map, theme) {
  const width = room.clientWidth;
  const height = room.clientHeight;
  const unit = theme.size / 14;
  const svg = vector(room, "svg", { width, height, role: "img", style: `display: block; font: ${theme.size}px ${theme.font}` });
  const place = placing(map, width, height, unit);
  const marks = map.marks.map((mark) => ({ ...mark, ...place(mark.x, mark.y), size: mark.size * unit }));
  const taken = marks.map(({ x, y, size }) => ({ left: x - size, top: y - size, width: 2 * size, height: 2 * size }));
  const page = { svg, width, height, taken, theme };
  const centre = place(0, 0);
  for (const radius of map.rings) {
    const r = place(radius, 0).x - centre.x;
    vector(svg, "circle", { cx: centre.x, cy: centre.y, r, fill: "none", stroke: FAINT, "stroke-opacity": 0.4 });
  }
  for (const { colour, places } of map.crowds) {
    const d = places.map(([x, y]) => place(x, y)).map(({ x, y }) => `M${x} ${y}h0`).join("");
    vector(svg, "path", { d, stroke: colour, "stroke-opacity": 0.55, "stroke-width": 6 * unit, "stroke-linecap": "round" });
  }
  if (map.sides) drawBorder(page, centre.x, map.sides);
  for (const mark of marks.toReversed()) drawMark(svg, mark, theme);
  if (map.arrow) drawMove(page, marks[map.arrow[0]], marks[map.arrow[1]], unit);
  for (const mark of marks) if (mark.label) labelMark(page, mark);
}

// With rings, distances are to be read, so both directions have one scale.
function placing({ marks, crowds, rings, sides }, width, height, unit) {
  const margin = 18 * unit;
  if (rings.length) {
    const scale = (Math.min(width, height) / 2 - margin / 2) / Math.max(...marks.map(({ x, y }) => Math.hypot(x, y)), ...rings);
    return (x, y) => ({ x: width / 2 + scale * x, y: height / 2 - scale * y });
  }
  const points = [...marks.map(({ x, y }) => [x, y]), ...crowds.flatMap((crowd) => crowd.places)];
  const along = (values, start, end) => {
    const low = Math.min(...values);
    const length = Math.max(...values) - low;
    return (value) => start + (end - start) * (length ? (value - low) / length : 0.5);
  };
  const xs = points.map(([x]) => x);
  const reach = Math.max(...xs.map(Math.abs));
  const across = along(sides ? [-reach, reach] : xs, margin, width - margin);
  const up = along(points.map(([, y]) => y), height - margin, sides ? 2.6 * margin : margin);
  return (x, y) => ({ x: across(x), y: up(y) });
}

function drawBorder({ svg, width, height, taken, theme }, x, sides) {
  vector(svg, "path", { d: `M${x} 0V${height}`, stroke: FAINT, "stroke-dasharray": "5 4" });
  [`← ${sides[0]}`, `${sides[1]} →`].forEach((side, place) => {
    const lines = wrapText(side, 0.43 * width, 2, theme);
    const text = vector(svg, "text", { fill: theme.text, "font-weight": 700, "text-anchor": place ? "start" : "end" });
    lines.forEach((line, row) => vector(text, "tspan", { x: x + (place ? 8 : -8), y: (1 + 1.2 * row) * theme.size }, line));
    taken.push({ left: place * x, top: 0, width: width / 2, height: (0.2 + 1.2 * lines.length) * theme.size });
  });
}

function drawMove({ svg, taken, theme }, start, end, unit) {
  const length = Math.hypot(end.x - start.x, end.y - start.y) - end.size;
  if (length <= start.size) return;
  const turn = (Math.atan2(end.y - start.y, end.x - start.x) * 180) / Math.PI;
  const tip = 8 * unit;
  for (let along = 0; along < length; along += tip) {
    const share = along / (length + end.size);
    taken.push({ left: start.x + share * (end.x - start.x) - tip / 2, top: start.y + share * (end.y - start.y) - tip / 2, width: tip, height: tip });
  }
  const d = `M${start.size} 0H${length}m${-tip} ${-0.7 * tip}L${length} 0l${-tip} ${0.7 * tip}`;
  vector(svg, "path", { d, transform: `translate(${start.x} ${start.y})rotate(${turn})`, fill: "none", stroke: theme.text, "stroke-width": 2.5 * unit });
}

function drawMark(svg, { x, y, size, colour, shape: form, name }, theme) {
  const corner = (n) => {
    const radius = n % 2 ? 0.45 * size : size;
    return `${x + radius * Math.sin((n * Math.PI) / 5)},${y - radius * Math.cos((n * Math.PI) / 5)}`;
  };
  const look = form === "hollow star" ? { fill: theme.background, stroke: colour, "stroke-width": 2 } : { fill: colour, stroke: theme.background };
  const outline = form === "dot" ? ["circle", { cx: x, cy: y, r: size, ...look }] : ["polygon", { points: range(10).map(corner).join(" "), ...look }];
  const mark = vector(svg, ...outline);
  if (name) vector(mark, "title", {}, name);
}

// The nearest free place around the mark, with a line to it if that is not close by.
function labelMark({ svg, width, height, taken, theme }, { x, y, size, label, shape: form }) {
  const lineHeight = 1.2 * theme.size;
  const lines = wrapText(label, Math.min(15 * theme.size, 0.36 * width), 3, theme);
  const weight = form === "dot" ? 400 : 700;
  const box = { width: (weight > 400 ? 1.08 : 1) * Math.max(...lines.map((line) => widthOf(line, theme))) + 4, height: lines.length * lineHeight };
  const outward = Math.atan2(y - height / 2, x - width / 2);
  const turns = range(12).map((n) => (n * Math.PI) / 6).sort((a, b) => Math.cos(b - outward) - Math.cos(a - outward));
  for (const gap of [0.3, 1.5, 3, 5, 8, 12]) {
    for (const turn of turns) {
      const distance = size + gap * theme.size;
      const anchor = { x: x + distance * Math.cos(turn), y: y + distance * Math.sin(turn) };
      const side = (value) => (Math.abs(value) < 0.1 ? 0.5 : Number(value < 0));
      const left = Math.max(Math.min(anchor.x - side(Math.cos(turn)) * box.width, width - box.width), 0);
      const spot = { ...box, left, top: anchor.y - side(Math.sin(turn)) * box.height };
      const isInside = anchor.x >= 0 && anchor.x <= width && spot.top >= 0 && spot.top + box.height <= height;
      if (!isInside || taken.some((other) => doOverlap(spot, other))) continue;
      taken.push(spot);
      const edge = `${x + size * Math.cos(turn)} ${y + size * Math.sin(turn)}`;
      vector(svg, "path", { d: `M${edge}L${anchor.x} ${anchor.y}`, stroke: theme.text, "stroke-opacity": 0.6 });
      const look = { fill: theme.text, stroke: theme.background, "stroke-width": 4, "stroke-linejoin": "round", "paint-order": "stroke" };
      const text = vector(svg, "text", { "text-anchor": "middle", "font-weight": weight, ...look });
      lines.forEach((line, row) => vector(text, "tspan", { x: spot.left + box.width / 2, y: spot.top + (row + 0.8) * lineHeight }, line));
      return;
    }
  }
}
