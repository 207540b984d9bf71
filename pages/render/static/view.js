// Shows HTML that Python has escaped, and makes its links work without a reload.
// view.py joins the scripts of this folder into one module, of which this is the last part.

// A fragment that follows all the parameters that change redraws alone. Anything else reruns the app.
function navigate(url) {
  if (withTypedSearch(url).href === location.href) return;
  // The review bar may first have decisions to send.
  if (!dispatchEvent(new CustomEvent("camebench-leaving", { cancelable: true, detail: () => navigate(url) }))) return;
  const samePage = url.pathname === location.pathname;
  const [from, to] = [new URLSearchParams(location.search), url.searchParams];
  const changed = [...from.keys(), ...to.keys()].filter((name) => `${from.getAll(name)}` !== `${to.getAll(name)}`);
  const follows = (root) => root.follows?.length && changed.every((name) => root.follows.includes(name));
  const fragment = samePage && [...document.querySelectorAll(".cb")].find(follows);
  showWaiting();
  if (fragment) return fragment.send("query", to.toString());
  history.pushState({}, "", url);
  streamlit.rerun();
  if (!samePage) streamlit.scrollToTop();
}

// An answer that takes long dims the page until it is there.
function showWaiting() {
  const look = () => {
    const isRunning = document.body.classList.toggle("cb-waiting", streamlit.isRunning());
    if (isRunning) showWaiting.timer = setTimeout(look, 50);
  };
  clearTimeout(showWaiting.timer);
  showWaiting.timer = setTimeout(look, document.body.classList.contains("cb-waiting") ? 50 : 600);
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
  const [keep, reveal] = [link.dataset.keep, link.closest("[data-reveal]")?.dataset.reveal];
  const url = new URL(link.getAttribute("href"), location.href);
  // A link outside a fragment isn't redrawn when the fragment changes the URL.
  const kept = keep && new URLSearchParams(location.search).get(keep);
  if (kept) url.searchParams.set(keep, kept);
  navigate(url);
  if (reveal) document.querySelector(reveal)?.scrollIntoView({ block: "start", behavior: "smooth" });
}

function onKey(event) {
  const box = event.target.closest?.('input:not([type="checkbox"]), textarea');
  if (box?.dataset.jump && event.key === "Enter" && box.value.trim()) {
    change({ [box.dataset.jump]: box.value.trim() });
    box.value = "";
    return box.blur();
  }
  if (box || document.querySelector('[role="dialog"]') || event.ctrlKey || event.metaKey || event.altKey) return;
  // A key pressed before the last one's redraw would follow the same link again, so it waits its turn.
  const isBusy = performance.now() < keys.busyUntil;
  if (linkFor(event.key)) event.preventDefault();
  else if (!isBusy || event.key.length > 1) return;
  if (!isBusy) press(event.key);
  else if (!event.repeat) keys.waiting.push(event.key);
}

const keys = { busyUntil: 0, waiting: [] };
const holdKeys = () => Object.assign(keys, { busyUntil: performance.now() + 1500 });

function linkFor(key) {
  const links = [...document.querySelectorAll(".cb a[data-key]")].filter((link) => link.dataset.key === key);
  // With two transcripts, the keys page the one under the pointer.
  return links.find((link) => link.closest(".transcript:hover")) ?? links[0];
}

function press(key) {
  const link = key && linkFor(key);
  if (!link) return Object.assign(keys, { busyUntil: 0, waiting: [] });
  holdKeys();
  link.click();
}

// A list stays where it was scrolled to, unless its selected row would be out of sight. Other panes open at theirs.
function scrollPanes(root) {
  for (const pane of root.querySelectorAll("[data-pane], .scroll")) {
    const selected = pane.dataset.pane && pane.querySelector(".selected");
    const isList = pane.dataset.pane?.startsWith("list");
    if (!selected) {
      if (!isList && pane.scrollTop) pane.scrollTop = 0;
      continue;
    }
    const top = selected.getBoundingClientRect().top - pane.getBoundingClientRect().top;
    const hidden = top < 24 || top + selected.getBoundingClientRect().height > pane.clientHeight;
    const margin = isList ? pane.clientHeight / 3 : Math.min(40, pane.clientHeight / 12);
    if (!isList || hidden) pane.scrollTop += top - margin;
  }
}

// The address bar should name what is shown even when it was chosen by default, so that a copied link is exact.
function completeAddress(href) {
  const [wanted, url] = [new URL(href, location.href), new URL(location.href)];
  if (wanted.pathname !== url.pathname) return;
  for (const [name, value] of wanted.searchParams) if (!url.searchParams.has(name)) url.searchParams.set(name, value);
  if (url.href !== location.href) history.replaceState(history.state, "", url);
}

const loadedAt = performance.now();

function createRoot(parent) {
  const root = parent.appendChild(element("div", { class: "cb" }));
  if (performance.now() > loadedAt + 2000) return root;
  // On a first load the styles and the width can arrive after the content.
  const settling = new ResizeObserver(() => arrange(root));
  settling.observe(root);
  setTimeout(() => settling.disconnect(), 1500);
  if (document.fonts.status === "loading") document.fonts.ready.then(() => arrange(root));
  return root;
}

// Parts of a page arrive one by one. What needs their layout waits for the frame, which lays them all out once.
const redrawn = new Set();

function arrange(root) {
  if (!redrawn.size) requestAnimationFrame(beforePaint);
  redrawn.add(root);
}

// A part that fills the window must know what stands above it, such as filters that wrap or a notice.
function fitToWindow() {
  for (const part of document.querySelectorAll(".cb > :is(.screen, .full)")) {
    const root = part.parentElement;
    const above = Math.round(part.getBoundingClientRect().top + streamlit.scrolled());
    if (Math.abs(above - (root.above ?? 101)) > 4) root.style.setProperty("--above", `${(root.above = above)}px`);
  }
}

function beforePaint() {
  streamlit.shareColourScheme();
  fitToWindow();
  for (const root of redrawn) scrollPanes(root);
  redrawn.clear();
  placeCursor();
}

function release(root, held) {
  for (const node of held) node.classList.remove("held");
  arrange(root);
}

// A waiting key needs the links of the whole new page.
function pressWaitingKey() {
  if (keys.waiting.length && streamlit.isRunning()) return void (keys.timer = setTimeout(pressWaitingKey, 10));
  press(keys.waiting.shift());
}

for (const [name, listener] of Object.entries({ ...controlListeners, ...laneListeners })) {
  document.addEventListener(name, listener);
}
document.addEventListener("click", onClick);
document.addEventListener("keydown", onKey);
document.addEventListener("pointerdown", streamlit.shareColourScheme); // the theme may have been changed since
addEventListener("resize", () => document.querySelectorAll(".cb").forEach(arrange));
setTimeout(loadPlotly, 800); // so that the first chart doesn't wait for it

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(":scope > .cb") ?? createRoot(parentElement);
  Object.assign(root, { follows: data.follows, send: setTriggerValue });
  if (root.shown === data.html) return;
  const isNew = !root.shown;
  const held = redraw(root, (root.shown = data.html));
  // What a link names can lie below the fold.
  const linked = isNew && root.querySelector("[data-linked]");
  if (linked) for (const delay of [100, 600]) setTimeout(() => linked.scrollIntoView({ block: "start" }), delay);
  arrange(root);
  if (held.length) afterPaint().then(afterPaint).then(() => release(root, held));
  drawCharts(root);
  const scope = root.querySelector("[data-scope]");
  if (scope) completeAddress(scope.dataset.scope);
  // A page that fell back on another trajectory corrects the address, and the sidebar with it.
  const redirect = root.querySelector("[data-redirect]")?.dataset.redirect;
  if (redirect) history.replaceState(history.state, "", redirect), streamlit.rerun();
  const onward = root.querySelector("[data-go]")?.dataset.go;
  if (onward) navigate(new URL(onward, location.href));
  dispatchEvent(new Event("camebench-shown"));
  clearTimeout(keys.timer);
  pressWaitingKey();
}
