// What is left of the window below the screen's opening lines, for a drawing that fills it.
const ABOVE_A_CANVAS = 300;

export default function ({ data, parentElement, setTriggerValue }) {
  const holder = parentElement.querySelector(".network");
  holder.dataset.name = data.name;
  const canvasHeight = Math.max(innerHeight - ABOVE_A_CANVAS, 420);
  // Room is kept for it, so that the page does not jump when the library has loaded.
  if (!holder.drawn) holder.style.minHeight = `${data.drawing.is_free ? canvasHeight : (data.height ?? 0)}px`;
  const tell = data.listens ? (picked) => setTriggerValue("picked", picked) : undefined;
  holder.redraw = () => {
    const theme = themeOf(holder);
    const wanted = JSON.stringify([data, theme, holder.clientWidth]);
    if (!window.vis || holder.drawn === wanted || !holder.clientWidth) return;
    const options = data.drawing.is_free
      ? { onGesture: tell, height: canvasHeight }
      : { onClick: tell, usualHeight: data.height ?? undefined };
    const scene = drawNetwork(holder, data.drawing, theme, options);
    holder.drawn = wanted;
    holder.style.minHeight = "";
    holder.querySelector("nav").replaceChildren(...["svg", "png"].map((format) => savingButton(scene, data.file, format)));
  };
  holder.watcher ??= new ResizeObserver(() => holder.redraw());
  holder.watcher.observe(holder);
  Promise.all([library("vis-network.js"), document.fonts.ready]).then(() => holder.redraw());
}

function savingButton(scene, file, format) {
  const button = document.createElement("button");
  button.textContent = format.toUpperCase();
  button.title = `Download as ${button.textContent}`;
  button.onclick = () => saveNetwork(scene, file, format);
  return button;
}
