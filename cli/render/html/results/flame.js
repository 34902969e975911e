// A flame graph of weighted stacks. A click or Enter zooms in on a frame.

/**
 * @typedef {{name: string, ns: number, parent: ?FlameFrame, callees: Map<string, FlameFrame>}}
 * FlameFrame
 */

/** @param {{stack: string[], wait_ns: number}[]} stacks Innermost frame first. */
function flameTree(stacks) {
  /** @type {FlameFrame} */
  const root = {name: 'all', ns: 0, parent: null, callees: new Map()};
  for (const {stack, wait_ns} of stacks) {
    let frame = root;
    root.ns += wait_ns;
    for (const name of stack.length > 0 ? [...stack].reverse() : ['(no stack)']) {
      if (!frame.callees.has(name))
        frame.callees.set(name, {name, ns: 0, parent: frame, callees: new Map()});
      frame = frame.callees.get(name);
      frame.ns += wait_ns;
    }
  }
  return root;
}

/**
 * @param {{stack: string[], wait_ns: number}[]} stacks
 * @param {number} series
 */
function flameGraph(stacks, series) {
  const NARROWEST = 0.002;
  const root = flameTree(stacks);
  const graph = html('div', {class: 'flame', style: `--colour: ${seriesColour(series)}`});

  /** @param {FlameFrame} frame @param {boolean} isCaller */
  const bar = (frame, isCaller) => {
    const weight = `${formatDuration(frame.ns)}, ${formatPercent(frame.ns / (root.ns || 1))}`;
    const click = () => zoom(frame).focus({preventScroll: true});
    return html(
        'button', {class: isCaller && 'caller', title: `${frame.name}\n${weight}`, click},
        frame.name, ' ', html('small', {}, weight));
  };
  /**
   * @param {FlameFrame} frame @param {number} width @param {number} shownNs @return {HTMLElement}
   */
  const tower = (frame, width, shownNs) => {
    const callees = [...frame.callees.values()]
                        .filter(callee => callee.ns >= shownNs * NARROWEST)
                        .sort((a, b) => b.ns - a.ns)
                        .map(callee => tower(callee, callee.ns / (frame.ns || 1), shownNs));
    return html(
        'div', {class: 'tower', style: `width: ${width * 100}%`}, bar(frame, false),
        html('div', {class: 'callees'}, callees));
  };
  /** @param {FlameFrame} frame */
  const zoom = frame => {
    const callers = [];
    for (let caller = frame.parent; caller; caller = caller.parent)
      callers.unshift(bar(caller, true));
    const shown = tower(frame, 1, frame.ns);
    fill(graph, callers, shown);
    return shown.querySelector('button');
  };
  zoom(root);
  return graph;
}
