// Shared by the components: each large library is fetched once a page, from this server.
function library(name) {
  window.pathlensLibraries ??= {};
  window.pathlensLibraries[name] ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = `vendor/${name}`;
    script.onload = resolve;
    script.onerror = reject;
    document.head.appendChild(script);
  });
  return window.pathlensLibraries[name];
}

function themeOf(element) {
  const style = getComputedStyle(element);
  return {
    text: style.getPropertyValue("--st-text-color"),
    background: style.getPropertyValue("--st-background-color"),
    font: style.getPropertyValue("--st-font"),
    size: parseFloat(style.fontSize) - 2,
  };
}
