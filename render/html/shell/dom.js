// What every page shares: its data, elements that only ever hold text, the theme and the keys.

/** @typedef {Node|string|number|null|undefined|false|unknown[]} Child */
/**
 * @typedef {Record<string, string|number|boolean|null|undefined|((event: any) => void)>}
 * Attributes
 */

/** @return {any} The JSON document that the page was made from. */
function pageData() {
  return JSON.parse(document.getElementById('data').textContent);
}

/**
 * Spells out control characters and direction overrides, which would hide or reorder text.
 * @param {string} text
 */
function printable(text) {
  return text.replace(/(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu, character => {
    const code = character.charCodeAt(0);
    return code < 0x100 ? '\\x' + code.toString(16).padStart(2, '0') :
                          '\\u' + code.toString(16).padStart(4, '0');
  });
}

/**
 * Replaces what an element holds. Strings become text; null and false are left out.
 * @template {Element} T
 * @param {T} element
 * @param {...Child} children
 */
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of /** @type {any[]} */ (children).flat(Infinity)) {
    if (child === null || child === undefined || child === false) continue;
    element.append(child instanceof Node ? child : printable(String(child)));
  }
  return element;
}

/**
 * A function is a listener ({click: f}). Null and false leave the attribute out.
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 */
function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') {
      element.addEventListener(name, value);
    } else if (value !== null && value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? '' : printable(String(value)));
    }
  }
  return element;
}

/**
 * An HTML element, as in html('td', {class: 'number'}, 42).
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
function html(tag, attributes = {}, ...children) {
  return fill(withAttributes(document.createElement(tag), attributes), children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  return fill(withAttributes(element, attributes), children);
}

/** @param {Child} text @param {string} tone good, warn, bad or muted */
function badge(text, tone) {
  return html('span', {class: 'badge ' + tone}, text);
}

/** @param {'p'|'span'|'small'} tag @param {...Child} text */
function muted(tag, ...text) {
  return html(tag, {class: 'muted'}, text);
}

/** @param {number} index */
function seriesColour(index) {
  return `var(--series-${index % 8})`;
}

/**
 * Binds keys, by the names of KeyboardEvent.key, except while the user types in a field.
 * @param {Record<string, () => void>} actions
 */
function bindKeys(actions) {
  document.addEventListener('keydown', event => {
    const typing = event.target instanceof Element && event.target.matches('input, select');
    if (typing || event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  });
}

/** @param {Record<string, string>} meanings By the keys, with spaces between them. */
function keyLegend(meanings) {
  /** @param {[string, string]} entry */
  const item = ([
    keys, meaning
  ]) => [html('span', {}, keys.split(' ').map(key => [html('kbd', {}, key), ' ']), meaning), ' '];
  return html('p', {class: 'keys'}, Object.entries({...meanings, t: 'theme'}).map(item));
}

function toggleTheme() {
  const root = document.documentElement.dataset;
  root.theme = root.theme === 'dark' ? 'light' : 'dark';
}

/**
 * Draws the page: a masthead with the theme's button, then the content.
 * @param {string} heading
 * @param {Child} subtitle
 * @param {...Child} content
 */
function showPage(heading, subtitle, ...content) {
  const masthead = html(
      'header', {class: 'masthead'}, html('h1', {}, heading),
      html('span', {class: 'subtitle'}, subtitle),
      html('button', {id: 'theme', click: toggleTheme}, 'Light / dark'));
  fill(document.querySelector('main'), masthead, content);
}

document.documentElement.dataset.theme =
    matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
bindKeys({t: toggleTheme});
