// Turns what is shown into new HTML by replacing only what differs, so that the browser styles, lays out and paints
// little, and a box that is being typed in is left alone.

// These, and all that holds them, are changed in place: they have a state of their own, or many rows that stay.
const LASTING = "input, textarea, details, tbody, .scroll, [data-pane], [data-chart], [data-own]";
const FILLED_BY_A_SCRIPT = "[data-chart], [data-own]";

function element(tag, attributes, text = "") {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

// Templates give the class `later` to what starts out of sight. Returns those that are held back from the first paint:
// all on a new page, and otherwise only those that the user can't have scrolled to.
function redraw(root, html) {
  const wanted = document.createElement("template");
  wanted.innerHTML = html;
  const isAtTop =
    !wanted.content.querySelector(".later.selected") &&
    ![...root.querySelectorAll(".scroll")].some((pane) => pane.scrollTop);
  const unseen = !isAtTop ? ".turn.later" : root.firstChild ? ".turn.later, .scroll tr.later" : ".later";
  const later = [...wanted.content.querySelectorAll(unseen)];
  matchChildren(root, wanted.content);
  const held = later.filter((node) => root.contains(node));
  for (const node of held) node.classList.add("held");
  return held;
}

function matchChildren(parent, wanted) {
  let shown = parent.firstChild;
  for (const node of [...wanted.childNodes]) {
    const next = shown?.nextSibling;
    if (!shown) parent.append(node);
    else if (lasts(shown, node)) match(shown, node);
    else if (!shown.isEqualNode(node)) shown.replaceWith(node);
    shown = next;
  }
  while (shown) {
    const next = shown.nextSibling;
    shown.remove();
    shown = next;
  }
}

function lasts(shown, wanted) {
  if (shown.nodeType !== Node.ELEMENT_NODE || shown.nodeName !== wanted.nodeName) return false;
  const names = ["id", "data-pane", "data-chart", "data-own"];
  if (names.some((name) => shown.getAttribute(name) !== wanted.getAttribute(name))) return false;
  return shown.matches(LASTING) || shown.querySelector(LASTING) || shown.contains(document.activeElement);
}

function match(shown, wanted) {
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
  if (!shown.matches(FILLED_BY_A_SCRIPT)) matchChildren(shown, wanted);
}

const afterPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
