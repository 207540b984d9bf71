// Turns what is shown into new HTML by changing only what differs, so that the browser styles, lays out and paints
// little, and a box that is being typed in is left alone.

function element(tag, attributes, text = "") {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

function redraw(root, html) {
  const wanted = document.createElement("template");
  wanted.innerHTML = html;
  matchChildren(root, wanted.content);
}

// These elements have a state of their own, which isn't handed on to another.
const identity = ({ nodeName, id, dataset: { pane, chart, own } = {} }) => `${nodeName} ${id} ${pane} ${chart} ${own}`;

function matchChildren(parent, wanted) {
  let shown = parent.firstChild;
  for (const node of [...wanted.childNodes]) {
    const next = shown?.nextSibling;
    if (!shown) parent.append(node);
    else if (identity(shown) === identity(node)) match(shown, node);
    else shown.replaceWith(node);
    shown = next;
  }
  while (shown) {
    const next = shown.nextSibling;
    shown.remove();
    shown = next;
  }
}

function match(shown, wanted) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.data !== wanted.data) shown.data = wanted.data;
    return;
  }
  if (shown.classList.contains("control")) {
    shown.postponed = shown.querySelector('[type="text"]:focus') && wanted;
    if (shown.postponed) return;
  }
  for (const name of shown.getAttributeNames()) if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  if (shown.nodeName === "INPUT" && shown !== document.activeElement) {
    Object.assign(shown, { value: wanted.value, checked: wanted.checked });
  }
  // Another script fills a chart, and an element with `data-own`.
  if (!shown.hasAttribute("data-chart") && !shown.hasAttribute("data-own")) matchChildren(shown, wanted);
}
