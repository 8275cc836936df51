// A combobox whose matches come from the server.
const NO_SERVER = { options: [], remark: "PathLens does not answer. Reload the page." };
const LIST = { leastWidth: 380, width: 640, height: 380, leastHeight: 200, margin: 8 };

export default function ({ data, key, parentElement, setTriggerValue }) {
  const holder = parentElement.querySelector(".search");
  holder.box ??= new SearchBox(holder, key);
  holder.box.report = (picked) => setTriggerValue("picked", picked);
  holder.box.update(data);
  if (!window.pathlensSearch) window.addEventListener("popstate", forgetUnconfirmedChoices);
  window.pathlensSearch = true;
  return () => holder.isConnected || holder.box.unwatch();
}

// Back may overtake a choice, and the server then has nothing new to tell its box.
function forgetUnconfirmedChoices() {
  for (const { box } of document.querySelectorAll(".search")) {
    if (!box) continue;
    box.chosen = box.data.chosen;
    box.close();
  }
}

class SearchBox {
  typed = "";
  latest = null; // the server's answer, with the text that it is for
  isAsking = false;
  isEdited = false;
  isOpen = false;
  options = [];
  active = -1;
  takesTheFirst = false; // Enter came before the answer

  constructor(holder, id) {
    this.label = holder.querySelector("label");
    this.field = holder.querySelector(".search-field");
    this.input = holder.querySelector("input");
    this.clear = holder.querySelector("button");
    this.matches = holder.querySelector(".search-matches");
    this.list = holder.querySelector("[role=listbox]");
    this.remark = holder.querySelector("[role=status]");
    this.input.id = `${id}-input`;
    this.list.id = `${id}-list`;
    this.label.htmlFor = this.input.id;
    this.input.setAttribute("aria-controls", this.list.id);

    this.input.onfocus = () => this.input.select();
    this.input.onblur = () => this.close();
    this.input.oninput = () => this.onInput();
    this.input.onkeydown = (event) => this.onKey(event);
    this.field.onclick = ({ target }) => (target === this.clear ? this.pick(null) : this.open());
    // These would take the focus from the input, which closes the list.
    this.matches.onmousedown = (event) => event.preventDefault();
    this.field.onmousedown = (event) => {
      if (event.target !== this.input) event.preventDefault();
    };
  }

  update(data) {
    const isOtherChoice = JSON.stringify(data.chosen) !== JSON.stringify(this.data?.chosen);
    if (isOtherChoice) this.chosen = data.chosen;
    this.data = data;
    this.label.textContent = data.label;
    if (!this.isEdited) this.showChoice();
  }

  showChoice() {
    const name = this.chosen?.name ?? "";
    this.clear.hidden = !(this.chosen && this.data.isClearable);
    this.input.title = name;
    if (this.input.value === name) return;
    this.input.value = name;
    if (document.activeElement === this.input) this.input.select();
  }

  get answer() {
    return this.latest?.typed === this.typed ? this.latest : null;
  }

  showMatches() {
    const answer = this.answer;
    this.list.ariaBusy = String(!answer);
    if (!answer) return;
    if (JSON.stringify(answer) !== this.listed) {
      this.listed = JSON.stringify(answer);
      this.options = answer.options;
      this.list.replaceChildren(...this.options.map((option, place) => this.line(option, place)));
      this.remark.textContent = answer.remark;
      this.place();
      this.activate(this.typed ? 0 : this.options.findIndex(({ id }) => id === this.chosen?.id));
      this.list.scrollTop = 0;
      this.reveal();
    }
    if (this.takesTheFirst && this.options.length) this.pick(this.options[0]);
    this.takesTheFirst = false;
  }

  line(option, place) {
    const line = document.createElement("div");
    const name = document.createElement("span");
    const detail = document.createElement("small");
    name.textContent = option.name;
    detail.textContent = option.detail;
    line.append(name, " ", detail);
    line.role = "option";
    line.id = `${this.list.id}-${place}`;
    line.dataset.id = option.id;
    const point = () => {
      if (place !== this.active) this.activate(place);
    };
    line.onpointermove = point;
    line.onpointerdown = point;
    line.onclick = () => {
      this.pick(option);
      // A phone's keyboard would cover the answer.
      if (matchMedia("(pointer: coarse)").matches) this.input.blur();
    };
    return line;
  }

  activate(place) {
    const lines = [...this.list.children];
    this.active = place;
    lines.forEach((line, own) => (line.ariaSelected = String(own === place)));
    this.input.setAttribute("aria-activedescendant", lines[place]?.id ?? "");
  }

  reveal() {
    this.list.children[this.active]?.scrollIntoView({ block: "nearest" });
  }

  onInput() {
    this.isEdited = true;
    this.takesTheFirst = false;
    this.typed = this.input.value.trim();
    this.open();
    this.ask();
  }

  // One request is under way at a time, so a large table is not searched for every letter.
  async ask() {
    this.showMatches();
    if (this.isAsking) return;
    this.isAsking = true;
    while (this.isOpen && !this.answer) {
      const { typed } = this;
      const asked = fetch(`matches?${new URLSearchParams({ ...this.data.source, typed })}`);
      const found = await asked.then((response) => response.json()).catch(() => NO_SERVER);
      if (!this.isOpen) break;
      this.latest = { ...found, typed };
      this.showMatches();
    }
    this.isAsking = false;
  }

  onKey(event) {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      if (this.isOpen) this.activate(Math.min(Math.max(this.active + step, 0), this.options.length - 1));
      this.open();
      this.reveal();
    } else if (event.key === "Escape" && this.isOpen) {
      event.stopPropagation();
      this.close();
    } else if (event.key === "Enter" && this.isOpen) {
      if (!this.answer) this.takesTheFirst = Boolean(this.typed);
      else if (this.options[this.active]) this.pick(this.options[this.active]);
    }
  }

  pick(option) {
    this.report({ label: this.data.label, id: option?.id ?? null });
    // A box that only adds things stays empty. The others show the choice before the server does.
    const keepsChoices = this.data.chosen || this.data.isClearable;
    if (keepsChoices && option?.id !== this.chosen?.id) this.chosen = option;
    this.close();
    if (document.activeElement === this.input) this.input.select(); // so that typing starts anew
  }

  open() {
    if (this.isOpen) return;
    this.isOpen = true;
    this.input.focus();
    if (!this.isEdited) this.input.select();
    this.input.ariaExpanded = "true";
    this.matches.showPopover();
    this.place();
    this.ask();
    this.watching = new AbortController();
    const options = { capture: true, signal: this.watching.signal };
    window.addEventListener("scroll", () => this.place(), options);
    visualViewport.addEventListener("resize", () => this.place(), options);
  }

  close() {
    this.unwatch();
    if (this.isOpen && this.matches.isConnected) this.matches.hidePopover();
    this.isOpen = false;
    this.isEdited = false;
    this.takesTheFirst = false;
    this.typed = "";
    this.latest = null;
    this.listed = null;
    this.options = [];
    this.list.replaceChildren();
    this.remark.textContent = "";
    this.activate(-1);
    this.input.ariaExpanded = "false";
    this.showChoice();
  }

  unwatch() {
    this.watching?.abort();
  }

  // Below the field, or above it where the window or a phone's keyboard leaves no room.
  place() {
    const field = this.field.getBoundingClientRect();
    const page = document.documentElement;
    const above = field.top - visualViewport.offsetTop - LIST.margin;
    const below = visualViewport.offsetTop + visualViewport.height - field.bottom - LIST.margin;
    const isAbove = below < LIST.leastHeight && above > below;
    const width = Math.min(Math.max(field.width, LIST.leastWidth), LIST.width, page.clientWidth - 2 * LIST.margin);
    Object.assign(this.matches.style, {
      width: `${width}px`,
      maxHeight: `${Math.min(isAbove ? above : below, LIST.height)}px`,
      left: `${Math.min(field.left, page.clientWidth - width - LIST.margin)}px`,
      top: isAbove ? "auto" : `${field.bottom + 2}px`,
      bottom: isAbove ? `${page.clientHeight - field.top + 2}px` : "auto",
    });
  }
}
