// The step that is open is told to the server only so that a bookmark or a pin can hold it.
export default function ({ data, parentElement, setTriggerValue }) {
  const holder = parentElement.querySelector(".walkthrough");
  holder.dataset.name = data.name;
  if (holder.example !== data.example || !holder.isTouched) holder.step = data.step;
  if (holder.example !== data.example) holder.isTouched = false;
  holder.example = data.example;
  holder.redraw = () => {
    const theme = themeOf(holder);
    const wanted = JSON.stringify([data.example, theme, holder.clientWidth, holder.isTouched || data.step]);
    if (holder.drawn === wanted || !holder.clientWidth) return;
    holder.drawn = wanted;
    holder.replaceChildren();
    const onStep = (step) => {
      holder.isTouched = true;
      holder.drawn = JSON.stringify([data.example, theme, holder.clientWidth, true]);
      clearTimeout(holder.telling);
      if (data.listens) holder.telling = setTimeout(() => holder.isConnected && setTriggerValue("picked", step + 1), 400);
    };
    drawSteps(holder, JSON.parse(data.content), theme, { first: holder.step, onStep });
  };
  if (!holder.watcher) {
    // After Back or Forward, the address says again which step is open.
    addEventListener("popstate", () => {
      clearTimeout(holder.telling);
      holder.isTouched = false;
    });
  }
  holder.watcher ??= new ResizeObserver(() => holder.redraw());
  holder.watcher.observe(holder);
  document.fonts.ready.then(() => holder.redraw());
}
