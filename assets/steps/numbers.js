// The matrices of a walkthrough: each cell's value, the cells that it came from, and its formula.
// core/views/walkthroughs/matrices.py has the operations.
const VIEWS = ["transpose", "part", "join"];
const BY_ROW = ["softmax", "standardise", "unit"];
const MOST_TERMS = 4;
const range = (length) => Array.from({ length }, (_, place) => place);

// A cell is [matrix, row, column].
function sourcesOf(matrices, [id, row, column]) {
  const { operation, inputs, factors } = matrices[id];
  const [first, second] = inputs;
  if (operation === "transpose") return [[first, column, row]];
  if (operation === "part") return [[first, row + factors[0], column + factors[1]]];
  if (operation === "product") return range(matrices[first].shape[1]).flatMap((k) => [[first, row, k], [second, k, column]]);
  if (BY_ROW.includes(operation)) {
    const others = range(matrices[first].shape[1]).filter((k) => k !== column);
    return [column, ...others].map((k) => [first, row, k]);
  }
  if (operation === "join") {
    for (const input of inputs) {
      if (column < matrices[input].shape[1]) return [[input, row, column]];
      column -= matrices[input].shape[1];
    }
  }
  return inputs.map((input) => [input, row % matrices[input].shape[0], column % matrices[input].shape[1]]);
}

// The same number, where it was computed.
function originOf(matrices, cell) {
  return VIEWS.includes(matrices[cell[0]].operation) ? originOf(matrices, sourcesOf(matrices, cell)[0]) : cell;
}

function valueOf(matrices, cell) {
  const [id, row, column] = originOf(matrices, cell);
  const value = matrices[id].values?.[row][column];
  return value === null ? -Infinity : value;
}

function written(value, form = "number") {
  if (value === undefined) return "a weight";
  if (value === -Infinity) return "−∞";
  if (form === "share") return `${(100 * value).toFixed(0)}%`;
  const digits = form === "count" && Number.isInteger(value) ? { notation: value >= 1e5 ? "compact" : "standard" } : { maximumSignificantDigits: Math.abs(value) < 0.1 ? 2 : 3 };
  const text = value && Math.abs(value) < 1e-4 ? value.toExponential(0) : value.toLocaleString("en", digits);
  return text.replace("-", "−");
}

function formulaOf(matrices, cell) {
  const { operation, factors } = matrices[cell[0]];
  const sources = sourcesOf(matrices, cell).map((source) => valueOf(matrices, source));
  const text = (value) => (value < 0 ? `(${written(value)})` : written(value));
  const sum = (terms) => (terms.length > MOST_TERMS + 1 ? `${terms.slice(0, MOST_TERMS).join(" + ")} + ${terms.length - MOST_TERMS} more terms` : terms.join(" + "));
  const scaled = (factor, what) => (factor === 1 ? what : `${text(factor)} × ${what}`);
  const [x, y] = sources.map(text);
  const plain = written(sources[0]);
  const mean = sources.reduce((all, one) => all + one, 0) / sources.length;
  const squares = (centre) => sources.reduce((all, one) => all + (one - centre) ** 2, 0);
  const forms = {
    product() {
      const terms = sum(range(sources.length / 2).map((k) => `${text(sources[2 * k])} × ${text(sources[2 * k + 1])}`));
      return factors[0] === 1 ? terms : scaled(factors[0], `(${terms})`);
    },
    sum: () => sum(sources.map((value, place) => scaled(factors[place], text(value)))),
    times: () => `${x} × ${y}`,
    quotient: () => `${x} / ${y}`,
    mask: () => (valueOf(matrices, cell) === -Infinity ? "a later item, so it is hidden" : `${plain}, unchanged`),
    softmax: () => `exp(${plain}) / (${sum(sources.filter(Number.isFinite).map((value) => `exp(${written(value)})`))})`,
    standardise: () => `(${x} − the row's mean ${text(mean)}) / its spread ${written(Math.sqrt(squares(mean) / sources.length + 1e-5))}`,
    unit: () => `${x} / the row's length ${written(Math.sqrt(squares(0)))}`,
    rsqrt: () => `1 / √${x}`,
    relu: () => `max(0, ${plain})`,
    elu: () => `ELU(${plain})`,
    leaky: () => `LeakyReLU(${plain})`,
    sigmoid: () => `1 / (1 + exp(−${x}))`,
    arcsinh: () => `arcsinh(${plain})`,
  };
  return forms[operation]?.();
}
