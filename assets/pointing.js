// Tells the server which option of a box is highlighted, by the pointer or the keys, so that it can
// start on the answer. One request is under way at a time, and the options in between are skipped.
function reportHighlightedOptions() {
  let latest = null;
  let isAsking = false;
  const ask = async () => {
    isAsking = true;
    while (latest) {
      const query = new URLSearchParams({ ...latest, tab: window.pathlensTab });
      latest = null;
      await fetch(`pointed?${query}`).catch(() => {}); // the choice itself does not depend on it
    }
    isAsking = false;
  };
  const observer = new MutationObserver((records) => {
    const box = records.at(-1).target;
    const option = document.getElementById(box.getAttribute("aria-activedescendant"));
    if (!option) return;
    latest = { label: box.ariaLabel ?? box.labels?.[0]?.textContent, option: option.dataset.id ?? option.textContent };
    if (!isAsking) ask();
  });
  observer.observe(document.body, { subtree: true, attributeFilter: ["aria-activedescendant"] });
}
