// Tells the server which option of a box is highlighted, by the pointer or the keys, so that it can
// start on the answer. The list's other options in view follow, since a finger does not point.
// The reply holds that answer's picture, which is drawn as soon as the option is chosen.
const MOST_OPTIONS_AHEAD = 10;
const UNTIL_A_LIST_IS_DRAWN_MILLISECONDS = 100;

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
    const list = document.getElementById(box.getAttribute("aria-controls"));
    const options = [highlighted(), ...optionsInView(list).slice(0, MOST_OPTIONS_AHEAD)];
    return options.filter(Boolean).map(addressOf).find((address) => !current().has(address));
  };
  // One request is under way at a time, so the options that the pointer only crosses are skipped.
  const ask = async () => {
    isAsking = true;
    for (let address = next(); address; address = next()) await replyTo(address);
    isAsking = false;
  };
  const observer = new MutationObserver((records) => {
    const used = records.findLast(({ target }) => target.role === "combobox");
    if (!used) return;
    box = used.target;
    const start = () => isAsking || ask();
    if (used.attributeName === "aria-expanded") setTimeout(start, UNTIL_A_LIST_IS_DRAWN_MILLISECONDS);
    else start();
  });
  observer.observe(document.body, { subtree: true, attributeFilter: ["aria-activedescendant", "aria-expanded"] });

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

function optionsInView(list) {
  if (!list) return [];
  const frame = list.getBoundingClientRect();
  const isInView = ({ top, bottom }) => bottom > frame.top && top < frame.bottom;
  return [...list.querySelectorAll("[role=option]")].filter((option) => isInView(option.getBoundingClientRect()));
}
