// What Streamlit leaves to the page: double clicks, and where a new screen starts.
const DOUBLE_CLICK = { milliseconds: 400, pixels: 8 };
const BUTTONS = ["stButton", "stFormSubmitButton", "stPopover", "stDownloadButton"]
  .map((kind) => `[data-testid=${kind}] button`)
  .join();

export default function ({ data }) {
  if (!window.pathlensPage) ignoreSecondClicks();
  if (window.pathlensPage !== data.place) {
    const scrolling = "[data-testid=stMain], [data-testid=stAppScrollToBottomContainer]";
    document.querySelector(scrolling)?.scrollTo(0, 0);
  }
  window.pathlensPage = data.place;
}

// By the second click of a double one, the next row's button may have moved under the pointer.
function ignoreSecondClicks() {
  let last = null;
  const onClick = (event) => {
    if (!event.detail) return; // from the keyboard
    const isNear = last && Math.hypot(event.x - last.x, event.y - last.y) < DOUBLE_CLICK.pixels;
    // A finger's second tap is not counted in `detail`, so the time is looked at too.
    if (isNear && (event.detail > 1 || event.timeStamp - last.timeStamp < DOUBLE_CLICK.milliseconds)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else {
      last = event.target.closest?.(BUTTONS) ? event : null;
    }
  };
  window.addEventListener("click", onClick, { capture: true });
}
