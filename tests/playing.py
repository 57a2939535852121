"""Drive the page that runs a model."""

import spacetime

ANSWERS = """async problems => {
    const [fault, answer, progress] = ["fault", "answer", "progress"].map(id => window[id]);
    const found = [];
    for (const texts of problems) {
        texts.forEach((text, k) => (document.getElementById(`input-${k}`).value = text));
        document.querySelector("form").requestSubmit();
        while (!progress.hidden) await new Promise(resume => setTimeout(resume, 5));
        found.push(fault.textContent ? null : answer.textContent);
    }
    return found;
}"""


def page_of(model, visit, folder, *inputs, width=1280, inexact=False, **how):
    spacetime.animate(model, *inputs, out=folder / "run.html", inexact=inexact)
    return visit(folder / "run.html", width, **how)
