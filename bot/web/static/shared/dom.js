// Elements are built from text and other elements, and never from markup.

// chessground empties its element with `innerHTML = ""`. The browser refuses any other string.
globalThis.trustedTypes?.createPolicy("default", { createHTML: (text) => (text ? null : "") });

export const byId = (id) => document.getElementById(id);

const isShown = (child) => child || child === 0;

/** `h("p.dim", { title, onclick, "--width": "5%" }, ...children)`. The attributes are optional. */
export const h = (name, ...rest) => build((tag) => document.createElement(tag), name, rest);

export const svg = (name, ...rest) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), name, rest);

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

function build(create, name, rest) {
  const [tag, ...classes] = name.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes.filter(Boolean));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key === "key") element.key = value;
    // A handler that returned false would cancel its event.
    else if (key.startsWith("on")) element[key] = (event) => void value(event);
    else if (key.startsWith("--")) element.style.setProperty(key, value);
    else element.setAttribute(key, value);
  }
  for (const child of rest.flat(Infinity)) if (isShown(child)) element.append(child);
  return element;
}

/** As `fill`, but it alters the elements that are there: that is quicker, and they keep the focus. */
export function refill(element, ...children) {
  alterChildren(element, fill(element.cloneNode(false), ...children));
  return element;
}

/** Children pair up in order, or by their `key`. One with a key is skipped if it looks the same. */
function alterChildren(element, model) {
  const models = [...model.childNodes];
  let old = element.firstChild;
  const dropOld = () => {
    const dropped = old;
    old = old.nextSibling;
    dropped.remove();
  };
  for (const wanted of models) {
    while (old?.key && !models.some((other) => other.key === old.key)) dropOld();
    if (old?.nodeName !== wanted.nodeName || old.key !== wanted.key) {
      element.insertBefore(wanted, old);
      continue;
    }
    if (!(old.key && old.isEqualNode(wanted))) alter(old, wanted);
    old = old.nextSibling;
  }
  while (old) dropOld();
}

function alter(element, model) {
  if (element instanceof Text) {
    if (element.data !== model.data) element.data = model.data;
    return;
  }
  for (const name of element.getAttributeNames()) {
    if (!model.hasAttribute(name)) element.removeAttribute(name);
  }
  for (const name of model.getAttributeNames()) {
    const value = model.getAttribute(name);
    if (element.getAttribute(name) === value) continue;
    // The page's policy forbids a style as an attribute.
    if (name === "style") element.style.cssText = value;
    else element.setAttribute(name, value);
  }
  element.onclick = model.onclick;
  alterChildren(element, model);
}

/** Scrolls to what `selector` finds, or to the top. Unlike `scrollIntoView`, it moves no page. */
export function reveal(scroller, selector) {
  requestAnimationFrame(() => {
    const inner = scroller.querySelector(selector)?.getBoundingClientRect();
    const outer = scroller.getBoundingClientRect();
    if (!inner) scroller.scrollTop = 0;
    else if (inner.top < outer.top || inner.bottom > outer.bottom) {
      scroller.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
    }
  });
}

/** What can wait for this does not hold up the next frame. */
export const painted = () =>
  new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
