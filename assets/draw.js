// Draws a Plotly figure in the page's colours. The app and the report share it.
function drawChart(chart, { data, layout, frames }, theme, filename) {
  const { Plotly } = window;
  layout.font = { color: theme.text, family: theme.font, size: theme.size };
  layout.paper_bgcolor = layout.plot_bgcolor = theme.background;
  layout.modebar = { orientation: "v", bgcolor: theme.background, color: "#8494A4", activecolor: theme.text };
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
