// A network as it stands on screen, saved as SVG or PNG. vis-network itself only paints pixels.
async function saveNetwork(scene, file, format) {
  const svg = networkAsSvg(scene);
  let href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
  if (format === "png") {
    const image = Object.assign(new Image(), { src: href });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 2 * image.width, height: 2 * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  Object.assign(document.createElement("a"), { href, download: `${file}.${format}` }).click();
}

function networkAsSvg(scene) {
  const { width, height, theme, network } = scene;
  const whole = height + scene.legend.height;
  const svg = shape(document.createDocumentFragment(), "svg", { width, height: whole, viewBox: `0 0 ${width} ${whole}` });
  svg.style.cssText = `font: ${theme.size}px ${theme.font}, sans-serif`;
  shape(svg, "rect", { width, height: whole, fill: theme.background });
  const picture = shape(svg, "svg", { width, height });
  const nodes = nodesOnScreen(scene);
  for (const edge of edgesOnScreen(scene, nodes)) drawLink(picture, edge, network.getScale());
  for (const node of nodes) drawSymbol(picture, node, theme);
  svg.append(...scene.overlay.cloneNode(true).childNodes);
  return svg;
}

function drawLink(svg, { start, end, via, middle, loop, width, color, dashes, arrows }, scale) {
  const look = { stroke: color.color, "stroke-opacity": color.opacity, "stroke-width": width * scale, fill: "none" };
  if (dashes) look["stroke-dasharray"] = dashes.map((length) => length * scale).join(" ");
  if (loop) return shape(svg, "circle", { cx: loop.x, cy: loop.y, r: loop.size, ...look });
  shape(svg, "path", { d: `M${start.x} ${start.y}Q${via.x} ${via.y} ${end.x} ${end.y}`, ...look });
  if (!arrows) return;
  const turn = (Math.atan2(end.y - start.y, end.x - start.x) * 180) / Math.PI;
  shape(svg, "path", { d: "M7 0-5-5v10z", fill: color.color, transform: `translate(${middle.x} ${middle.y})rotate(${turn})` });
}
