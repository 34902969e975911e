// The parts that the result pages are built from: tables, tabs and a list with a detail.

/** Undoes pack() in result_pages.cpp. Equal values are one object, so nothing may change them. */
function unpackedData() {
  const values = [];
  for (const entry of pageData()) {
    if (!Array.isArray(entry)) {
      values.push(entry);
      continue;
    }
    const [keys, ...items] = entry.map(index => values[index]);
    values.push(keys ? Object.fromEntries(items.map((item, i) => [keys[i], item])) : items);
  }
  return values.at(-1);
}

/**
 * Only for what the page itself counts: rows, ticks and sums of cells. Results come worded.
 * @param {number} count @param {string} noun
 */
function formatCount(count, noun = '') {
  const digits = count.toLocaleString('en', {maximumSignificantDigits: 12});
  return noun ? `${digits} ${noun}${count === 1 ? '' : 's'}` : digits;
}

/** @param {number[]} numbers */
function largest(numbers) {
  return numbers.reduce((a, b) => Math.max(a, b), 0);
}

/**
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 * @return {Map<K, T[]>} In order of first appearance.
 */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** @param {string} tone @param {Child} heading @param {...Child} text */
function callout(tone, heading, ...text) {
  return html(
      'p', {class: 'callout ' + tone}, html('strong', {}, heading), ' ', html('span', {}, text));
}

/** @param {...Child} text */
function smallPrint(...text) {
  return muted('p', html('small', {}, text));
}

/** @param {any} gate The verdict of --fail-on or --fail-on-new, if one was given. */
function gateCallout(gate) {
  return gate &&
      callout(gate.offences.length > 0 ? 'bad' : 'accent', `Gate: ${gate.outcome}`, gate.reason);
}

/** @param {[Child, Child][]} figures Each a value and its label. */
function figureRow(figures) {
  const items = figures.filter(Boolean).map(
      ([value, label]) => html('div', {}, html('strong', {}, value), html('span', {}, label)));
  return html('div', {class: 'figures'}, items);
}

/**
 * @template T
 * @param {string[]} headings One that starts with # heads a column of numbers.
 * @param {T[]} items
 * @param {(item: T) => Child[]} cellsOf
 */
function table(headings, items, cellsOf) {
  /** @param {'th'|'td'} tag @param {Child[]} cells */
  const row = (tag, cells) => html(
      'tr', {},
      cells.map((cell, i) => html(tag, {class: headings[i][0] === '#' && 'number'}, cell)));
  return html(
      'div', {class: 'scrolls'},
      html(
          'table', {}, html('thead', {}, row('th', headings.map(text => text.replace('#', '')))),
          html('tbody', {}, items.map(item => row('td', cellsOf(item))))));
}

/**
 * Draws the first few of a long list, and the rest on request.
 * @template T
 * @param {T[]} items
 * @param {number} few
 * @param {string} noun
 * @param {(items: T[]) => Child} draw
 */
function firstFew(items, few, noun, draw) {
  const box = html('div');
  const all = html(
      'button', {class: 'more', click: () => fill(box, draw(items))},
      'Show all ' + formatCount(items.length, noun));
  return fill(box, draw(items.slice(0, few)), items.length > few && all);
}

/**
 * Moves through the tabs or options of the page, as a click on another one would.
 * @param {string} role
 * @param {(index: number, count: number) => number} move
 */
function moveSelection(role, move) {
  const all =
      /** @type {HTMLElement[]} */ ([...document.querySelectorAll(`[role=${role}]:not([hidden])`)]);
  const index = all.findIndex(each => each.getAttribute('aria-selected') === 'true');
  const next = all[Math.max(0, Math.min(all.length - 1, move(index, all.length)))];
  next?.click();
  next?.scrollIntoView({block: 'nearest'});
}

/** @param {Element[]} choices @param {number} index */
function markSelected(choices, index) {
  choices.forEach((choice, i) => choice.setAttribute('aria-selected', String(i === index)));
}

/**
 * @param {{label: Child, draw: () => Child}[]} views
 * @param {number} first
 */
function tabs(views, first = 0) {
  const panel = html('div', {role: 'tabpanel'});
  /** @param {number} index */
  const select = index => {
    markSelected(buttons, index);
    fill(panel, views[index].draw());
  };
  const buttons =
      views.map((view, i) => html('button', {role: 'tab', click: () => select(i)}, view.label));
  select(first);
  bindKeys({
    ArrowLeft: () => moveSelection('tab', (index, count) => (index + count - 1) % count),
    ArrowRight: () => moveSelection('tab', (index, count) => (index + 1) % count),
  });
  return [html('nav', {role: 'tablist'}, buttons), panel];
}

/**
 * A list that can be filtered, with the chosen item's detail beside it.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => {title: string, note: Child, figure: string, words?: string,
 *     whose?: string}} summary
 * @param {(item: T) => Child} detail
 */
function picker(items, summary, detail) {
  const pane = html('section', {class: 'card detail'});
  /** @param {number} index */
  const select = index => {
    markSelected(options, index);
    fill(pane, index < 0 ? muted('p', 'Nothing matches the filter.') : detail(items[index]));
  };
  const summaries = items.map(summary);
  const options = summaries.map(
      ({title, note, figure, whose}, i) => html(
          'li', {role: 'option', click: () => select(i)},
          html('span', {class: 'title', title}, title),
          html('small', {}, note, whose && ` in ${whose}`),
          html('span', {class: 'number'}, figure)));
  const filter = html('input', {
    type: 'search',
    placeholder: 'Filter',
    'aria-label': 'Filter',
    keydown: event => ['Enter', 'Escape', 'ArrowDown'].includes(event.key) && filter.blur(),
    input: () => {
      const wanted = filter.value.trim().toLowerCase();
      options.forEach((option, i) => {
        option.hidden =
            !`${option.textContent} ${summaries[i].words ?? ''}`.toLowerCase().includes(wanted);
      });
      select(options.findIndex(option => !option.hidden));
    },
  });
  select(0);
  const list = html('ul', {role: 'listbox', 'aria-label': 'Worst first'}, options);
  return html('div', {class: 'picker'}, html('aside', {}, filter, list), pane);
}

/** Whose a finding is, when the recording has several processes. @param {any} finding */
function processLine(finding) {
  return finding.whose && html('p', {class: 'muted whose'}, `In ${finding.whose}`);
}

/** Binds the keys of whichever picker is shown, and returns what they mean. */
function pickerKeys() {
  const next = () => moveSelection('option', index => index + 1);
  const previous = () => moveSelection('option', index => index - 1);
  bindKeys({
    ArrowDown: next,
    j: next,
    ArrowUp: previous,
    k: previous,
    Home: () => moveSelection('option', () => 0),
    End: () => moveSelection('option', (_, count) => count - 1),
    '/': () => document.querySelector('input')?.focus(),
  });
  return {'↑ ↓': 'choose', '/': 'filter'};
}
