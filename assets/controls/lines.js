// A list of words and buttons. A button reports the key that it was drawn with.
export default function ({ data, parentElement, setTriggerValue }) {
  const holder = parentElement.querySelector(".lines");
  const press = (key) => setTriggerValue("picked", key);
  holder.role = "list";
  holder.replaceChildren(...data.lines.map((line) => lineOf(line, press)));
}

function lineOf({ texts, buttons }, press) {
  const line = document.createElement("div");
  line.role = "listitem";
  const words = line.appendChild(document.createElement("div"));
  for (const { text, style } of texts) {
    const paragraph = words.appendChild(document.createElement("p"));
    paragraph.className = style;
    paragraph.textContent = text;
  }
  for (const { label, key, isDisabled } of buttons) {
    const button = line.appendChild(document.createElement("button"));
    button.textContent = label;
    button.disabled = isDisabled;
    button.onclick = () => press(key);
  }
  return line;
}
