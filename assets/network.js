export default function ({ data, parentElement, setTriggerValue }) {
  const holder = parentElement.querySelector(".network");
  holder.dataset.name = data.name;
  holder.redraw = () => {
    const theme = themeOf(holder);
    const wanted = JSON.stringify([data, theme, holder.clientWidth]);
    if (holder.drawn === wanted || !holder.clientWidth) return;
    holder.drawn = wanted;
    const onClick = data.listens && ((node) => setTriggerValue("picked", node));
    const svg = drawNetwork(holder, data.drawing, theme, { height: data.height ?? undefined, onClick });
    holder.querySelector("nav").replaceChildren(...["svg", "png"].map((format) => downloadLink(svg, data.file, format)));
  };
  holder.watcher ??= new ResizeObserver(() => holder.redraw());
  holder.watcher.observe(holder);
  document.fonts.ready.then(() => holder.redraw());
}

function downloadLink(svg, file, format) {
  const link = Object.assign(document.createElement("button"), { textContent: format.toUpperCase() });
  link.title = `Download as ${link.textContent}`;
  link.onclick = async () => {
    let href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
    if (format === "png") {
      const image = Object.assign(new Image(), { src: href });
      await image.decode();
      const canvas = Object.assign(document.createElement("canvas"), { width: 2 * image.width, height: 2 * image.height });
      canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
      href = canvas.toDataURL();
    }
    Object.assign(document.createElement("a"), { href, download: `${file}.${format}` }).click();
  };
  return link;
}
