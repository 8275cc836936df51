// The player of a talk, in the app and in the downloaded file. All of it happens in the browser.
// A place is a `slide` and its own `step`, both from 0. Without a step, a slide opens on its first.
const SWIPE = { pixels: 45, milliseconds: 700 };
const CLICK_PIXELS = 6;
const BEFORE_DRAWING_AHEAD = 150; // milliseconds
const ONWARD_KEYS = ["ArrowRight", "ArrowDown", "PageDown", " ", "Enter"];
const BACKWARD_KEYS = ["ArrowLeft", "ArrowUp", "PageUp", "Backspace"];
const HAS_ITS_OWN_CLICK = "button, a, details, .legend, .updatemenu-container, .slider-container";
const HAS_ITS_OWN_DRAG = ".movable, .slider-container, .network-frame";

// `onPlace` gets each new place. Without `onLive` or `onClose`, there is no such button.
function playTalk(holder, slides, { first, onPlace, onLive, onClose }) {
  const player = element(holder, "div", "player themed");
  const wings = element(player, "div", "wings");
  const stage = element(player, "div", "stage");
  const nav = element(player, "nav");
  const ending = new AbortController();
  const drawn = new Map(); // by number: the slide on stage, and its neighbours in the wings
  let place = { slide: 0, step: 0 };
  let ahead = null;
  wings.inert = true;
  stage.ariaLive = "polite";

  const button = (label, name, onclick) => Object.assign(element(nav, "button", "", label), { ariaLabel: name, title: name, onclick });
  if (onClose) button("Close", "Close", onClose);
  const live = button("Try it live", "Try it live", () => onLive(place));
  const backward = button("‹", "Back", () => move(-1));
  const counter = element(nav, "span", "counter");
  const onward = button("›", "Next", () => move(1));
  button("Full screen", "Full screen", toggleFullScreen).hidden = !document.fullscreenEnabled;
  backward.className = "arrow backward";
  onward.className = "arrow";

  function drawnSlide(number) {
    if (!drawn.has(number)) drawn.set(number, drawSlide(wings, slides[number]));
    return drawn.get(number);
  }

  function forget(isMeant) {
    for (const number of [...drawn.keys()].filter(isMeant)) {
      removeSlide(drawn.get(number));
      drawn.delete(number);
    }
  }

  function go({ slide: wanted, step }) {
    const number = Math.max(Math.min(wanted, slides.length - 1), 0);
    const slide = drawnSlide(number);
    place = { slide: number, step: Math.max(Math.min(step ?? slide.first, slide.count - 1), 0) };
    if (slide.frame.parentElement !== stage) {
      wings.append(...stage.children);
      stage.append(slide.frame);
    }
    slide.show(place.step);
    const steps = slide.count > 1 ? ` · ${place.step + 1}/${slide.count}` : "";
    counter.textContent = `${number + 1} of ${slides.length}${steps}`;
    backward.disabled = number === 0 && place.step === 0;
    onward.disabled = number === slides.length - 1 && place.step === slide.count - 1;
    live.hidden = !onLive || !slides[number].canGoLive;
    onPlace({ ...place, hasSteps: slide.count > 1 });
    stage.ariaBusy = true;
    Promise.resolve(slide.ready).then(() => (stage.ariaBusy = false));
    clearTimeout(ahead);
    ahead = setTimeout(drawAhead, BEFORE_DRAWING_AHEAD);
  }

  // One slide at a time, so that a key never waits for two.
  function drawAhead() {
    forget((number) => Math.abs(number - place.slide) > 1);
    const missing = [place.slide + 1, place.slide - 1].find((number) => slides[number] && !drawn.has(number));
    if (missing === undefined) return;
    drawnSlide(missing);
    ahead = setTimeout(drawAhead, BEFORE_DRAWING_AHEAD);
  }

  function move(by) {
    const step = place.step + by;
    if (step >= 0 && step < drawnSlide(place.slide).count) go({ slide: place.slide, step });
    else if (slides[place.slide + by]) go({ slide: place.slide + by, step: by > 0 ? undefined : Infinity });
  }

  function redraw() {
    const look = `${stage.clientWidth}x${stage.clientHeight} ${themeOf(stage).background}`;
    if (stage.dataset.drawn === look || !stage.clientWidth) return;
    const start = stage.dataset.drawn ? place : first;
    stage.dataset.drawn = look;
    forget(() => true);
    go(start);
  }

  function onKey(event) {
    const pressesAButton = event.target.closest?.("button, summary") && [" ", "Enter"].includes(event.key);
    if (event.altKey || event.ctrlKey || event.metaKey || pressesAButton) return;
    if (ONWARD_KEYS.includes(event.key)) move(1);
    else if (BACKWARD_KEYS.includes(event.key)) move(-1);
    else if (event.key === "Home") go({ slide: 0 });
    else if (event.key === "End") go({ slide: slides.length - 1 });
    else if (event.key === "f") toggleFullScreen();
    else if (event.key === "Escape") onClose?.();
    else return;
    event.preventDefault();
  }

  function onSwipe(by) {
    const left = place.slide;
    move(by);
    if (place.slide !== left) forget((number) => number === left); // the finger may have moved its picture
  }

  const watcher = new ResizeObserver(redraw);
  watcher.observe(stage);
  whenThemeChanges(player, redraw);
  window.addEventListener("keydown", onKey, { signal: ending.signal });
  followPointer(player, ending.signal, { onClick: () => move(1), onSwipe });
  printEachSlide(slides, themeOf(stage).font, ending.signal);
  // The keys must not reach the button that opened the talk.
  player.tabIndex = -1;
  player.focus({ preventScroll: true });
  redraw();

  function close() {
    ending.abort();
    watcher.disconnect();
    clearTimeout(ahead);
    forget(() => true);
    player.remove();
  }

  return { go, close, tell: () => go(place) };
}

// Of the whole page, so that it lasts while a screen is tried live.
function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen?.().catch(() => {});
}

// Plotly covers the page while a button is down, so no click event can be relied on.
function followPointer(player, signal, { onClick, onSwipe }) {
  let start = null;
  const options = { capture: true, signal };
  player.addEventListener("pointerdown", (event) => (start = event.isPrimary && !event.button ? event : null), options);
  const onRelease = (end) => {
    const from = start;
    start = null;
    if (!from || from.target.closest("button")) return;
    const across = end.clientX - from.clientX;
    const down = end.clientY - from.clientY;
    const isFinger = from.pointerType !== "mouse";
    if (Math.hypot(across, down) < CLICK_PIXELS) {
      // A finger cannot hover, so a tap on a picture is for the picture.
      const isForThePicture = isFinger && from.target.closest(".plot, .scene, .network-frame");
      if (!isForThePicture && !from.target.closest(HAS_ITS_OWN_CLICK)) onClick();
      return;
    }
    const isLevel = Math.abs(across) > Math.max(SWIPE.pixels, 1.5 * Math.abs(down));
    const isQuick = end.timeStamp - from.timeStamp < SWIPE.milliseconds;
    const isDrag = from.target.closest(HAS_ITS_OWN_DRAG) && !(isFinger && isQuick);
    // After the picture's own listeners, which expect it to be there still.
    if (isLevel && !isDrag) setTimeout(() => onSwipe(across < 0 ? 1 : -1));
  };
  window.addEventListener("pointerup", onRelease, options);
}

// A page for each slide, and for each of a slide's own steps, in light colours.
function printEachSlide(slides, font, signal) {
  let handout = null;
  let pages = [];
  const clear = () => {
    pages.forEach(removeSlide);
    pages = [];
    handout?.remove();
  };
  const addPage = (slide) => {
    pages.push(drawSlide(element(handout, "div", "sheet"), slide));
    return pages.at(-1);
  };
  const draw = () => {
    clear();
    handout = element(document.body, "div", "handout");
    handout.style.setProperty("--st-font", font);
    element(handout, "style", "", "@page { size: 1280px 720px; margin: 0; }");
    for (const slide of slides) {
      const { first, count } = addPage(slide);
      for (let step = first + 1; step < count; step++) addPage(slide).show(step);
    }
  };
  window.addEventListener("beforeprint", draw, { signal });
  window.addEventListener("afterprint", clear, { signal });
  signal.addEventListener("abort", clear);
}

// As an address has it: "3", or with a step "3.2".
function writtenPlace({ slide, step, hasSteps }) {
  return hasSteps ? `${slide + 1}.${step + 1}` : `${slide + 1}`;
}

function readPlace(written) {
  const [, slide = 1, step] = /^(\d+)(?:\.(\d+))?$/.exec(written) ?? [];
  return { slide: slide - 1, step: step && step - 1 };
}
