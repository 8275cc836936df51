// What Streamlit leaves to the page: double clicks, the Back button, reconnecting, wide lists, loading ahead, and where a new screen starts.
const DOUBLE_CLICK = { milliseconds: 450, pixels: 8 };
const UNTIL_A_CHOICE_IS_SENT_MILLISECONDS = 30;
const MENU_LINK = "[data-testid=stSidebarNavLink], [data-testid=stTopNavLink]";
const ONCE_ONLY = "button:not([data-testid^=stNumberInputStep], .walkthrough button, .player button), [role=option]";

export default function ({ data, setTriggerValue }) {
  window.pathlensRerun = () => setTriggerValue("reconnected", true);
  if (!window.pathlensPage) {
    rerunAfterReconnecting();
    ignoreSecondClicks();
    sendChoicesBeforeLeaving();
    markChoicesInMenu();
    keepOneStepForEachAction();
    workAheadForOptions();
    redrawOnceForEachAnswer();
  }
  window.pathlensTab = data.tab;
  if (window.pathlensPage !== data.place) {
    const scrolling = "[data-testid=stMain], [data-testid=stAppScrollToBottomContainer]";
    document.querySelector(scrolling)?.scrollTo(0, 0);
  }
  window.pathlensPage = data.place;
  // Plotly takes a second to load, which is best spent while the first screen is being read.
  if (data.preloads) loadAhead(data.parts.match(/\S+/g) ?? []);
}

async function loadAhead(parts) {
  if (window.pathlensLoadsAhead) return;
  window.pathlensLoadsAhead = true;
  const first = window.pathlensPage;
  await library("plotly.js");
  await pause();
  if (window.pathlensPage !== first) return; // what is left would hold up the next click
  await drawUnseenChart();
  await pause();
  await library("vis-network.js");
  for (const address of parts) {
    await pause();
    await import(new URL(address, document.baseURI));
  }
}

function pause() {
  return new Promise((resolve) => (window.requestIdleCallback ?? setTimeout)(resolve));
}

// The first chart takes longer than any later one.
async function drawUnseenChart() {
  const unseen = document.createElement("div");
  const traces = [{ type: "bar", y: [1] }, { y: [1], mode: "lines+text", text: ["1"] }];
  await window.Plotly.newPlot(unseen, traces, { annotations: [{ text: "1", showarrow: false }] });
  window.Plotly.purge(unseen);
}

// A server that was restarted, or has let the session go, knows none of the page's controls.
function rerunAfterReconnecting() {
  const app = document.querySelector("[data-test-connection-state]");
  const observer = new MutationObserver(() => {
    if (app.dataset.testConnectionState === "CONNECTED") window.pathlensRerun();
  });
  observer.observe(app, { attributeFilter: ["data-test-connection-state"] });
}

// Streamlit adds to the history for each key of the address that an action changes, and once more
// for another screen. Only the state in which the action ends was chosen by anyone.
function keepOneStepForEachAction() {
  const push = history.pushState.bind(history);
  // A control that has the focus already was used before this script had loaded.
  let isNewAction = document.activeElement !== document.body;
  for (const type of ["pointerdown", "keydown"]) {
    window.addEventListener(type, () => (isNewAction = true), { capture: true });
  }
  window.addEventListener("popstate", () => (isNewAction = false));
  history.pushState = (...state) => {
    if (isNewAction) push(...state);
    else history.replaceState(...state);
    isNewAction = false;
  };
}

// A control tells the server a moment after its click, and the menu at once. If the menu comes first,
// Streamlit draws the old screen's answer into the new one, and the page goes blank.
function sendChoicesBeforeLeaving() {
  const later = (act) => setTimeout(act, UNTIL_A_CHOICE_IS_SENT_MILLISECONDS);
  let unsent = 0;
  const watch = (event) => {
    const link = event.target.closest?.(MENU_LINK);
    if (!link) {
      unsent += 1;
      later(() => (unsent -= 1));
    } else if (unsent && event.type === "click") {
      event.preventDefault();
      event.stopImmediatePropagation();
      later(() => link.click());
    }
  };
  for (const type of ["click", "pointerup", "keydown"]) window.addEventListener(type, watch, { capture: true });
}

// A list of options is not inside its box, so style.css cannot tell whose it is.
function markChoicesInMenu() {
  const mark = ({ target }) => {
    if (target.role === "combobox") document.body.classList.toggle("choosing-in-menu", !!target.closest("[data-testid=stSidebar]"));
  };
  window.addEventListener("focusin", mark);
}

// By the second click of a double one, another control may have moved under the pointer.
function ignoreSecondClicks() {
  let first = null;
  let isSecond = false;
  const isNear = (event) => first && Math.hypot(event.x - first.x, event.y - first.y) < DOUBLE_CLICK.pixels;
  const filter = (event) => {
    if (event.type === "pointerdown") {
      isSecond = isNear(event) && event.timeStamp - first.timeStamp < DOUBLE_CLICK.milliseconds;
      if (!isSecond) first = event.target.closest?.(ONCE_ONLY) ? event : null;
    }
    // The system may allow longer between the two, and then counts them in `detail`.
    const isCounted = event.detail > 1 && isNear(event);
    const isKeyboard = event.type === "click" && !event.detail;
    if ((isSecond || isCounted) && !isKeyboard) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"]) {
    window.addEventListener(type, filter, { capture: true });
  }
  // Who types between two clicks means both. A key that is held down is no typing.
  const forgetFirst = (event) => {
    if (!event.repeat) first = null;
  };
  window.addEventListener("keydown", forgetFirst, { capture: true });
}
