// Draws a Plotly figure in the page's colours. The app and the report share it.
function drawChart(chart, { data, layout, frames }, theme, filename) {
  const { Plotly } = window;
  layout.font = { color: theme.text, family: theme.font, size: theme.size };
  layout.paper_bgcolor = layout.plot_bgcolor = theme.background;
  layout.modebar = { orientation: "v", bgcolor: theme.background, color: "#8494A4", activecolor: theme.text };
  for (const note of layout.annotations ?? []) {
    if (note.name === "wrapped") note.text = inTwoLines(note.text, chart.clientWidth / (0.55 * theme.size));
  }
  const download = (format, icon) => ({
    name: format,
    title: `Download as ${format.toUpperCase()}`,
    icon,
    click: () => Plotly.downloadImage(chart, { format, filename, scale: format === "png" ? 2 : 1 }),
  });
  const tools = layout.scene?.aspectmode
    ? ["resetCameraDefault3d"]
    : ["zoom2d", "pan2d", ...(layout.dragmode === "lasso" ? ["lasso2d"] : []), "autoScale2d"];
  // Plotly starts afresh, and forgets the zoom, if it is handed other buttons than before.
  const modeBarButtons = [[download("png", Plotly.Icons.camera), download("svg", Plotly.Icons.disk)], tools];
  if (chart.tools !== `${tools}`) chart.config = { displaylogo: false, modeBarButtons };
  chart.tools = `${tools}`;
  return Plotly.react(chart, { data, layout, frames, config: chart.config });
}

// Plotly never wraps a text, and cuts off what is wider than the figure.
function inTwoLines(text, characters) {
  const lengthOf = (words) => words.join(" ").replace(/<[^>]*>/g, "").replace(/&\w+;/g, "x").length;
  const lines = [[]];
  for (const word of text.split(" ")) {
    if (lines.at(-1).length && lengthOf([...lines.at(-1), word]) > characters) lines.push([]);
    lines.at(-1).push(word);
  }
  return lines.slice(0, 2).map((words) => words.join(" ")).join("<br>") + (lines[2] ? "…" : "");
}
