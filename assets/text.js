// Measuring and wrapping text, which neither SVG nor Plotly does.
const RULER = document.createElement("canvas").getContext("2d");

function widthOf(text, theme) {
  const font = `${theme.size}px ${theme.font}`;
  if (RULER.wanted !== font) Object.assign(RULER, { font, wanted: font }); // setting it is slow
  return RULER.measureText(text.replace(/<\/?b>/g, "").replace(/&\w+;/g, "x")).width;
}

// At most so many lines. A word that is wider than a line is broken, and what is left out ends in "…".
function wrapText(text, width, most, theme) {
  if (widthOf(text, theme) <= width) return [text];
  const lines = [""];
  for (const word of text.split(" ")) {
    if (lines.at(-1) && widthOf(`${lines.at(-1)} ${word}`, theme) > width) lines.push("");
    const last = lines.length - 1;
    if (lines[last]) lines[last] += " ";
    if (widthOf(lines[last] + word, theme) <= width) {
      lines[last] += word;
      continue;
    }
    for (const letter of word.match(/&\w+;|<\/?b>|./gu) ?? []) {
      if (widthOf(lines.at(-1) + letter, theme) > width && lines.at(-1)) lines.push("");
      lines[lines.length - 1] += letter;
    }
  }
  if (lines.length <= most) return lines;
  const letters = `${lines[most - 1]} ${lines[most]}`.match(/&\w+;|<\/?b>|./gu);
  while (letters.length > 1 && widthOf(`${letters.join("")}…`, theme) > width) letters.pop();
  return [...lines.slice(0, most - 1), `${letters.join("").trimEnd()}…`];
}

function doOverlap(a, b) {
  return a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
}
