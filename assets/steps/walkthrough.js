// The server is told the open step so that a bookmark or a pin can hold it, and sends the numbers once they are asked for.
const TELLING_DELAY = 400;

export default function ({ data, parentElement, setTriggerValue }) {
  const holder = parentElement.querySelector(".walkthrough");
  holder.dataset.name = data.name;
  const sent = JSON.parse(data.content);
  const example = sent.story ? JSON.stringify(sent.story) : data.content;
  const isAnother = holder.example !== example;
  if (isAnother) Object.assign(holder, { example, isTouched: false });
  if (isAnother || (sent.steps && !holder.content.steps)) {
    holder.content = sent;
    holder.version = (holder.version ?? 0) + 1;
  }
  // An answer to an earlier click must not undo a later one.
  if (!holder.isTouched) holder.place = { first: data.step, opened: sent.opened };
  holder.redraw = () => {
    const theme = themeOf(holder);
    const wanted = () => JSON.stringify([holder.version, theme, holder.clientWidth, holder.place]);
    if (!window.vis || holder.drawn === wanted() || !holder.clientWidth) return;
    holder.drawn = wanted();
    const onStep = (first, key, step) => {
      const opened = sent.story && !key.startsWith("story") ? { under: first, step } : undefined;
      holder.isTouched = true;
      holder.place = { first, opened };
      holder.isWaiting = opened && !holder.content.steps;
      holder.drawn = wanted();
      clearTimeout(holder.telling);
      const tell = () => holder.isConnected && setTriggerValue("picked", key);
      if (data.listens) holder.telling = setTimeout(tell, holder.isWaiting ? 0 : TELLING_DELAY);
    };
    drawSteps(holder, { ...holder.content, opened: holder.place.opened }, theme, { first: holder.place.first, onStep });
    if (holder.isWaiting && holder.content.steps) {
      holder.isWaiting = false;
      holder.querySelector(".step").scrollIntoView({ block: "nearest", behavior: "smooth" });
    }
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
  Promise.all([library("vis-network.js"), document.fonts.ready]).then(() => holder.redraw());
}
