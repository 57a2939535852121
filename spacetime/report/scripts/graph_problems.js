// A graph and the inputs beside it, from text, as `graphs/arguments.py` reads them.

function wholeNumber(name, text) {
  if (!/^\s*[-+]?\d{1,19}\s*$/.test(text)) throw new InputError(`${name} needs an integer, not ${quoted(text)}.`);
  return readInteger(text.trim());
}

/** Return {count, edges, isDirected}, where an edge is [tail, head, weight]. */
function readGraph(text, isDirected) {
  const form = "A graph is typed as its number of nodes and then its edges, as in 3:0-1,1-2=5.";
  const whole = /^(\d{1,12}):(.*)$/s.exec(text.trim()), edges = new Map();
  if (!whole) throw new InputError(`${quoted(text)} is no graph. ${form}`);
  for (const part of whole[2].match(/[^,\s]+/g) ?? []) {
    const edge = /^(\d{1,12})-(\d{1,12})(?:=(-?\d{1,18}))?$/.exec(part);
    if (!edge || Math.max(edge[1], edge[2]) >= whole[1]) throw new InputError(`${quoted(part)} is no edge among ${+whole[1]} nodes. ${form}`);
    const [tail, head, weight] = [+edge[1], +edge[2], readInteger(edge[3] ?? "1")];
    const key = `${isDirected || tail < head ? [tail, head] : [head, tail]}`;
    if (edges.has(key) && edges.get(key)[2] !== weight) throw new InputError(`The edge ${tail}-${head} is given two weights.`);
    edges.set(key, [tail, head, weight]);
  }
  return { count: +whole[1], edges: [...edges.values()], isDirected };
}

function componentCount({ count, edges }) {
  const leaders = Array.from({ length: count }, (_, node) => node);
  const leaderOf = node => {
    while (leaders[node] !== node) node = leaders[node] = leaders[leaders[node]];
    return node;
  };
  for (const [tail, head] of edges) leaders[leaderOf(tail)] = leaderOf(head);
  return leaders.filter((leader, node) => leader === node).length;
}

function hasCycle(graph) {
  if (!graph.isDirected) return graph.edges.length > graph.count - componentCount(graph);
  const waiting = new Int32Array(graph.count), later = Array.from(waiting, () => []);
  for (const [tail, head] of graph.edges) (waiting[head]++, later[tail].push(head));
  const ready = [...waiting.keys()].filter(node => !waiting[node]);
  for (const node of ready) for (const head of later[node]) if (!--waiting[head]) ready.push(head);
  return ready.length < graph.count;
}

const FEATURES = {
  "no nodes": graph => !graph.count,
  "no edges": graph => !graph.edges.length,
  loops: graph => graph.edges.some(([tail, head]) => tail === head),
  cycles: hasCycle,
  "several components": graph => componentCount(graph) > 1,
  "zero weights": graph => graph.edges.some(edge => !edge[2]),
};

/** Return the graph, and by name what each node is given. What `spacetime run` refuses is an error. */
function readGraphProblem(rule, texts) {
  const { parameters, is_directed, refused, least_weight, least_value } = rule.signature;
  const graph = readGraph(texts[parameters.findIndex(([, kind]) => kind === "graph")], is_directed), { count } = graph;
  if (count * (model.panels.length + parameters.length) + graph.edges.length > model.limits.elements) refuseSize(model.limits.elements, "elements");
  const byNode = value => Array.from({ length: count }, (_, node) => value(node));
  const given = new Map([["node", byNode(node => node)]]), constants = new Map([["n", count]]);
  const requireTested = (what, least, values) => {
    if (least !== null && values.some(value => value < least)) throw new InputError(`The model was never tested on ${what} below ${least}.`);
  };
  parameters.forEach(([name, kind], k) => {
    if (kind === "graph") return requireTested("weights", least_weight, graph.edges.map(edge => edge[2]));
    const values = (kind === "values" ? (texts[k].match(/[^,\s]+/g) ?? []) : [texts[k]]).map(text => wholeNumber(name, text));
    if (kind === "node" && !(values[0] >= 0 && values[0] < count)) throw new InputError(`${name} is ${values[0]}, and the graph has ${count ? `the nodes 0 to ${count - 1}` : "no node"}.`);
    if (kind === "values" && values.length !== count) throw new InputError(`${name} has ${values.length} values, and the graph ${count} nodes.`);
    if (kind !== "node") requireTested("values", least_value, values);
    if (kind === "number") constants.set(name, values[0]);
    else given.set(name, kind === "node" ? byNode(node => +(node === values[0])) : values);
  });
  const feature = refused.find(name => FEATURES[name](graph));
  if (feature) throw new InputError(`The task has no answer to a graph with ${feature}, as this is.`);
  return { graph, given, constants };
}
