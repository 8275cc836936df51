// How it works: a story, one step at a time, with the numbers under each. All of it happens in the browser.
// It needs text.js, drawNetwork, numbers.js, matrices.js, story.js and steps.css.
// core/views/walkthroughs/ makes the content. Content without a story is walked through by its numbers.
const STORY_BESIDE_PICTURE = 760;
const STORY_HEIGHT = 390;
const SENTENCE_SHARE = 0.34;

function element(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

// Steps count from 0. `onStep` gets the step that the reader has chosen, and its name in an address.
// With a `height` there is only a step's sentence and picture, which fill the holder.
function drawSteps(holder, content, theme, { first = 0, onStep, height } = {}) {
  holder.replaceChildren();
  const root = element(holder, "div", "steps");
  const { count, show } = height ? onStage(root, content, theme, height) : onScreen(root, content, theme, onStep);
  const within = (number) => Math.max(Math.min(number, count - 1), 0);
  show(within(height ? first : (content.opened?.under ?? first)));
  return { count, show: (number) => show(within(number)) };
}

function onStage(root, content, theme, height) {
  const worked = content.steps?.map((step, place) => ({ ...step, picture: { content, place } }));
  // A pin of one step of the numbers is about that step alone.
  const pages = content.opened ? [worked[content.opened.step]] : (content.story ?? worked);
  root.classList.add("staged");
  root.style.cssText = `height: ${height}px; font: ${theme.size}px ${theme.font}; color: ${theme.text}`;
  const show = (place) => {
    root.replaceChildren();
    const sentence = element(root, "p", "", pages[place].sentence);
    shrinkText(sentence, 1.25 * theme.size, SENTENCE_SHARE * height);
    drawScene(element(root, "div", "scene"), pages[place], theme);
  };
  return { count: pages.length, show };
}

function onScreen(root, content, theme, onStep) {
  const pages = content.story ?? content.steps;
  const state = { place: 0, hasNumbers: Boolean(content.opened), step: content.opened?.step };
  const isNarrow = root.clientWidth < STORY_BESIDE_PICTURE;
  root.classList.toggle("narrow", isNarrow);
  const nav = element(root, "nav");
  const story = content.story && element(root, "section", "story");
  const panel = element(root, "section", "step");
  const button = (parent, label, className, onclick) => Object.assign(element(parent, "button", className, label), { onclick });
  const go = (place) => {
    show(place);
    tell();
  };
  const stops = pages.map((page, place) => {
    const stop = button(nav, place + 1, "", () => go(place));
    element(stop, "span", "name", `. ${page.title}`);
    return Object.assign(stop, { title: page.title });
  });
  const backward = button(nav, "Back", "backward", () => go(state.place - 1));
  const onward = button(nav, "Next step", "onward", () => go(state.place + 1));

  function tell() {
    const { place, hasNumbers, step } = state;
    if (!story) return onStep?.(place, String(place + 1));
    if (!hasNumbers) return onStep?.(place, `story-${place + 1}`);
    const isFirst = !content.steps || step === stepsUnder(content.steps, place)[0];
    onStep?.(place, isFirst ? `numbers-${place + 1}` : content.steps[step].key, step);
  }

  function show(place) {
    state.place = place;
    stops.forEach((stop, other) => stop.setAttribute("aria-current", other === place));
    backward.disabled = place === 0;
    onward.disabled = place === pages.length - 1;
    if (story) return showStory(pages[place]);
    panel.replaceChildren();
    element(panel, "h3", "", `${place + 1}. ${pages[place].title}`);
    element(panel, "p", "", pages[place].sentence);
    drawWorking(panel, content, place, theme, state);
  }

  function showStory(page) {
    story.replaceChildren();
    const telling = element(story, "div", "telling");
    element(telling, "h3", "", `${state.place + 1}. ${page.title}`);
    element(telling, "p", "", page.sentence);
    const scene = element(story, "div", "scene");
    scene.style.cssText = `height: ${STORY_HEIGHT}px; font-size: ${theme.size}px`;
    const toggle = button(isNarrow ? story : telling, "", "", () => {
      state.hasNumbers = !state.hasNumbers;
      refresh();
      tell();
      if (state.hasNumbers) panel.scrollIntoView({ block: "nearest", behavior: "smooth" });
    });
    // Without a server to ask, there are only the numbers that came along.
    toggle.hidden = !content.steps && !onStep;
    const refresh = () => {
      toggle.textContent = state.hasNumbers ? "Hide the numbers" : "Show the numbers";
      toggle.setAttribute("aria-expanded", state.hasNumbers);
      showNumbers();
    };
    drawScene(scene, page, theme);
    refresh();
  }

  function showNumbers() {
    const { steps } = content;
    panel.replaceChildren();
    panel.hidden = !state.hasNumbers;
    if (panel.hidden) return;
    if (!steps) return element(panel, "p", "", "Working out the numbers…");
    const places = stepsUnder(steps, state.place, state.step);
    if (!places.includes(state.step)) state.step = places[0];
    const choices = places.length > 1 ? element(panel, "nav") : null;
    for (const place of choices ? places : []) {
      const choice = button(choices, steps[place].title, "", () => {
        state.step = place;
        showNumbers();
        panel.querySelector("[aria-current=true]").focus({ preventScroll: true });
        tell();
      });
      choice.setAttribute("aria-current", place === state.step);
    }
    element(panel, "h4", "", steps[state.step].title);
    element(panel, "p", "", steps[state.step].sentence);
    drawWorking(panel, content, state.step, theme, state);
  }

  return { count: pages.length, show };
}

// A step that repeats an earlier one is listed only while an address has it open.
// A part of the story that adds no numbers shows the last ones before it.
function stepsUnder(steps, part, opened) {
  const places = range(steps.length).filter((place) => !steps[place].is_repeat || place === opened);
  const own = places.filter((place) => steps[place].under === part);
  return own.length ? own : [places.findLast((place) => steps[place].under < part) ?? 0];
}
