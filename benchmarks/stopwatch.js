// Times the next click, and leaves the seconds in `window.took`. The page times itself, since the
// driver's round trips would add a tenth of a second.
() => {
  // The page can look finished between two of the server's messages, so it is watched a little longer.
  const QUIET_MILLISECONDS = 120;
  const AWAITED = ".chart, .network, .walkthrough, [data-testid=stSkeleton]";
  const app = document.querySelector("[data-testid=stApp]");
  const before = location.href;
  let clicked = null;
  let ended = null;
  let hasRun = false;
  let hasChanged = false;
  let wasSettled = false;

  const isRunning = () => Boolean(app.ariaBusy) || app.dataset.testScriptState !== "notRunning";
  const isInView = (one) => one.clientWidth && one.getBoundingClientRect().top < innerHeight;
  const isUndrawn = (one) => !one.drawn || String(one.drawn).startsWith("waiting");
  const isDrawing = () => [...document.querySelectorAll(AWAITED)].filter(isUndrawn).some(isInView);
  // A quick run can begin and end while a chart is drawn, and then shows only in the address.
  const hasAnswered = () => hasRun || location.href !== before;
  const isPartOfTheAnswer = ({ target }) => {
    const element = target.parentElement;
    const chart = element?.closest(".chart");
    if (chart) return !element.closest(".hoverlayer") && isInView(chart);
    return element?.closest(".st-key-lead");
  };

  const runs = new MutationObserver(() => (hasRun ||= isRunning()));
  const changes = new MutationObserver((records) => (hasChanged ||= records.some(isPartOfTheAnswer)));
  runs.observe(app, { attributes: true });
  changes.observe(app, { subtree: true, childList: true, characterData: true });

  const look = () => {
    const now = performance.now();
    const isSettled = clicked && hasAnswered() && !isRunning() && !isDrawing();
    // The time ends with the frame after the one that has the answer, which by then is painted.
    ended = wasSettled && isSettled && !hasChanged ? (ended ?? now) : null;
    wasSettled = isSettled;
    hasChanged = false;
    if (!ended || now - ended < QUIET_MILLISECONDS) return requestAnimationFrame(look);
    runs.disconnect();
    changes.disconnect();
    window.endedAt = (performance.timeOrigin + ended) / 1000;
    window.took = (ended - clicked) / 1000;
  };

  window.took = null;
  addEventListener("pointerup", (event) => (clicked = event.timeStamp), { capture: true, once: true });
  look();
};
