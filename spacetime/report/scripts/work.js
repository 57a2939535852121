// Long jobs are generators, which yield how many elements they have just dealt with.
// They run in slices, so that the page can show progress and take new input.

const FIRST_SLICE = 2 ** 20, SLICE = 2 ** 17, BLOCK = 2 ** 12;

function finish(job) {
  for (;;) {
    const { done, value } = job.next();
    if (done) return value;
  }
}

/** Start the job, and return a function that stops it. A short job has ended on return. */
function work(job, { progress, done, refused }) {
  let timer, total = 0;
  function slice(size) {
    for (const end = total + size; total < end; ) {
      let step;
      try {
        step = job.next();
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        return refused(error);
      }
      if (step.done) return done(step.value);
      total += step.value;
    }
    progress(total);
    timer = setTimeout(slice, 0, SLICE);
  }
  slice(FIRST_SLICE);
  return () => clearTimeout(timer);
}

function refuseSize(limit, what) {
  throw new InputError(`This input is too large for the page, whose limit is ${limit.toLocaleString("en")} ${what}. Use spacetime run.`);
}
