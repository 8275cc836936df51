// Plotly.react updates a chart in place, so it neither flickers nor loses its zoom.
// A chart is drawn once it is near the view, or printed. `drawn` says for what, and at which width,
// all is done that is due; it starts with "waiting" while the chart is too far away.
const NEAR_PIXELS = 150;
const AFTER_THOSE_IN_VIEW_MILLISECONDS = 60;
const RESIZE_MILLISECONDS = 80;
const UNCONFIRMED_MILLISECONDS = 3000;
const MOST_STOCKS = 24;

export default function ({ data, parentElement, setTriggerValue }) {
  const fresh = parentElement.querySelector(".chart");
  const chart = drawnBefore(fresh, `${data.name} ${JSON.stringify(data.digests)} ${data.figure}`);
  if (chart !== fresh) resume(chart);
  chart.dataset.name = data.name;
  chart.style.height ||= `${data.height}px`;
  chart.filename = data.file;
  chart.report = (picked) => data.listens && setTriggerValue("picked", picked);
  chart.wanted = data;
  const loading = [stocksOf(data), library("plotly.js"), document.fonts.ready];
  Promise.all(loading).then(([stocks]) => {
    if (chart.wanted !== data) return;
    chart.latest = { ...data, stocks };
    if (!chart.drawNow) watch(chart);
    watchDistance(chart);
    redraw(chart);
  });
}

// It may have been left under the pointer, and at another width.
function resume(chart) {
  chart.drawn = null;
  if (chart.tip) chart.tip.hidden = true;
  if (chart.layout) window.Plotly.Fx.unhover(chart);
}

async function stocksOf({ tab, digests }) {
  const byRole = Object.entries(digests).map(async ([role, digest]) => [role, await stock(tab, digest)]);
  return Object.fromEntries(await Promise.all(byRole));
}

// Each is fetched once, unless that fails.
function stock(tab, digest) {
  const held = (window.pathlensStocks ??= new Map());
  const query = new URLSearchParams({ tab, digest });
  const found = held.get(digest) ?? fetch(`stock?${query}`).then((response) => response.json());
  found.catch(() => held.delete(digest));
  held.delete(digest);
  held.set(digest, found);
  for (const oldest of [...held.keys()].slice(0, -MOST_STOCKS)) held.delete(oldest);
  return found;
}

// Draws the figure of an option that was just chosen, while the server is still sending its answer.
async function drawEarly(chart, reply) {
  const shown = chart.latest;
  const isAlike = ({ name, digests }) => name === shown.name && JSON.stringify(digests) === JSON.stringify(shown.digests);
  const found = (await reply).find(isAlike);
  if (!found || chart.latest !== shown) return;
  const early = { ...shown, ...found };
  chart.latest = early;
  redraw(chart);
  // If no answer confirms it, the chart has to fit the words around it again.
  setTimeout(() => {
    if (chart.latest !== early) return;
    chart.latest = shown;
    redraw(chart);
  }, UNCONFIRMED_MILLISECONDS);
}

function watch(chart) {
  chart.drawNow = () => chart.isConnected && redraw(chart, true);
  chart.drawEarly = (reply) => drawEarly(chart, reply);
  const sizes = new ResizeObserver(() => {
    clearTimeout(chart.resizing);
    chart.resizing = setTimeout(() => redraw(chart), chart.layout ? RESIZE_MILLISECONDS : 0);
  });
  sizes.observe(chart);
  chart.release = () => {
    sizes.disconnect();
    chart.distances?.disconnect();
    window.Plotly.purge(chart);
  };
  if (window.pathlensCharts) return;
  window.pathlensCharts = true;
  const charts = () => [...document.querySelectorAll(".chart")].filter((one) => one.drawNow);
  window.addEventListener("beforeprint", () => charts().forEach((one) => one.drawNow()));
}

// A chart that is put back may be in another scrolling box.
function watchDistance(chart) {
  const root = chart.closest("[data-testid=stMain]");
  if (chart.distances?.root === root) return;
  chart.distances?.disconnect();
  chart.distances = new IntersectionObserver(() => redraw(chart), { root, rootMargin: `${NEAR_PIXELS}px` });
  chart.distances.observe(chart);
}

async function redraw(chart, isDemanded = false) {
  await chart.released; // redrawing would end a drag that is under way
  const data = chart.latest;
  const box = chart.getBoundingClientRect();
  const width = chart.clientWidth;
  const theme = themeOf(chart);
  const wanted = data.figure + JSON.stringify([theme, data.digests]) + width;
  if (chart.shows === wanted) chart.drawn = wanted;
  if (chart.shows === wanted || !width) return;
  const distance = Math.max(box.top - window.innerHeight, -box.bottom);
  // One that is too wide would make the page scroll sideways, wherever it is.
  const isTooWide = chart.layout?.width > width;
  if (distance > 0 && !isDemanded && !isTooWide) {
    chart.drawn = `waiting ${width}`;
    if (distance <= NEAR_PIXELS) setTimeout(chart.drawNow, AFTER_THOSE_IN_VIEW_MILLISECONDS);
    return;
  }
  const isNew = !chart.shows;
  chart.shows = wanted;
  chart.drawn = wanted;
  const fresh = JSON.parse(data.figure); // drawing wraps the labels in place
  fresh.layout.uirevision = data.revision ?? data.figure;
  fresh.layout.width = width;
  await drawChart(chart, { ...fresh, stocks: data.stocks }, theme, data.file);
  if (isNew) listen(chart);
}

function listen(chart) {
  const rowsOf = (points) => points.map((point) => point.customdata).filter(Number.isInteger);
  chart.on("plotly_click", ({ points }) => {
    if (chart.hasFlatDots) return; // they report for themselves
    const [{ curveNumber, pointNumber }] = points;
    chart.report({ kind: "click", trace: curveNumber, place: pointNumber, rows: rowsOf(points) });
    if (chart.latest.listens) showWhatIsBeside(chart);
  });
  chart.addEventListener("pointerdown", () => {
    chart.released = new Promise((resolve) => {
      for (const end of ["pointerup", "pointercancel"]) {
        window.addEventListener(end, () => setTimeout(resolve, 300), { once: true });
      }
    });
  });
}

// What a click opens stands beside its chart, and so on a phone below it.
function showWhatIsBeside(chart) {
  const beside = chart.closest("[data-testid=stColumn]")?.nextElementSibling;
  const top = beside?.getBoundingClientRect().top;
  if (!beside || top < chart.getBoundingClientRect().bottom) return;
  chart.closest("[data-testid=stMain]").scrollBy({ top: top - innerHeight / 2, behavior: "smooth" });
}
