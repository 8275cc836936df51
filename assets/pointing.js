// Tells the server which option of a box is highlighted, by the pointer or the keys, so that it can
// start on the answer. While a short list is open, its other options follow: a finger does not point.
// The reply holds that answer's picture, which is drawn as soon as the option is chosen.
const MOST_OPTIONS_AHEAD = 10;

function workAheadForOptions() {
  let replies = new Map(); // by their requests' addresses
  let repliesAreFor = null;
  let box = null;
  let chosen = null;
  let isAsking = false;

  const highlighted = () => box && document.getElementById(box.getAttribute("aria-activedescendant"));
  const addressOf = (option) => {
    const label = box.ariaLabel ?? box.labels?.[0]?.textContent;
    const query = { tab: window.pathlensTab, label, option: option.dataset.id ?? option.textContent };
    return `pointed?${new URLSearchParams(query)}`;
  };
  const current = () => {
    if (repliesAreFor !== location.href) replies = new Map();
    repliesAreFor = location.href;
    return replies;
  };
  const replyTo = (address) => {
    // The choice itself does not depend on it.
    if (!current().has(address)) replies.set(address, fetch(address).then((reply) => reply.json()).catch(() => []));
    return replies.get(address);
  };
  const next = () => {
    if (!highlighted()) return null;
    const options = highlighted().closest("[role=listbox]").querySelectorAll("[role=option]");
    const others = options.length <= MOST_OPTIONS_AHEAD ? options : [];
    return [highlighted(), ...others].map(addressOf).find((address) => !current().has(address));
  };
  // One request is under way at a time, so the options that the pointer only crosses are skipped.
  const ask = async () => {
    isAsking = true;
    for (let address = next(); address; address = next()) await replyTo(address);
    isAsking = false;
  };
  const observer = new MutationObserver((records) => {
    box = records.at(-1).target;
    if (!isAsking) ask();
  });
  observer.observe(document.body, { subtree: true, attributeFilter: ["aria-activedescendant"] });

  const noteChoice = ({ target, key }) => {
    const option = key === "Enter" ? highlighted() : target.closest?.("[role=option]");
    chosen = box && option && addressOf(option);
  };
  for (const type of ["pointerup", "keydown"]) window.addEventListener(type, noteChoice, { capture: true });
  // Drawing any sooner would hold up the question.
  window.addEventListener("pathlens-asked", () => {
    if (!chosen) return;
    const reply = replyTo(chosen);
    for (const chart of document.querySelectorAll(".chart")) chart.drawEarly?.(reply);
  });
}
