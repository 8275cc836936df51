// One slide of core/talk/slides.py, fitted to the room that it is given. It never scrolls.
// It needs the scripts that draw charts, networks and steps, and slide.css.
const LETTERS_ACROSS = { level: 64, upright: 26 };
// The largest shares of a slide's height that its texts may take from the picture.
const SHARES = { headline: 0.24, line: 0.15, note: 0.09 };
const CHART_TYPE = 13; // pixels; a figure's margins and marks are made for it
const SMALLEST_CHART_SCALE = 0.55;
const MOST_WRAPPED_ROWS = 10; // with more, a long label is cut short, so that the type stays large

// `ready` resolves once the picture is whole. `count`, `first` and `show` are of the slide's own steps.
function drawSlide(parent, slide) {
  const frame = element(parent, "article", `slide ${slide.kind}`);
  const width = frame.clientWidth;
  const height = frame.clientHeight;
  const isUpright = height > width;
  const unit = isUpright ? Math.min(width / LETTERS_ACROSS.upright, height / 44) : width / LETTERS_ACROSS.level;
  frame.classList.toggle("upright", isUpright);
  frame.style.fontSize = `${unit}px`;

  const [lead, rest] = slide.headline;
  const headline = element(frame, "header", "headline");
  element(headline, "h2", "", lead);
  if (rest) element(headline, "p", "", ` ${rest}`);
  const picture = element(frame, "div", "picture");
  const note = element(frame, "p", "remark", slide.note);
  const line = element(frame, "p", "line", slide.line);
  shrinkText(headline, unit, (slide.kind === "title" ? 2 : 1) * SHARES.headline * height);
  shrinkText(line, 1.08 * unit, SHARES.line * height);
  shrinkText(note, 0.78 * unit, SHARES.note * height);

  const theme = { ...themeOf(frame), size: 0.92 * unit };
  const draw = slide.picture && PICTURES[slide.picture.type];
  return { frame, count: 1, first: 0, show: () => {}, ...draw?.(picture, slide.picture, theme) };
}

const PICTURES = {
  chart: slideChart,
  table: slideTable,
  lists: slideLists,
  network(room, { drawing }, theme) {
    drawNetwork(room, drawing, theme, { height: room.clientHeight });
  },
  steps(room, { content, first }, theme) {
    const steps = drawSteps(room, JSON.parse(content), theme, { first, height: room.clientHeight });
    return { ...steps, first: Math.min(first, steps.count - 1) };
  },
};

// It is drawn small and scaled up, so that its marks and margins grow with its type.
function slideChart(holder, { figure: written, legend }, theme) {
  const room = element(holder, "div", "room");
  const key = element(holder, "p", "key");
  for (const [name, colour] of legend) {
    const entry = element(key, "span");
    element(entry, "span", "", "● ").style.color = colour;
    entry.append(name);
  }
  shrinkText(key, 0.92 * theme.size, 0.16 * holder.clientHeight);

  const figure = JSON.parse(written);
  const { layout } = figure;
  const small = { ...theme, size: CHART_TYPE };
  let scale = Math.max(theme.size / CHART_TYPE, 1);
  const fits = () => scale * neededHeight(figure, room.clientWidth / scale, small) <= room.clientHeight;
  while (!fits() && scale > SMALLEST_CHART_SCALE) scale *= 0.96;
  layout.width = Math.floor(room.clientWidth / scale);
  layout.height = Math.floor(room.clientHeight / scale);
  delete layout.meta?.narrow?.height;
  if (legend.length) layout.showlegend = false;
  // A finger that moves is a swipe. A mouse may move a map about.
  const canPan = layout.dragmode === "lasso" && layout.width >= NARROW && matchMedia("(pointer: fine)").matches;
  if (!layout.scene) layout.dragmode = canPan ? "pan" : false;

  const chart = element(room, "div", canPan || layout.scene ? "plot movable" : "plot");
  chart.style.width = `${layout.width}px`;
  chart.magnified = scale;
  chart.onclick = (event) => chart.hasFlatDots && showName(chart, event); // a finger cannot hover
  const ready = drawChart(chart, figure, small, "slide");
  // A legend of several rows has made it higher.
  const fitting = Math.min(scale, room.clientHeight / chart.offsetHeight);
  chart.style.left = `${(room.clientWidth - fitting * layout.width) / 2}px`;
  chart.style.transform = `scale(${fitting})`;
  return { ready };
}

// The height below which a figure's labels would collide, or be thinned out.
function neededHeight({ data, layout }, width, theme) {
  const lineHeight = 1.3 * theme.size;
  const mostLines = (texts, room, most) => Math.max(...texts.map((text) => wrapText(text, room, most, theme).length));
  const aboveBars = data.filter(isAboveBars).flatMap((trace) => trace.text);
  if (aboveBars.length) return 60 + aboveBars.length * 1.5 * lineHeight * mostLines(aboveBars, width - 56, 2);
  const ofStackedPanels = width < NARROW && layout.meta?.narrow?.height;
  if (ofStackedPanels) return ofStackedPanels; // the gaps between them are shares of this height
  const besideBars = layout.yaxis?.ticktext ?? [];
  if (!besideBars.length) return 0.5 * layout.height;
  const lines = mostLines(besideBars, Math.min(0.4 * width, 320), besideBars.length > MOST_WRAPPED_ROWS ? 1 : 3);
  return (layout.meta?.frame ?? 100) + besideBars.length * 1.1 * lineHeight * lines;
}

function slideTable(room, { head, rows, areNumbers }, theme) {
  const table = element(room, "table", "grid");
  for (const cells of [head, ...rows]) {
    const row = element(table, "tr");
    cells.forEach((text, place) => element(row, cells === head ? "th" : "td", areNumbers[place] ? "number" : "", text));
  }
  shrinkToRoom(table, 1.25 * theme.size, room);
}

function slideLists(room, { lists }, theme) {
  const all = element(room, "div", "lists");
  for (const { heading, items } of lists) {
    const section = element(all, "section");
    if (heading) element(section, "h3", "", heading);
    const list = element(section, "ul", heading || !items[1] ? "bare" : "");
    for (const item of items) element(list, "li", "", item);
  }
  shrinkToRoom(all, 1.45 * theme.size, room);
}

function shrinkToRoom(box, largest, room) {
  for (let size = largest; size > 3; size *= 0.95) {
    box.style.fontSize = `${size}px`;
    if (box.offsetHeight <= room.clientHeight && box.scrollWidth <= room.clientWidth) return;
  }
}

// Plotly keeps listeners on the window, and a browser has few WebGL contexts for maps in 3D.
function removeSlide({ frame }) {
  for (const chart of frame.querySelectorAll(".js-plotly-plot")) window.Plotly.purge(chart);
  frame.remove();
}

// Slides take their colours when they are drawn. `holder` needs the class "themed".
function whenThemeChanges(holder, redraw) {
  holder.addEventListener("transitionend", (event) => event.target === holder && redraw());
}
