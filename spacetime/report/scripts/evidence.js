// The diagrams of a report. Pointing or tabbing previews, and only a click or a key picks.

/** Return the text, with what differs from the other marked. Listed values are compared whole. */
function marked(text, other) {
  const [own, theirs] = [text, other].map(some => (some.includes(",") ? some.split(/([,\n])/) : [...some]));
  const isKept = own.length === theirs.length ? (part, k) => part === theirs[k] : part => theirs.includes(part);
  return own.map((part, k) => (isKept(part, k) ? part : make("mark", {}, part)));
}

/** Return the two problems of a witness: as two lines or, if they have pictures, as grids. */
function compared(pair) {
  const parts = pair.map((problem, k) => problem.map(([name, text], place) => [name, marked(text, pair[1 - k][place][1])]));
  if (pair[0].some(([, text]) => text.includes("\n"))) {
    const grid = ([name, text]) => make("figure", {}, make("figcaption", {}, name), make("pre", { className: "grid" }, ...text));
    return make("div", { className: "grids" }, ...parts.map(problem => make("div", {}, ...problem.map(grid))));
  }
  const line = problem => problem.flatMap(([name, text], k) => [k ? (name.startsWith("gives ") ? " " : ", ") : "", `${name}=`, ...text]);
  return make("pre", {}, ...line(parts[0]), "\n", ...line(parts[1]));
}

function showEvidence(section) {
  const { layouts, witnesses } = JSON.parse(section.dataset.picks), detail = section.querySelector(".detail");
  const diagrams = [...section.querySelectorAll(".diagram")], form = section.querySelector("form");
  let picks, wanted, target, source;
  const witnessOf = (output, input) => witnesses.find(pair => pair[0] === output && pair[1] === input)?.[2];
  const isPickable = key => picks.some(some => some.has(key));

  function show(shown = target, input = source) {
    const lines = diagrams.flatMap((diagram, k) => {
      const pick = picks[k].get(shown), marks = new Map(pick?.marks);
      for (const button of diagram.querySelectorAll("button")) {
        const mark = marks.get(+button.dataset.number), { key } = button.dataset;
        for (const kind of ["lit", "unknown", "later"]) button.classList.toggle(kind, mark === kind);
        button.classList.toggle("picked", key === shown);
        button.classList.toggle("witnessed", key === input && Boolean(mark));
        button.ariaPressed = key === target || key === source;
        button.disabled = button.matches(".input") ? section.dataset.measure !== "one_shot" || !target : !isPickable(key);
      }
      const name = make("b", {}, `${diagram.firstElementChild.firstChild.textContent.trim()}: `);
      return pick ? [make("p", {}, name, pick.text), ...(pick.witness.length ? [compared(pick.witness)] : [])] : [];
    });
    if (input && lines.length) {
      const witness = witnessOf(shown, input), isUnknown = section.querySelector("button.unknown.witnessed");
      const text = witness ? `${input} changes ${shown}:` : isUnknown ? `No witness was found for ${input}, so it may or may not change ${shown}.` : `${input} cannot change ${shown} at this size.`;
      lines.unshift(make("p", {}, text), witness ? compared(witness) : "");
    }
    detail.replaceChildren(...(lines.length ? lines : [make("p", {}, "This measure has nothing to draw here. Its plot, below, says what is known.")]));
  }

  /** The reader's pick is kept through a measure that lacks it. */
  function choose() {
    section.dataset.measure = form.elements.measure.value;
    picks = layouts.map(layout => new Map(layout[section.dataset.measure]));
    const order = ([, a], [, b]) => a.rank.map((value, k) => b.rank[k] - value).find(Boolean) ?? 0;
    target = [wanted, target].find(isPickable) ?? [...(picks.findLast(some => some.size) ?? [])].sort(order)[0]?.[0];
    source = null;
    show();
  }

  for (const button of section.querySelectorAll(".cell button")) {
    const { key } = button.dataset, isInput = button.matches(".input"), chosen = () => (isInput ? [target, key] : [key, null]);
    button.onclick = () => (([target, source] = chosen()), (wanted = target), show());
    button.onfocus = () => (isInput ? show(...chosen()) : show());
    button.onpointerenter = event => event.pointerType === "mouse" && !button.disabled && show(...chosen());
    button.onpointerleave = () => show();
  }
  form.onchange = choose;
  addEventListener("pageshow", choose);
  section.dataset.ready = "";
  choose();
}

// A notebook may hold several reports, each with a copy of this script.
document.querySelectorAll(".spacetime .evidence:not([data-ready])").forEach(showEvidence);
