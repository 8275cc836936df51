// Plotly.react updates the chart in place, so it neither flickers nor loses its zoom.
export default function ({ data, parentElement }) {
  const chart = parentElement.querySelector(".live-chart");
  const { data: traces, layout } = JSON.parse(data.figure);
  chart.style.height = `${layout.height}px`;
  library("plotly.js").then(() => {
    const theme = themeOf(chart);
    layout.font = { color: theme.text, family: theme.font, size: 13 };
    layout.paper_bgcolor = layout.plot_bgcolor = "rgba(0,0,0,0)";
    layout.margin.r = 36;
    layout.modebar = { orientation: "v", bgcolor: theme.background, color: "#8494A4", activecolor: theme.text };
    layout.uirevision = data.revision;
    window.Plotly.react(chart, traces, layout, { ...data.config, responsive: true });
  });
}
