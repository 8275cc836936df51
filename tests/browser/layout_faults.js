// What a reader would stumble over: text on text, text that is cut off, and sideways scrolling.
() => {
  const main = document.querySelector("[data-testid=stMain]") ?? document.body;
  const faults = [];
  for (const scroller of [document.documentElement, main]) {
    if (scroller.scrollWidth > scroller.clientWidth + 1) faults.push("the page scrolls sideways");
  }
  // A grid and a block of code scroll by themselves, and a fixed bar may pass over the page.
  const ignored = "[data-testid=stDataFrame], pre, title, style, script, .katex, .modebar, .hoverlayer, .network > nav, .st-key-back-to-talk, .st-key-notice";
  const walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
  const boxes = [];
  for (let node; (node = walker.nextNode()); ) {
    const [owner, text] = [node.parentElement, node.textContent.trim().slice(0, 40)];
    if (!text || owner.closest(ignored) || !owner.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    if (owner.getBoundingClientRect().width <= 1) continue; // for screen readers
    const range = document.createRange();
    range.selectNodeContents(node);
    for (const box of range.getClientRects()) {
      // A line's box is taller than its letters.
      const [dx, dy] = box.width > box.height || text.length < 3 ? [0.5, 0.2 * box.height] : [0.2 * box.width, 0.5];
      boxes.push({ owner, text, left: box.left + dx, right: box.right - dx, top: box.top + dy, bottom: box.bottom - dy });
    }
  }
  for (const box of boxes) {
    for (let frame = box.owner; frame !== main.parentElement; frame = frame.parentElement) {
      const { overflowX, overflowY } = getComputedStyle(frame);
      if (!frame.matches("svg") && overflowX === "visible") continue;
      const { left, right, top, bottom } = frame.getBoundingClientRect();
      const isCutAcross = box.left < left - 1 || box.right > right + 1;
      const isCutDown = !["auto", "scroll"].includes(overflowY) && (box.top < top - 1 || box.bottom > bottom + 1);
      if (isCutAcross || isCutDown) faults.push(`“${box.text}” is cut off`);
    }
  }
  boxes.forEach((one, place) => {
    for (const other of boxes.slice(place + 1)) {
      const isOver = one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;
      if (isOver) faults.push(`“${one.text}” and “${other.text}” overlap`);
    }
  });
  return [...new Set(faults)];
}
