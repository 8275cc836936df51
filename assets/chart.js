// Plotly.react updates a chart in place, so it neither flickers nor loses its zoom.
export default function ({ data, parentElement, setTriggerValue }) {
  const chart = parentElement.querySelector(".chart");
  chart.dataset.name = data.name;
  chart.style.height ||= `${data.height}px`;
  chart.filename = data.file;
  chart.report = (picked) => data.listens && setTriggerValue("picked", picked);
  chart.latest = data;
  chart.redraw = async () => {
    await chart.released; // redrawing would end a drag that is under way
    if (chart.latest !== data) return;
    const theme = themeOf(chart);
    const wanted = data.figure + JSON.stringify(theme) + chart.clientWidth;
    if (chart.drawn === wanted || !chart.clientWidth) return;
    const isNew = !chart.drawn;
    chart.drawn = wanted;
    const fresh = JSON.parse(data.figure); // drawing wraps the labels in place
    fresh.layout.uirevision = data.revision ?? data.figure;
    fresh.layout.width = chart.clientWidth;
    await drawChart(chart, fresh, theme, data.file);
    if (isNew) listen(chart);
  };
  Promise.all([library("plotly.js"), document.fonts.ready]).then(() => {
    chart.watcher ??= new ResizeObserver(() => requestAnimationFrame(() => chart.redraw()));
    chart.watcher.observe(chart);
    chart.redraw();
  });
}

function listen(chart) {
  const rowsOf = (points) => points.map((point) => point.customdata).filter(Number.isInteger);
  chart.on("plotly_click", ({ points }) => {
    const [{ curveNumber, pointNumber }] = points;
    chart.report({ kind: "click", trace: curveNumber, place: pointNumber, rows: rowsOf(points) });
  });
  chart.on("plotly_selected", (event) => {
    if (event?.lassoPoints || event?.range) chart.report({ kind: "lasso", rows: rowsOf(event.points) });
  });
  chart.on("plotly_deselect", () => chart.report({ kind: "lasso", rows: [] }));
  chart.addEventListener("pointerdown", () => {
    chart.released = new Promise((resolve) => {
      for (const end of ["pointerup", "pointercancel"]) {
        window.addEventListener(end, () => setTimeout(resolve, 300), { once: true });
      }
    });
  });
}
