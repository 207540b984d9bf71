// Reviewing by keyboard on the Failures page. pages/panels/review.py receives what this sends.
//
// Keys don't wait for the server. `j` moves a cursor ahead of what is shown, a decision names the question under that
// cursor, and whatever has gathered goes out in one message once the last is answered. A key that needs more than the
// page yet knows, such as the note to edit, waits its turn together with all that follow it.

const RESEND_AFTER = 3000;
const LONGEST_HOLD = 15000;
const EDITORS = {
  e: ["Note", "Enter saves, Shift+Enter starts a line, Esc cancels."],
  t: ["Tag", "Enter adds the tag, or removes one that the question has. Commas separate several."],
  s: ["Score", "From 0 to 1, such as 0.5 or 2/3. Enter saves; an empty box takes the score back."],
};

const tab = Math.random().toString(36).slice(2);
let send; // Streamlit's, as of the latest mount
let messages = 0;
let gathered = {}; // the next message
let sent = null; // the message that isn't answered yet
let ahead = null; // where the keys have moved to, until that is shown
let waiting = []; // keys, and functions to call in their turn
let heldUntil = 0; // something else is changing the page
let drawn;
let run;
let editing = null;
let timer;

const find = (selector) => document.querySelector(`.cb .reviewing ${selector}`);
const box = () => find(".editor textarea");
const cursor = () => (ahead ? ahead.question : find(".review")?.dataset.question);
const hasUnsent = () => Object.keys(gathered).length > 0;
const isSettled = () => !sent && !ahead && !hasUnsent();

function change(edit, question = cursor()) {
  if (question) (gathered.changes ??= []).push({ question: JSON.parse(question), edit });
}

function moveTo(link) {
  ahead = { question: link.dataset.question };
  gathered.query = new URL(link.href ?? link.dataset.href, location.href).search.slice(1);
}

// Each of these returns false if its key has to wait.

// In an audit a verdict moves on, and only the page of its own question knows where to.
function setScore(value, question) {
  const audited = find(".blind");
  if (audited && ahead) return false;
  change({ type: "score", value, blind: Boolean(audited) }, question);
  if (audited && value !== null) moveTo(audited);
  return true;
}

function undo() {
  if (!find(":is(.blind, .audit)")) return void change({ type: "undo" });
  if (!isSettled()) return false;
  const button = find("[data-press=u]");
  if (!button) return true;
  change({ type: "undo" }, button.dataset.question);
  moveTo(button);
  return true;
}

function step(key) {
  const row = [...document.querySelectorAll(".cb .entry")].find((each) => each.dataset.question === ahead?.question);
  const link = ahead ? row?.[key === "j" ? "nextElementSibling" : "previousElementSibling"] : find(`[data-key=${key}]`);
  if (link) moveTo(link);
  return Boolean(link) || !ahead;
}

function openEditor(key) {
  if (key === "e" ? !isSettled() : ahead) return false;
  if (!find(`[data-press=${key}]`)) return true;
  const { question, note } = find(".review").dataset;
  editing = { key, question, was: key === "e" ? note : "" };
  const editor = box().parentElement;
  [box().ariaLabel, editor.lastChild.textContent] = EDITORS[key];
  editor.dataset.for = key;
  box().rows = key === "e" ? 3 : 1;
  box().value = editing.was ?? "";
  box().focus();
  return true;
}

function chooseCause() {
  if (ahead) return false;
  find(".cause select")?.focus();
  if (navigator.userActivation.isActive) find(".cause select")?.showPicker?.();
  return true;
}

const ACTIONS = {
  j: step,
  k: step,
  e: openEditor,
  t: openEditor,
  s: openEditor,
  c: chooseCause,
  a: () => void (find("[data-press=a]") && (gathered.ask = true)),
  r: () => setScore(1),
  w: () => setScore(0),
  x: () => setScore(null),
  g: () => change({ type: "doubt" }),
  u: undo,
};

function press(key) {
  if (editing && typeof key === "string") return void type(key);
  leaveEditor();
  if (performance.now() < heldUntil || (ahead && !ahead.question)) return false;
  if (typeof key === "string" && key in ACTIONS) return ACTIONS[key](key);
  if (!isSettled()) return false;
  if (typeof key === "function") key();
  else [...document.querySelectorAll(".cb a[data-key]")].find((link) => link.dataset.key === key)?.click();
}

// What was typed before the box had opened.
function type(key) {
  if (key === "Enter" || key === "Escape") closeEditor(key === "Enter");
  else if (key === "Backspace") box().value = box().value.slice(0, -1);
  else if ([...key].length === 1) box().value += key;
}

function scoreIn(text) {
  const [share, whole = 1] = text.replace(",", ".").replace(/\s*%$/, "/100").split("/").map(Number);
  return text ? share / whole : null;
}

function closeEditor(save) {
  const { key, question, was } = editing;
  const text = box().value.trim().toWellFormed();
  if (save && key === "s") {
    if (!(scoreIn(text) >= 0 && scoreIn(text) <= 1)) {
      box().nextElementSibling.textContent = `“${text}” is no score. Give one from 0 to 1, such as 0.5, 2/3 or 50%.`;
      return box().select();
    }
    setScore(scoreIn(text), question);
  }
  if (save && key === "t" && text) change({ type: "tag", value: text }, question);
  if (save && key === "e" && text !== (was ?? "")) change({ type: "note", value: text, was }, question);
  editing = null;
  box().blur();
  box().value = "";
  delete box().parentElement.dataset.for;
}

// Leaving the box saves what was typed, if it can be saved.
function leaveEditor() {
  if (editing) closeEditor(editing.key === "e" || Boolean(box().value.trim()));
  if (editing) closeEditor(false);
}

function advance() {
  clearTimeout(timer);
  // Back and Forward can't be made to wait, and what was meant for one run must not reach another.
  if (run !== find("")?.dataset.run) {
    [run, gathered, sent, ahead, waiting, editing] = [find("")?.dataset.run, {}, null, null, [], null];
  }
  if (!run) return;
  if (sent?.id === find("").dataset.done) {
    sent = null;
    if (!gathered.query) ahead = null;
  }
  while (waiting.length && press(waiting[0]) !== false) waiting.shift();
  if (!sent && hasUnsent()) {
    // A question that was shown by default must stay shown, whatever its review does to the list.
    const bar = find(".review");
    if (bar && !gathered.query && !new URLSearchParams(location.search).has("question")) {
      gathered.query = new URL(bar.dataset.href, location.href).search.slice(1);
    }
    [sent, gathered] = [{ ...gathered, id: `${tab}-${++messages}` }, {}];
  }
  if (sent && performance.now() > (sent.due ?? 0)) {
    sent.due = performance.now() + RESEND_AFTER;
    send("message", JSON.stringify(sent));
  }
  showPending();
  if (sent || waiting.length) timer = setTimeout(advance, 100);
}

// A decision shows at once, before the server has saved it.
function showPending() {
  const shown = String(JSON.parse(find(".review")?.dataset.question ?? null));
  for (const { question, edit } of [...(sent?.changes ?? []), ...(gathered.changes ?? [])]) {
    if (edit.type !== "score" || String(question) !== shown) continue;
    find("[data-press=r]").ariaPressed = edit.value === 1;
    find("[data-press=w]").ariaPressed = edit.value === 0;
  }
}

function onShown() {
  if (drawn !== find("")?.dataset.drawn) [drawn, heldUntil] = [find("")?.dataset.drawn, 0];
  const cause = find(".cause select");
  if (cause) cause.value = cause.dataset.value;
  if (editing && !box()?.parentElement.dataset.for) editing = null;
  advance();
}

function onKey(event) {
  if (!find("") || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const { key, target } = event;
  if (editing && target === box()) {
    if (key !== "Escape" && (key !== "Enter" || event.shiftKey)) return;
    closeEditor(key === "Enter");
  } else {
    const isElsewhere = target.closest?.('input, textarea, [role="dialog"]');
    const isTyped = [...key].length === 1 || ["Enter", "Escape", "Backspace"].includes(key);
    if (isElsewhere || !(key in ACTIONS || (isTyped && (waiting.length || !isSettled())))) return;
    leaveEditor();
    if (target.matches?.("select")) target.blur();
    // A key that is held down moves no faster than the page can follow.
    if (!event.repeat || ("jk".includes(key) && isSettled())) waiting.push(key);
  }
  event.preventDefault();
  event.stopPropagation();
  advance();
}

function hold() {
  heldUntil = performance.now() + LONGEST_HOLD;
}

// A link ends this page or changes its question, so what was decided before goes out first.
function onLeaving(event) {
  if (!find("")) return;
  if (isSettled() && !editing) return hold();
  event.preventDefault();
  waiting.push(event.detail);
  advance();
}

function onClick(event) {
  const button = event.target.closest?.(".reviewing :is([data-press], [data-tag], [data-unsaved])");
  if (!button) return;
  const { press: key, tag, unsaved } = button.dataset;
  if (tag && editing?.key === "t") closeEditor(false);
  leaveEditor();
  if (tag) change({ type: "tag", value: tag }, find(".review").dataset.question);
  if (unsaved) gathered.unsaved = unsaved;
  if (key) waiting.push("rw".includes(key) && button.ariaPressed === "true" ? "x" : key);
  button.blur();
  advance();
}

function onChange({ target }) {
  if (!target.matches(".review select")) return;
  change({ type: "cause", value: target.value }, find(".review").dataset.question);
  target.blur();
  advance();
}

function onSubmit(event) {
  const form = event.target.closest(".cb .audit form");
  if (!form) return;
  event.preventDefault();
  gathered.audit = { size: form.elements.size.valueAsNumber, seed: form.elements.seed.valueAsNumber };
  document.activeElement.blur();
  moveTo(form);
  advance();
}

// Not on losing the focus: a visit to another window leaves the box open.
function onMouseDown(event) {
  if (!editing || event.target.closest(".editor")) return;
  if (event.target.closest(".review button")) return event.preventDefault();
  leaveEditor();
  advance();
}

const listeners = { keydown: onKey, click: onClick, change: onChange, submit: onSubmit, mousedown: onMouseDown };
for (const [name, listener] of Object.entries(listeners)) addEventListener(name, listener, true);
addEventListener("popstate", () => find("") && hold());
addEventListener("camebench-leaving", onLeaving);
addEventListener("camebench-shown", onShown);
addEventListener("beforeunload", (event) => {
  const isTyping = editing && box().value.trim() !== (editing.was ?? "");
  if (isTyping || gathered.changes || waiting.some((key) => /^[rwxg]$/.test(key))) event.preventDefault();
});

export default function ({ setTriggerValue }) {
  send = setTriggerValue;
  onShown();
}
