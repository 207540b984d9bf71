// Shows HTML that Python has escaped, and makes its links work without a reload.

// A fragment that follows all the parameters that change redraws alone. Anything else reruns the app.
function navigate(url) {
  if (url.href === location.href) return;
  const samePage = url.pathname === location.pathname;
  const [from, to] = [new URLSearchParams(location.search), url.searchParams];
  const changed = [...from.keys(), ...to.keys()].filter((name) => `${from.getAll(name)}` !== `${to.getAll(name)}`);
  const follows = (root) => root.follows?.length && changed.every((name) => root.follows.includes(name));
  const fragment = samePage && [...document.querySelectorAll(".cb")].find(follows);
  if (fragment) return fragment.send("query", to.toString());
  history.pushState({}, "", url);
  streamlit.rerun();
  if (!samePage) streamlit.scrollToTop();
}

function change(parameters) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(parameters)) {
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  navigate(url);
}

function onClick(event) {
  if (!event.target.closest?.(".cb") || event.button || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const unfold = event.target.closest("[data-unfold]");
  if (unfold) return void unfold.parentElement.classList.toggle("open");
  const inRow = !event.target.closest("summary") && getSelection().isCollapsed;
  const link = event.target.closest("a[href]") ?? (inRow && event.target.closest(".row")?.querySelector("a.main"));
  if (!link) return;
  event.preventDefault();
  const { reveal, keep } = link.dataset;
  const url = new URL(link.href);
  // A link outside a fragment isn't redrawn when the fragment changes the URL.
  const kept = keep && new URLSearchParams(location.search).get(keep);
  if (kept) url.searchParams.set(keep, kept);
  navigate(url);
  if (reveal) document.querySelector(reveal)?.scrollIntoView({ block: "start", behavior: "smooth" });
}

function onKey(event) {
  const jump = event.target.dataset?.jump;
  if (jump && event.key === "Enter" && event.target.value.trim()) return change({ [jump]: event.target.value.trim() });
  const busy = event.target.closest?.("input, textarea") || document.querySelector('[role="dialog"]');
  if (busy || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!linkFor(event.key)) return;
  event.preventDefault();
  // A key pressed before the last one's redraw would follow the same link again, so it waits its turn.
  if (performance.now() > keys.busyUntil) press(event.key);
  else if (!event.repeat) keys.waiting.push(event.key);
}

const keys = { busyUntil: 0, waiting: [] };

function linkFor(key) {
  const links = [...document.querySelectorAll(".cb a[data-key]")].filter((link) => link.dataset.key === key);
  // With two transcripts, the keys page the one under the pointer.
  return links.find((link) => link.closest(".transcript:hover")) ?? links[0];
}

function press(key) {
  const link = key && linkFor(key);
  keys.busyUntil = link ? performance.now() + 1500 : 0;
  if (link) link.click();
  else keys.waiting = [];
}

function onShown() {
  // A filter keeps the focus after a choice, and would swallow the keys.
  const focused = document.activeElement;
  if (focused?.matches('[role="combobox"][aria-expanded="false"]')) focused.blur();
  press(keys.waiting.shift());
}

const scrolled = (root) => new Map([...root.querySelectorAll("[data-pane]")].map((pane) => [pane.dataset.pane, pane.scrollTop]));

// A list stays where it was scrolled to, unless its selected row would be out of sight.
function scrollPanes(root, before) {
  for (const pane of root.querySelectorAll("[data-pane]")) {
    const selected = pane.querySelector(".selected");
    const isList = pane.dataset.pane.startsWith("list");
    if (isList) pane.scrollTop = before.get(pane.dataset.pane) ?? 0;
    if (!selected) continue;
    const top = selected.getBoundingClientRect().top - pane.getBoundingClientRect().top;
    const hidden = top < 24 || top + selected.offsetHeight > pane.clientHeight;
    if (!isList || hidden) pane.scrollTop += top - (isList ? pane.clientHeight / 3 : Math.min(40, pane.clientHeight / 12));
  }
}

// The address bar should name what is shown even when it was chosen by default, so that a copied link is exact.
function completeAddress(href) {
  const [wanted, url] = [new URL(href, location.href), new URL(location.href)];
  if (wanted.pathname !== url.pathname) return;
  for (const [name, value] of wanted.searchParams) if (!url.searchParams.has(name)) url.searchParams.set(name, value);
  history.replaceState(history.state, "", url);
}

function loadPlotly() {
  return (window.camebench.plotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: "./vendor/plotly.js", onerror: reject });
    script.onload = () => resolve(window.Plotly);
    document.head.append(script);
  }));
}

export default function ({ parentElement, data, setTriggerValue }) {
  if (!window.camebench) {
    window.camebench = { change, loadPlotly };
    document.addEventListener("click", onClick);
    document.addEventListener("keydown", onKey);
    addEventListener("camebench-shown", onShown);
    dispatchEvent(new Event("camebench-ready"));
    setTimeout(loadPlotly, 800); // so that the first chart doesn't wait for it
  }
  let root = parentElement.querySelector(":scope > .cb");
  if (!root) {
    parentElement.append((root = Object.assign(document.createElement("div"), { className: "cb" })));
    // On a first load the styles and the width can arrive after the content.
    const settling = new ResizeObserver(() => scrollPanes(root, scrolled(root)));
    settling.observe(root);
    setTimeout(() => settling.disconnect(), 1500);
    document.fonts.ready.then(() => scrollPanes(root, scrolled(root)));
  }
  Object.assign(root, { follows: data.follows, send: setTriggerValue });
  if (root.shown !== data.html) {
    const before = scrolled(root);
    root.innerHTML = root.shown = data.html;
    scrollPanes(root, before);
    dispatchEvent(new Event("camebench-shown"));
  }
  const scope = root.querySelector("[data-scope]");
  if (scope) completeAddress(scope.dataset.scope);
}
