// What keeps a slide from being read whole: a part that is missing, out of view, or on another.
() => {
  const faults = [];
  const boxes = {};
  const isWithin = (inner, outer) =>
    inner.left >= outer.left - 2 && inner.top >= outer.top - 2 && inner.right <= outer.right + 2 && inner.bottom <= outer.bottom + 2;
  const view = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  for (const part of ["headline", "picture", "line"]) {
    boxes[part] = document.querySelector(`.stage .slide > .${part}`).getBoundingClientRect();
    if (!boxes[part].height || !isWithin(boxes[part], view)) faults.push(`the ${part} is not in view`);
  }
  const { headline, picture, line } = boxes;
  const buttons = document.querySelector(".player > nav").getBoundingClientRect();
  if (headline.bottom > picture.top || picture.bottom > line.top || line.bottom > buttons.top + 2) faults.push("parts overlap");
  if (picture.height < 0.35 * innerHeight) faults.push("the picture is small");
  const drawn = document.querySelectorAll(".stage .picture :is(.main-svg, .fitted, .network-frame, .room > svg, .story-bars, .grid, .lists)");
  if (!drawn.length) faults.push("nothing is drawn");
  if (![...drawn].every((one) => isWithin(one.getBoundingClientRect(), picture))) faults.push("the picture is not whole");
  const page = document.documentElement;
  if (page.scrollHeight > innerHeight || page.scrollWidth > innerWidth) faults.push("the page scrolls");
  return faults;
}
