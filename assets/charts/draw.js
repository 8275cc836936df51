// Draws a Plotly figure in the page's colours and at its width. The app and the report share it.
const NARROW = 560;
const PHONE = 420;

function drawChart(chart, { data, layout, frames, stocks }, theme, filename) {
  const { Plotly } = window;
  const is3D = Boolean(layout.scene?.aspectmode);
  const hasFlatDots = Boolean(stocks?.dots) && !is3D;
  Object.assign(chart, { filename, stocks, hasFlatDots, background: theme.background });
  layout.font = { color: theme.text, family: theme.font, size: theme.size };
  Object.assign(layout, backgroundOf(hasFlatDots ? "rgba(0,0,0,0)" : theme.background));
  layout.modebar = { orientation: "v", bgcolor: theme.background, color: "#8494A4", activecolor: theme.text };
  for (const trace of data) {
    if (trace.meta?.isRing) trace.marker.color = theme.text; // no class has this colour
  }
  fitToWidth(layout, data, chart.clientWidth, theme);
  chart.style.height = `${layout.height}px`;
  const download = (format, icon) => ({
    name: format,
    title: `Download as ${format.toUpperCase()}`,
    icon,
    click: () => downloadChart(chart, format),
  });
  const tools = is3D
    ? ["resetCameraDefault3d"]
    : ["zoom2d", "pan2d", ...(layout.dragmode === "lasso" ? ["lasso2d"] : []), "autoScale2d"];
  // Plotly starts afresh, and forgets the zoom, if it is handed other buttons than before.
  const modeBarButtons = [[download("png", Plotly.Icons.camera), download("svg", Plotly.Icons.disk)], tools];
  if (chart.tools !== `${tools}`) chart.config = { displaylogo: false, modeBarButtons };
  chart.tools = `${tools}`;
  if (chart.canvas && !hasFlatDots) stopDots(chart);
  const traces = stocks?.dots && is3D ? withDotsAsTraces(data, layout, stocks) : data;
  chart.labels = layout.annotations?.filter((note) => note.name === "place") ?? [];
  layout.annotations &&= layout.annotations.filter((note) => note.name !== "place");
  const finish = () => chart.hasFlatDots && paintDots(chart);
  chart.isReacting = true;
  return Plotly.react(chart, { data: traces, layout, frames, config: chart.config }).then(() => {
    if (!chart.finishes) chart.on("plotly_afterplot", () => chart.isReacting || finish());
    chart.finishes = true;
    chart.isReacting = false;
    finish();
  });
}

function backgroundOf(colour) {
  return { paper_bgcolor: colour, plot_bgcolor: colour };
}

function downloadChart(chart, format) {
  const { width, height } = chart._fullLayout;
  const options = { format, width, height, filename: chart.filename, scale: format === "png" ? 2 : 1 };
  if (!chart.hasFlatDots) return window.Plotly.downloadImage(chart, options);
  const data = withDotsAsTraces(chart.data, chart.layout, chart.stocks);
  const annotations = [...(chart.layout.annotations ?? []), ...chart.shownLabels];
  const layout = { ...chart.layout, ...backgroundOf(chart.background), annotations };
  return window.Plotly.downloadImage({ data, layout }, options);
}

// Plotly never wraps a text, and cuts off what is wider than the figure.
// A figure's `meta.narrow` has the changes for a phone, by their paths in the layout.
function fitToWidth(layout, data, width, theme) {
  const isNarrow = width < (layout.meta?.narrowBelow ?? NARROW);
  for (const [path, value] of Object.entries((isNarrow && layout.meta?.narrow) || {})) {
    const keys = path.split(".");
    keys.slice(0, -1).reduce((inner, key) => (inner[key] ??= {}), layout)[keys.at(-1)] = value;
  }
  const wrapped = (text, room, lines, size = theme.size) => wrapText(text, room, lines, { ...theme, size }).join("<br>");
  const lineHeight = 1.3 * theme.size;
  const shareOf = (axis) => (axis.domain ? axis.domain[1] - axis.domain[0] : 1);
  const axes = (letter) => Object.keys(layout).filter((key) => key.startsWith(`${letter}axis`)).map((key) => layout[key]);
  layout.height *= Math.max(theme.size / 13, 1);
  let left = 50;
  for (const axis of axes("y")) {
    const room = shareOf(axis) * (layout.height - (layout.meta?.frame ?? 100));
    if (axis.title?.text) Object.assign(axis.title, { text: wrapped(axis.title.text, room, 2, 1.2 * theme.size) });
    if (!axis.ticktext?.length) continue;
    const lines = Math.min(Math.max(Math.floor(room / axis.ticktext.length / lineHeight), 1), 3);
    thin(axis, room / lineHeight);
    const widest = Math.min(Math.max(...axis.ticktext.map((text) => widthOf(text, theme))), 0.4 * width, 320);
    axis.ticktext = axis.ticktext.map((text) => wrapped(text, widest + 1, lines));
    left = Math.max(left, widest + 20);
    if (axis !== layout.yaxis || axis.title?.text) continue;
    // Plotly would measure each label once more, and then draw the whole chart a second time.
    axis.automargin = false;
    delete axis.title;
    layout.margin = { ...layout.margin, l: widest + 20 };
  }
  const plot = width - left - 40;
  for (const axis of axes("x")) {
    const room = shareOf(axis) * plot;
    if (axis.title?.text) {
      const size = axis.title.font?.size ?? theme.size;
      axis.title = { ...axis.title, font: { size }, text: wrapped(axis.title.text, room + 30, 4, size) };
    }
    if (!axis.ticktext?.length) continue;
    const slot = room / axis.ticktext.length - 6;
    const longestWord = Math.max(...axis.ticktext.flatMap((text) => text.split(" ")).map((word) => widthOf(word, theme)));
    const isLevel = longestWord <= slot || longestWord < 2 * lineHeight;
    thin(axis, room / (isLevel ? longestWord + 5 : lineHeight));
    axis.tickangle = isLevel ? 0 : -90;
    axis.ticktext = axis.ticktext.map((text) => wrapped(text, isLevel ? Math.max(slot, longestWord + 1) : 150, isLevel ? 3 : Math.min(Math.max(Math.floor(slot / lineHeight), 1), 2)));
  }
  // On a phone a map has the names of its regions, but no room for their landmarks.
  if (width < PHONE) layout.annotations &&= layout.annotations.filter((note) => note.name !== "place" || note.showarrow === false);
  for (const trace of data.filter(isAboveBars)) {
    const lines = layout.height / trace.text.length < 2.6 * lineHeight ? 1 : 2;
    const shown = trace.text.map((text) => wrapped(text, width - 56, lines));
    // A bar's tooltip is only for a label that had to be cut short.
    const [bars] = data;
    bars.hoverinfo = shown.map((text) => (text.endsWith("…") ? "text" : "none"));
    bars.hovertext = trace.text.map((text) => wrapped(text, 0.4 * width, 12));
    trace.text = shown;
  }
  for (const note of layout.annotations ?? []) {
    if (note.name === "panel") note.text = wrapped(note.text, shareOf(layout.xaxis) * plot + 20, 2, note.font.size);
    if (note.name !== "place") continue;
    const size = theme.size * (note.showarrow === false && width >= PHONE ? 1 : 0.85);
    Object.assign(note, { text: wrapped(note.text, Math.min(0.3 * width, 13 * size), 3, size), font: { size }, bgcolor: theme.background });
  }
  if (layout.title?.text) layout.title.text = wrapped(layout.title.text, width - 70, 2, layout.title.font.size);
  const entries = layout.showlegend === false ? [] : data.filter((trace) => trace.name && trace.showlegend !== false);
  for (const trace of entries) trace.name = wrapped(trace.name, width - 100, 2);
  const entry = Math.max(0, ...entries.map((trace) => widthOf(trace.name, theme))) + 50;
  layout.height += 1.5 * lineHeight * Math.max(Math.ceil(entries.length / Math.max(Math.floor(plot / entry), 1)) - 1, 0);
}

function isAboveBars(trace) {
  return trace.meta?.isAboveBars;
}

// Keeps as many labels as there is room for, and always the last.
function thin(axis, room) {
  const every = Math.ceil(axis.ticktext.length / Math.max(room, 1));
  const isKept = (_, place, all) => (all.length - 1 - place) % every === 0;
  Object.assign(axis, { ticktext: axis.ticktext.filter(isKept), tickvals: axis.tickvals.filter(isKept) });
}
