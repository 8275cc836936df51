// A map's dots and labels are painted on a canvas under Plotly's axes and legend. As SVG, thousands
// of dots take over ten times as long, and WebGL is slower still to start without a GPU.
//
// `stocks.dots` has the dots' rows and names, their places in each arrangement, and their groups in
// each colouring. `layout.meta.dots` names the colouring, and each panel's arrangement. A trace with
// `meta.group` has no points of its own: it gives that group its look and its entry in the legend.
// `stocks.selected`, if any, marks the dots of the selections. Its marks are one more colouring.
const ARRAYS = { u1: Uint8Array, u2: Uint16Array, i4: Int32Array, f4: Float32Array, f8: Float64Array };
const FADED = 0.12;
const REACH_PIXELS = 12;
const DOUBLE_CLICK_MILLISECONDS = 400;
// A map has one label for so many square pixels, and this much room between two.
const LABEL = { area: 32000, gap: 6 };
const PRINTED_SHARPNESS = 3;

function unpacked(numbers) {
  if (!numbers.bdata) return numbers;
  if (!numbers.array) {
    const text = atob(numbers.bdata);
    const bytes = new Uint8Array(text.length);
    for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
    numbers.array = new ARRAYS[numbers.dtype](bytes.buffer);
  }
  return numbers.array;
}

// The dots that are drawn alike, from the back to the front: { trace, dots, opacity }.
function layersOf(data, layout, stocks) {
  const marks = stocks.selected && unpacked(stocks.selected.marks);
  const groups = unpacked(stocks.dots.colourings[layout.meta.dots.colouring] ?? marks);
  const traces = data.filter((trace) => trace.meta?.group !== undefined);
  const faded = traces.map((trace) => ({ trace, dots: [], opacity: FADED }));
  const full = traces.map((trace) => ({ trace, dots: [], opacity: marks ? 1 : trace.marker.opacity }));
  groups.forEach((group, dot) => (marks && !marks[dot] ? faded : full)[group].dots.push(dot));
  return [...faded, ...full].filter(({ trace, dots }) => dots.length && trace.visible !== "legendonly");
}

// The dots as traces of Plotly's own, for 3D and for downloads.
function withDotsAsTraces(data, layout, stocks) {
  const { rows, names, arrangements } = stocks.dots;
  const escaped = (name) => name.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const layers = layersOf(data, layout, stocks);
  const traces = layout.meta.dots.arrangements.flatMap((arrangement, panel) =>
    layers.map(({ trace, dots, opacity }) => {
      const theirs = (values) => dots.map((dot) => unpacked(values)[dot]);
      const places = Object.entries(arrangements[arrangement]).map(([axis, values]) => [axis, theirs(values)]);
      return {
        ...trace,
        ...Object.fromEntries(places),
        ...(panel ? { xaxis: `x${panel + 1}`, yaxis: `y${panel + 1}` } : {}),
        marker: { ...trace.marker, opacity },
        text: theirs(names).map(escaped),
        customdata: theirs(rows),
        hoverinfo: "text+name",
        showlegend: false,
      };
    }),
  );
  return [...traces, ...data];
}

function panelsOf(chart) {
  return chart.layout.meta.dots.arrangements.map((arrangement, panel) => {
    const { x, y } = chart.stocks.dots.arrangements[arrangement];
    const across = chart._fullLayout[`xaxis${panel ? panel + 1 : ""}`];
    const down = chart._fullLayout[`yaxis${panel ? panel + 1 : ""}`];
    const xs = unpacked(x);
    const ys = unpacked(y);
    return {
      box: [across._offset, down._offset, across._length, down._length],
      left: (dot) => across._offset + across.l2p(xs[dot]),
      top: (dot) => down._offset + down.l2p(ys[dot]),
      place: (dot) => [xs[dot], ys[dot]],
    };
  });
}

function paintDots(chart, sharpness = window.devicePixelRatio * (chart.magnified ?? 1)) {
  if (!chart.canvas) startDots(chart);
  const { canvas } = chart;
  const { width, height } = chart._fullLayout;
  chart.querySelector(".svg-container").prepend(canvas, chart.tip);
  canvas.width = width * sharpness;
  canvas.height = height * sharpness;
  canvas.style.cssText = `position: absolute; left: 0; top: 0; width: ${width}px; height: ${height}px`;
  const pen = canvas.getContext("2d");
  pen.scale(sharpness, sharpness);
  chart.layers = layersOf(chart.data, chart.layout, chart.stocks);
  for (const { box, left, top } of panelsOf(chart)) {
    pen.save();
    pen.beginPath();
    pen.rect(...box);
    pen.clip();
    for (const { trace, dots, opacity } of chart.layers) {
      pen.fillStyle = trace.marker.color;
      pen.globalAlpha = opacity;
      for (const dot of dots) {
        pen.beginPath();
        pen.arc(left(dot), top(dot), trace.marker.size / 2, 0, 2 * Math.PI);
        pen.fill();
      }
    }
    pen.restore();
  }
  chart.shownLabels = paintLabels(chart, pen);
}

// They have the form of Plotly's annotations. One that would crowd an earlier one, or leave the
// picture, is left out. Returns the others.
function paintLabels(chart, pen) {
  const { width, height, font, xaxis, yaxis } = chart._fullLayout;
  const taken = [];
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  return chart.labels.filter((label) => {
    const lines = label.text.split("<br>").map(withoutMarkup);
    const lineHeight = 1.3 * label.font.size;
    const x = xaxis._offset + xaxis.l2p(label.x);
    const dotY = yaxis._offset + yaxis.l2p(label.y);
    const y = dotY + (label.ay ?? 0);
    pen.font = `${label.text.startsWith("<b>") ? "bold " : ""}${label.font.size}px ${font.family}`;
    const across = Math.max(...lines.map((line) => pen.measureText(line).width)) + 2 * label.borderpad;
    const down = lines.length * lineHeight + label.borderpad;
    const left = x - across / 2;
    const top = y - down / 2;
    const box = { left, top, width: across + LABEL.gap, height: down + LABEL.gap };
    const isWhole = left >= 0 && left + across <= width && top >= 0 && dotY <= yaxis._offset + yaxis._length;
    const hasRoom = taken.length + 1 <= (width * height) / LABEL.area && !taken.some((other) => doOverlap(box, other));
    if (!isWhole || !hasRoom) return false;
    taken.push(box);
    pen.globalAlpha = label.opacity ?? 1;
    pen.fillStyle = label.arrowcolor ?? label.bordercolor ?? "transparent";
    if (label.ay) pen.fillRect(x - 0.5, top + down, 1, dotY - top - down);
    if (label.borderwidth) {
      const edge = label.borderwidth;
      pen.fillRect(left - edge, top - edge, across + 2 * edge, down + 2 * edge);
    }
    pen.fillStyle = label.bgcolor;
    pen.fillRect(left, top, across, down);
    pen.globalAlpha = 1;
    pen.fillStyle = font.color;
    lines.forEach((line, place) => pen.fillText(line, x, y + (place - (lines.length - 1) / 2) * lineHeight));
    return true;
  });
}

function withoutMarkup(text) {
  return text.replace(/<\/?b>/g, "").replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

function startDots(chart) {
  chart.canvas = document.createElement("canvas");
  chart.canvas.className = "dots";
  chart.tip = document.createElement("div");
  chart.tip.className = "hoverlayer dots-tip";
  chart.tip.hidden = true;
  const whileFlat = (act) => (event) => chart.hasFlatDots && act(event);
  chart.on("plotly_relayouting", whileFlat(() => paintDots(chart)));
  chart.on("plotly_selected", whileFlat((event) => event?.lassoPoints && reportLoop(chart, event.lassoPoints)));
  chart.addEventListener("pointermove", whileFlat((event) => showName(chart, event)));
  chart.addEventListener("pointerleave", () => (chart.tip.hidden = true));
  chart.addEventListener("pointerdown", whileFlat((event) => awaitClick(chart, event)));
  if (window.pathlensDots) return;
  window.pathlensDots = true;
  window.addEventListener("beforeprint", () => {
    for (const one of document.querySelectorAll(".js-plotly-plot")) {
      if (one.hasFlatDots) paintDots(one, PRINTED_SHARPNESS);
    }
  });
}

function stopDots(chart) {
  chart.canvas?.remove();
  chart.tip?.remove();
}

// The nearest one within reach of the pointer, or null.
function dotAt(chart, event) {
  if (!event.target.matches(".nsewdrag")) return null;
  const frame = chart.canvas.getBoundingClientRect();
  const scale = chart._fullLayout.width / frame.width;
  const x = (event.clientX - frame.left) * scale;
  const y = (event.clientY - frame.top) * scale;
  let nearest = null;
  let least = REACH_PIXELS ** 2;
  for (const { box, left, top } of panelsOf(chart)) {
    if (x < box[0] || x > box[0] + box[2] || y < box[1] || y > box[1] + box[3]) continue;
    for (const { trace, dots } of chart.layers) {
      for (const dot of dots) {
        const distance = (left(dot) - x) ** 2 + (top(dot) - y) ** 2;
        if (distance > least) continue;
        least = distance;
        nearest = { dot, trace, x: left(dot), y: top(dot) };
      }
    }
  }
  return nearest;
}

function showName(chart, event) {
  const found = event.buttons ? null : dotAt(chart, event);
  chart.tip.hidden = !found;
  if (!found) return;
  const { width, font } = chart._fullLayout;
  const group = found.trace.meta.name;
  const side = found.x < width / 2 ? `left: ${found.x + 8}px` : `right: ${width - found.x + 8}px`;
  chart.tip.textContent = chart.stocks.dots.names[found.dot] + (group ? ` · ${group}` : "");
  chart.tip.style.cssText = `position: absolute; ${side}; top: ${found.y - 12}px; z-index: 2;
    max-width: 45%; padding: 2px 6px; pointer-events: none; font: ${font.size}px ${font.family};
    color: ${font.color}; background: ${chart.background}; border: 2px solid ${found.trace.marker.color}`;
}

// Plotly covers the page while a button is down, so the chart never gets a click of its own.
function awaitClick(chart, down) {
  if (down.button || !down.target.matches(".nsewdrag")) return;
  const found = dotAt(chart, down);
  const end = (up) => {
    if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > 5) return;
    const isSecond = up.timeStamp - chart.clickedAt < DOUBLE_CLICK_MILLISECONDS;
    chart.clickedAt = up.timeStamp;
    if (isSecond && chart.layout.dragmode === "lasso") chart.report?.({ kind: "lasso", rows: [] });
    if (!isSecond && found) chart.report?.({ kind: "click", rows: [unpacked(chart.stocks.dots.rows)[found.dot]] });
  };
  window.addEventListener("pointerup", end, { once: true });
}

function reportLoop(chart, loop) {
  const [{ place }] = panelsOf(chart);
  const rows = unpacked(chart.stocks.dots.rows);
  const caught = chart.layers.flatMap(({ dots }) => dots.filter((dot) => isInLoop(place(dot), loop)));
  if (caught.length) chart.report?.({ kind: "lasso", rows: caught.map((dot) => rows[dot]) });
  setTimeout(() => window.Plotly.relayout(chart, { selections: [] }));
}

// A ray from a point inside crosses the loop an odd number of times.
function isInLoop([x, y], loop) {
  let isOdd = false;
  for (let to = 0; to < loop.x.length; to++) {
    const from = (to || loop.x.length) - 1;
    if (loop.y[from] > y === loop.y[to] > y) continue;
    const along = (y - loop.y[from]) / (loop.y[to] - loop.y[from]);
    if (x < loop.x[from] + along * (loop.x[to] - loop.x[from])) isOdd = !isOdd;
  }
  return isOdd;
}
