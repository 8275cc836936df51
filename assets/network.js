// vis-network draws labels on a canvas and sets tooltips as text, so names are never markup.
export default function ({ data, parentElement, setTriggerValue }) {
  const canvas = parentElement.querySelector(".network");
  canvas.style.height = `${data.height}px`;
  canvas.dataset.name = data.name;
  canvas.report = (node) => data.listens && setTriggerValue("picked", node);
  library("vis-network.js").then(() => {
    const theme = themeOf(canvas);
    const wanted = JSON.stringify([data, theme]);
    if (canvas.drawn === wanted) return;
    canvas.drawn = wanted;
    canvas.network?.destroy();
    const font = { color: theme.text, face: theme.font, strokeColor: theme.background, strokeWidth: 3 };
    canvas.network = new window.vis.Network(
      canvas,
      JSON.parse(data.drawing),
      {
        nodes: { font: { ...font, size: 15 } },
        edges: { font: { ...font, size: 13 }, smooth: false },
        physics: false,
        interaction: { hover: true, zoomView: false },
      },
    );
    // Labels have a size only once they are drawn, and fit() needs it.
    canvas.network.once("afterDrawing", () => canvas.network.fit());
    canvas.network.on("resize", () => canvas.network.fit());
    canvas.network.on("beforeDrawing", (context) => {
      context.fillStyle = theme.background; // so that a downloaded picture can be read anywhere
      context.fillRect(-1e5, -1e5, 2e5, 2e5);
    });
    const download = Object.assign(document.createElement("a"), { textContent: "PNG", href: "#" });
    download.download = `${data.name}.png`;
    download.onclick = () => (download.href = canvas.querySelector("canvas").toDataURL());
    canvas.append(download);
    canvas.network.on("click", ({ nodes }) => {
      if (nodes.length) canvas.report(String(nodes[0]));
    });
  });
}
