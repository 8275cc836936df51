// Resolves once nothing has changed or moved for so long, and for two frames: on a busy computer, time passes without any.
async (milliseconds) => {
  let changed = performance.now();
  let frames = 0;
  const note = () => {
    changed = performance.now();
    frames = 0;
  };
  const observer = new MutationObserver(note);
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  const willEnd = (animation) => animation.playState === "running" && animation.effect.getComputedTiming().endTime < Infinity;
  const deadline = changed + 60_000;
  while (frames < 2 || performance.now() - changed < milliseconds) {
    if (performance.now() > deadline) throw new Error("The page never comes to rest.");
    await new Promise(requestAnimationFrame);
    frames += 1;
    if (document.getAnimations().some(willEnd)) note();
  }
  observer.disconnect();
}
