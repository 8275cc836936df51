// Tells the server which option of a box is highlighted, by the pointer or the keys, so that it can
// start on the answer. While a short list is open, its other options follow: a finger does not point.
const MOST_OPTIONS_AHEAD = 10;

function reportHighlightedOptions() {
  const reported = new WeakSet();
  let box = null;
  let isAsking = false;
  const next = () => {
    const highlighted = document.getElementById(box.getAttribute("aria-activedescendant"));
    if (!highlighted) return null;
    const options = highlighted.closest("[role=listbox]").querySelectorAll("[role=option]");
    const others = options.length <= MOST_OPTIONS_AHEAD ? options : [];
    return [highlighted, ...others].find((option) => !reported.has(option));
  };
  // One request is under way at a time, so the options that the pointer only crosses are skipped.
  const ask = async () => {
    isAsking = true;
    for (let option = next(); option; option = next()) {
      reported.add(option);
      const query = new URLSearchParams({
        tab: window.pathlensTab,
        label: box.ariaLabel ?? box.labels?.[0]?.textContent,
        option: option.dataset.id ?? option.textContent,
      });
      await fetch(`pointed?${query}`).catch(() => {}); // the choice itself does not depend on it
    }
    isAsking = false;
  };
  const observer = new MutationObserver((records) => {
    box = records.at(-1).target;
    if (!isAsking) ask();
  });
  observer.observe(document.body, { subtree: true, attributeFilter: ["aria-activedescendant"] });
}
