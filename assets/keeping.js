// Streamlit makes a component anew on each visit to its screen. Drawing a picture costs several
// times as much as putting a drawn one back, so the latest are kept for when they are next shown.
const MOST_KEPT = 16;

// Returns `fresh`, or else the holder that has taken its place, which shows this content already.
function drawnBefore(fresh, content) {
  const kept = (window.pathlensKept ??= new Set());
  const isAlike = (one) => !one.isConnected && one.content === content;
  const earlier = kept.has(fresh) ? null : [...kept].find(isAlike);
  const holder = earlier ?? fresh;
  if (earlier) fresh.replaceWith(earlier);
  holder.content = content;
  kept.delete(holder);
  kept.add(holder);
  const away = [...kept].filter((one) => !one.isConnected);
  // A browser has few WebGL contexts, and takes one from a chart in view when they run out.
  const isCostly = (one) => one.querySelector(".gl-container canvas");
  for (const one of new Set([...away.slice(0, -MOST_KEPT), ...away.filter(isCostly)])) {
    kept.delete(one);
    one.release?.();
  }
  return holder;
}
