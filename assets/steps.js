// How it works: a diagram whose steps open one at a time. All of it happens in the browser.

function element(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function drawSteps(holder, { steps, matrices }, theme, { first = 0, onStep } = {}) {
  const diagram = element(holder, "nav", "diagram");
  const panel = element(holder, "section", "step");
  const buttons = steps.map((step, place) => {
    if (step.stage !== steps[place - 1]?.stage) element(element(diagram, "div", "stage"), "b", "", step.stage);
    const button = element(diagram.lastChild, "button", "", steps.length > 3 ? place + 1 : step.title);
    return Object.assign(button, { title: step.title, onclick: () => open(place, true) });
  });
  let isUnfolded = false;

  function open(place, isChosen) {
    const step = steps[place];
    holder.step = place;
    buttons.forEach((button, other) => button.setAttribute("aria-current", other === place));
    panel.replaceChildren();
    const head = element(panel, "header");
    element(head, "h3", "", steps[1] ? `${place + 1}. ${step.title}` : step.title);
    for (const [label, to] of [["Previous step", place - 1], ["Next step", place + 1]]) {
      Object.assign(element(head, "button", "", label), { disabled: !steps[to], onclick: () => open(to, true) });
    }
    element(panel, "p", "", step.sentence);
    const pictures = element(panel, "div", "pictures");
    const readout = element(panel, "p", "readout");
    const fold = element(panel, "details");
    element(fold, "summary", "", "The formula, with this example's numbers");
    element(fold, "p", "formula", step.formula);
    const [worked, working] = [element(fold, "div", "worked"), element(fold, "div", "pictures")];
    fold.hidden = !step.formula;
    const grids = new Map();
    const point = (cell) => {
      const marked = markedBy(matrices, cell, grids, place);
      for (const [id, grid] of grids) grid.mark(marked.get(id) ?? [], id === cell[0] ? cell : null);
      readout.textContent = describe(matrices, cell) + (marked.size ? " The outlined numbers are those that it came from." : "");
      worked.replaceChildren();
      for (const line of workedLines(matrices, cell, place)) element(worked, "p", "formula", line);
    };
    let term; // a sign stays on the line of the picture that follows it
    for (const picture of step.pictures) {
      term ??= element(pictures, "div", picture.drawing ? "drawing" : "term");
      if (picture.sign) element(term, "span", "sign", picture.sign);
      else if (picture.drawing) drawNetwork(term, picture.drawing, theme);
      else grids.set(picture.matrix, drawMatrix(term, matrices, picture.matrix, point));
      if (!picture.sign) term = null;
    }
    const last = [...grids.keys()].at(-1);
    if (last !== undefined) {
      readout.textContent = "Point at a number, or tap it, to see where it came from.";
      for (const line of workedLines(matrices, [last, matrices[last].shape[0] - 1, 0], place)) element(worked, "p", "formula", line);
    }
    fold.ontoggle = () => {
      isUnfolded = fold.open;
      matrices.forEach(({ title, step: own, values, operation }, id) => {
        const isDrawable = title && (values || VIEWS.includes(operation));
        if (fold.open && isDrawable && own === place && !grids.has(id)) grids.set(id, drawMatrix(element(working, "div", "term"), matrices, id, point));
      });
    };
    fold.open = isUnfolded;
    if (isChosen) onStep?.(place);
  }
  open(Math.min(first, steps.length - 1), false);
}
