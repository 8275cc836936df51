// Plotly.react updates a chart in place, so it neither flickers nor loses its zoom.
// A chart is drawn once it is near the view, or printed. `drawn` says for what, and at which width,
// all is done that is due; it starts with "waiting" while the chart is too far away.
const NEAR_PIXELS = 150;
const RESIZE_MILLISECONDS = 80;

export default function ({ data, parentElement, setTriggerValue }) {
  const chart = parentElement.querySelector(".chart");
  chart.dataset.name = data.name;
  chart.style.height ||= `${data.height}px`;
  chart.filename = data.file;
  chart.report = (picked) => data.listens && setTriggerValue("picked", picked);
  chart.latest = data;
  Promise.all([library("plotly.js"), document.fonts.ready]).then(() => {
    if (!chart.drawNow) watch(chart);
    redraw(chart);
  });
}

function watch(chart) {
  chart.drawNow = () => redraw(chart, true);
  new ResizeObserver(() => {
    clearTimeout(chart.resizing);
    chart.resizing = setTimeout(() => redraw(chart), chart.layout ? RESIZE_MILLISECONDS : 0);
  }).observe(chart);
  const near = { root: chart.closest("[data-testid=stMain]"), rootMargin: `${NEAR_PIXELS}px` };
  new IntersectionObserver(() => redraw(chart), near).observe(chart);
  if (window.pathlensCharts) return;
  window.pathlensCharts = true;
  window.addEventListener("beforeprint", () => {
    for (const one of document.querySelectorAll(".chart")) one.drawNow?.();
  });
}

async function redraw(chart, isDemanded = false) {
  await chart.released; // redrawing would end a drag that is under way
  const data = chart.latest;
  const box = chart.getBoundingClientRect();
  const width = chart.clientWidth;
  const theme = themeOf(chart);
  const wanted = data.figure + JSON.stringify(theme) + width;
  if (chart.shows === wanted) chart.drawn = wanted;
  if (chart.shows === wanted || !width) return;
  const isNear = box.top <= window.innerHeight + NEAR_PIXELS && box.bottom >= -NEAR_PIXELS;
  // One that is too wide would make the page scroll sideways, wherever it is.
  const isTooWide = chart.layout?.width > width;
  if (!isNear && !isDemanded && !isTooWide) {
    chart.drawn = `waiting ${width}`;
    return;
  }
  const isNew = !chart.shows;
  chart.shows = wanted;
  chart.drawn = wanted;
  const fresh = JSON.parse(data.figure); // drawing wraps the labels in place
  fresh.layout.uirevision = data.revision ?? data.figure;
  fresh.layout.width = width;
  await drawChart(chart, fresh, theme, data.file);
  if (isNew) listen(chart);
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
