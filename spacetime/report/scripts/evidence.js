// The diagrams of a report. Pointing at an element previews it, and a click or a key picks it.

/** Return two lines of a witness, with the characters in which they differ marked. */
function compared(lines) {
  const letters = lines.map(line => [...line]);
  const marked = (own, k) => own.map((letter, place) => (letter === letters[1 - k][place] ? letter : make("mark", {}, letter)));
  return make("pre", {}, ...letters.flatMap((own, k) => [k ? "\n" : "", ...marked(own, k)]));
}

function showEvidence(section) {
  const { layouts, witnesses } = JSON.parse(section.dataset.picks), detail = section.querySelector(".detail");
  const diagrams = [...section.querySelectorAll(".diagram")], form = section.querySelector("form");
  let picks, target, source;
  const witnessOf = (output, input) => witnesses.find(pair => pair[0] === output && pair[1] === input)?.[2];

  function show(shown = target, input = source) {
    const lines = diagrams.flatMap((diagram, k) => {
      const pick = picks[k].get(shown), marks = new Map(pick?.marks);
      for (const button of diagram.querySelectorAll("button")) {
        const mark = marks.get(+button.dataset.number), { key } = button.dataset;
        for (const kind of ["lit", "unknown", "later"]) button.classList.toggle(kind, mark === kind);
        button.classList.toggle("picked", key === shown);
        button.classList.toggle("witnessed", key === input && Boolean(mark));
        button.disabled = !picks[k].has(key) && !(section.dataset.measure === "one_shot" && button.matches(".input"));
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

  function choose() {
    section.dataset.measure = form.elements.measure.value;
    picks = layouts.map(layout => new Map(layout[section.dataset.measure]));
    const order = ([, a], [, b]) => a.rank.map((value, k) => b.rank[k] - value).find(Boolean) ?? 0;
    [target, source] = [[...(picks.findLast(some => some.size) ?? [])].sort(order)[0]?.[0], null];
    show();
  }

  for (const button of section.querySelectorAll(".cell button")) {
    const { key } = button.dataset, chosen = () => (button.matches(".input") ? [target, key] : [key, null]);
    button.onclick = button.onfocus = () => (([target, source] = chosen()), show());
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
