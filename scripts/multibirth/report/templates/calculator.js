// Repeats models/basis.py and predictions.predict for one row. A browser test holds the two equal.
(() => {
  const recipe = JSON.parse(document.getElementById("recipe").textContent);
  const form = document.getElementById("calculator-form");
  const output = document.getElementById("chance");
  const dot = (a, b) => a.reduce((sum, value, index) => sum + value * b[index], 0);

  function normal(z) {
    if (Math.abs(z) > 7) return z > 0 ? 1 : 0;
    let sum = z;
    for (let term = z, k = 3; Math.abs(term) > 1e-18; k += 2) sum += term *= (z * z) / k;
    return 0.5 + (sum * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
  }
  const probability = {
    logit: (eta) => 1 / (1 + Math.exp(-eta)),
    probit: normal,
    cloglog: (eta) => -Math.expm1(-Math.exp(eta)),
    log: (eta) => Math.exp(eta),
    identity: (eta) => eta,
  }[recipe.link];

  function parts({ levels, knots, centre }, value) {
    if (levels.length) return levels.slice(1).map((_, index) => Number(value === index + 1));
    const [before, last] = knots.slice(-2);
    const cube = (knot) => Math.max(value - knot, 0) ** 3 / (last - knots[0]) ** 2;
    const curve = (knot) => cube(knot) + (cube(last) * (before - knot) - cube(before) * (last - knot)) / (last - before);
    return [value - centre, ...knots.slice(0, -2).map(curve)];
  }

  function percent(chance) {
    if (chance >= 0 && chance < 0.00001) return "<0.001%";
    if (chance <= 1 && chance > 0.9995) return ">99.9%";
    return `${(100 * chance).toPrecision(3)}%`;
  }

  function fault({ label, possible, shown_possible, is_count }, value) {
    if (!possible) return "";
    const isPossible = value >= possible[0] && value <= possible[1] && (!is_count || Number.isInteger(value));
    return isPossible ? "" : `For ${label}, enter a ${is_count ? "whole " : ""}number from ${shown_possible}.`;
  }

  function answer() {
    const fields = [...form.querySelectorAll("[data-variable]")];
    const values = fields.map((field) => (field.value === "" ? NaN : Number(field.value)));
    for (const name of ["chance", "low", "high"]) delete output.dataset[name];
    const faults = recipe.variables.map((variable, index) => fault(variable, values[index]));
    fields.forEach((field, index) => field.setAttribute("aria-invalid", Boolean(faults[index])));
    if (faults.some(Boolean)) return faults.find(Boolean);
    const columns = new Map(recipe.variables.map((each, index) => [each.variable, parts(each, values[index])]));
    const x = recipe.columns.map((column) =>
      column.variables.reduce((product, name, index) => product * columns.get(name)[column.parts[index]], 1),
    );
    const unseen = recipe.columns[0].aliases.some((_, alias) => {
      const weights = recipe.columns.map((column) => column.aliases[alias]);
      return Math.abs(dot(x, weights)) > 1e-6 * dot(x.map(Math.abs), weights.map(Math.abs));
    });
    if (unseen) return "The records hold too few like this for the model to give a chance.";
    // Less its overlaps with the earlier ones, each column has an independent estimate: see models/calculator.py.
    const left = [];
    let [eta, variance, multiplied, unmeasured] = [0, 0, 0, 0];
    recipe.columns.forEach(({ overlaps, estimate, error, multiplier }, index) => {
      if (!overlaps) return;
      const own = x[index] - dot(overlaps, left);
      left.push(own);
      eta += own * estimate;
      const part = (own * error) ** 2;
      variance += part;
      multiplied += part * multiplier ** 2;
      if (!multiplier) unmeasured += part;
    });
    // Each column has its own value of t, and their reaches add as errors do.
    const reach = Math.sqrt((multiplied * variance) / (variance - unmeasured));
    const [chance, low, high] = [eta, eta - reach, eta + reach].map(probability);
    Object.assign(output.dataset, { chance, low, high });
    const outside = recipe.variables.filter(({ range }, index) => values[index] < range[0] || values[index] > range[1]);
    const caution = outside.length ? ` Few records have such a value of ${outside[0].label}: do not rely on this.` : "";
    const interval = unmeasured < recipe.unmeasured * variance ? `95% CI ${percent(low)} to ${percent(high)}` : "no interval";
    return `Predicted chance of ${recipe.event}: ${percent(chance)} (${interval}).${caution}`;
  }

  const show = () => (output.textContent = answer());
  form.addEventListener("input", show);
  form.addEventListener("submit", (event) => event.preventDefault());
  // Going back to the page may restore the boxes, with no input event.
  addEventListener("pageshow", () => setTimeout(show));
  show();
})();
