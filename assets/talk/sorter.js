// A talk's thumbnails. Each is its slide at full size, scaled down, and is drawn once it comes into view.
const THUMBNAIL_WIDTH = 1280;

// `onPlay` gets a slide's number. `onEdit`, `onRemove` and `onOrder` get ids; without them, nothing can be changed.
function makeSorter(holder, { onPlay, onEdit, onRemove, onOrder }) {
  const list = element(holder, "ol", "sorter themed");
  const waiting = new Set();
  let dragged = null;
  let turn = null;

  // One at a time, so that the page answers meanwhile.
  function drawNext() {
    clearTimeout(turn);
    const card = [...list.children].find((one) => waiting.has(one));
    if (!card || list.hidden) return;
    waiting.delete(card);
    if (card.drawn) removeSlide(card.drawn);
    card.drawn = drawSlide(card.querySelector(".sheet"), card.slide);
    turn = setTimeout(drawNext, 20);
  }

  const viewer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      viewer.unobserve(target);
      waiting.add(target);
    }
    drawNext();
  });
  const scale = () => list.firstChild && list.style.setProperty("--scale", list.firstChild.firstChild.clientWidth / THUMBNAIL_WIDTH);
  new ResizeObserver(scale).observe(list);
  whenThemeChanges(list, () => [...list.children].forEach((card) => viewer.observe(card)));

  function number() {
    [...list.children].forEach((card, place) => {
      card.querySelector(".number").textContent = place + 1;
      if (!onOrder) return;
      card.querySelector(".earlier").disabled = !card.previousSibling;
      card.querySelector(".later").disabled = !card.nextSibling;
    });
  }

  function reordered() {
    number();
    onOrder([...list.children].map((card) => card.slide.id));
  }

  function newCard(slide) {
    const card = element(list, "li");
    card.slide = slide;
    card.content = JSON.stringify(slide);
    const thumbnail = element(card, "button", "thumbnail");
    thumbnail.ariaLabel = `Play from here: ${slide.headline[0]}`;
    thumbnail.title = "Play from here";
    thumbnail.onclick = () => onPlay([...list.children].indexOf(card));
    element(thumbnail, "div", "sheet").inert = true;
    const actions = element(card, "div", "actions");
    element(actions, "span", "number");
    viewer.observe(card);
    if (onOrder) addActions(card, actions);
    return card;
  }

  function addActions(card, actions) {
    const button = (label, name, className, onclick) => Object.assign(element(actions, "button", className, label), { ariaLabel: name, title: name, onclick });
    button("←", "Earlier", "earlier", () => {
      card.after(card.previousSibling);
      reordered();
    });
    button("→", "Later", "later", () => {
      card.before(card.nextSibling);
      reordered();
    });
    button("Edit", "Edit", "", () => onEdit(card.slide.id));
    button("Remove", "Remove", "", () => onRemove(card.slide.id));
    card.draggable = true;
    card.ondragstart = () => (dragged = card);
    card.ondragend = () => (dragged = null);
    card.ondragover = (event) => dragged && event.preventDefault();
    card.ondrop = (event) => {
      event.preventDefault();
      if (!dragged || dragged === card) return;
      const isFromBefore = dragged.compareDocumentPosition(card) & Node.DOCUMENT_POSITION_FOLLOWING;
      if (isFromBefore) card.after(dragged);
      else card.before(dragged);
      reordered();
    };
  }

  // A slide that has not changed keeps its drawing.
  function show(slides) {
    const earlier = new Map([...list.children].map((card) => [card.content, card]));
    const cards = slides.map((slide) => earlier.get(JSON.stringify(slide)) ?? newCard(slide));
    for (const card of [...earlier.values()].filter((one) => !cards.includes(one))) {
      if (card.drawn) removeSlide(card.drawn);
      card.remove();
    }
    cards.forEach((card, place) => list.children[place] === card || list.insertBefore(card, list.children[place]));
    number();
    scale();
  }

  function hide(isHidden) {
    list.hidden = isHidden;
    drawNext();
  }

  return { show, hide, slides: () => [...list.children].map((card) => card.slide) };
}
