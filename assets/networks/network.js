const LEAST_CANVAS = 380;
const BELOW_A_CANVAS = 24;

export default function ({ data, parentElement, setTriggerValue }) {
  const content = JSON.stringify(data);
  const holder = drawnBefore(parentElement.querySelector(".network"), content);
  holder.dataset.name = data.name;
  // Room is kept for it, so that the page does not jump when the library has loaded.
  if (!holder.drawn) holder.style.minHeight = `${data.drawing.is_free ? LEAST_CANVAS : (data.height ?? 0)}px`;
  holder.report = (picked) => setTriggerValue("picked", picked);
  const tell = data.listens ? (picked) => holder.report(picked) : undefined;
  holder.redraw = () => {
    const theme = themeOf(holder);
    const wanted = content + JSON.stringify([theme, holder.clientWidth]);
    if (!window.vis || holder.drawn === wanted || !holder.clientWidth) return;
    const options = data.drawing.is_free
      ? { onGesture: tell, height: canvasHeight(holder) }
      : { [data.drawing.has_boxes ? "onGesture" : "onClick"]: tell, usualHeight: data.height ?? undefined };
    const scene = drawNetwork(holder, data.drawing, theme, options);
    scene.isKept = true;
    holder.drawn = wanted;
    holder.style.minHeight = "";
    holder.querySelector("nav").replaceChildren(...["svg", "png"].map((format) => savingButton(scene, data.file, format)));
  };
  holder.watcher ??= new ResizeObserver(() => holder.redraw());
  holder.watcher.observe(holder);
  holder.release = () => {
    holder.watcher.disconnect();
    if (holder.scene) holder.scene.isKept = false;
  };
  Promise.all([library("vis-network.js"), document.fonts.ready]).then(() => holder.redraw());
}

function savingButton(scene, file, format) {
  const button = document.createElement("button");
  button.textContent = format.toUpperCase();
  button.title = `Download as ${button.textContent}`;
  button.onclick = () => saveNetwork(scene, file, format);
  return button;
}

// It fills the window, and keeps its height when a headline above it grows.
// On a phone it takes every swipe, so it leaves room to scroll by.
function canvasHeight(holder) {
  const size = `${innerWidth} ${holder.clientWidth}`;
  if (holder.measuredAt !== size) {
    const scrolled = holder.closest("[data-testid=stMain]")?.scrollTop ?? 0;
    const room = innerHeight - holder.getBoundingClientRect().top - scrolled - BELOW_A_CANVAS;
    holder.canvasHeight = Math.round(Math.max(holder.clientWidth < PHONE_WIDTH ? innerHeight / 2 : room, LEAST_CANVAS));
    holder.measuredAt = size;
  }
  return holder.canvasHeight;
}
