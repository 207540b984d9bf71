// The controls of templates/control.html. Each only changes the URL; the page that comes back shows the new state.

const MOST_OPTIONS = 200;

function setControl(control, values) {
  const url = new URL(location.href);
  const { name, resets, keeps } = control.dataset;
  const dropped = keeps ? [...url.searchParams.keys()].filter((other) => !JSON.parse(keeps).includes(other)) : [];
  for (const other of [name, ...JSON.parse(resets), ...dropped]) url.searchParams.delete(other);
  for (const value of values) if (value) url.searchParams.append(name, value);
  control.postponed = null;
  document.activeElement?.blur(); // so that the page's keys work at once
  if (url.href !== location.href) holdKeys();
  navigate(url);
}

// From the URL, since the page may not yet show the last change.
const valuesOf = (control) => new URLSearchParams(location.search).getAll(control.dataset.name);

// As `text.words.fold` does.
const folded = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\p{Mn}\p{Cf}]/gu, "").replace(/[\p{Pd}−]/gu, "-")
    .replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

function optionsFor(box, typed) {
  const sought = folded(typed).trim();
  const rank = (label) => (label === sought ? 0 : `${label} `.startsWith(`${sought} `) ? 1 : 2);
  return JSON.parse(box.dataset.options)
    .map(([value, label]) => ({ value, label, plain: folded(label) }))
    .filter(({ plain }) => sought.split(/\s+/).every((word) => plain.includes(word)))
    .sort((first, second) => rank(first.plain) - rank(second.plain));
}

function openOptions(input, typed) {
  closeOptions(input);
  const box = input.parentElement;
  const [found, chosen] = [optionsFor(box, typed), JSON.parse(box.dataset.values)];
  const list = element("div", { class: "options", id: "options", role: "listbox", popover: "manual", tabindex: -1 });
  for (const [index, { value, label }] of found.slice(0, MOST_OPTIONS).entries()) {
    const state = { id: `option-${index}`, "aria-selected": chosen.includes(value), "data-value": value };
    list.append(element("div", { role: "option", ...state }, label));
  }
  const more = found.length - MOST_OPTIONS;
  if (more > 0) list.append(element("div", { class: "dim" }, `${more} more: type to find them`));
  if (!found.length) list.append(element("div", { class: "dim" }, "Nothing matches"));

  const { left, top, bottom, width } = box.getBoundingClientRect();
  const upwards = innerHeight - bottom < Math.min(top, 220);
  Object.assign(list.style, {
    [upwards ? "bottom" : "top"]: `${(upwards ? innerHeight - top : bottom) + 2}px`,
    maxHeight: `${Math.min(320, (upwards ? top : innerHeight - bottom) - 8)}px`,
    minWidth: `${width}px`,
  });
  box.append(list);
  list.showPopover();
  list.style.left = `${Math.min(left, innerWidth - list.offsetWidth - 4)}px`;
  input.ariaExpanded = "true";
  input.setAttribute("aria-controls", list.id);
  activate(input, (!typed && list.querySelector('[aria-selected="true"]')) || list.querySelector('[role="option"]'));
}

function closeOptions(input) {
  input.parentElement?.querySelector(".options")?.remove();
  input.ariaExpanded = "false";
  input.removeAttribute("aria-activedescendant");
}

function activate(input, option) {
  if (!option?.matches('[role="option"]')) return;
  option.parentElement.querySelector(".active")?.classList.remove("active");
  option.classList.add("active");
  option.scrollIntoView({ block: "nearest" });
  input.setAttribute("aria-activedescendant", option.id);
}

function take(control, option) {
  const { value } = option.dataset;
  const input = control.querySelector("input");
  if (!control.matches(".several")) {
    if (option.ariaSelected === "true") return input.blur();
    input.defaultValue = option.textContent;
    return setControl(control, [value]);
  }
  const others = valuesOf(control).filter((other) => other !== value);
  setControl(control, option.ariaSelected === "true" ? others : [...others, value]);
}

// A search that was typed and not entered goes along with the next link, whose click would otherwise be lost to a redraw.
function typedSearch() {
  const input = document.querySelector(".cb .control.search input:focus");
  return input && input.value !== input.defaultValue ? input : null;
}

function withTypedSearch(url) {
  const input = typedSearch();
  if (!input || url.pathname !== location.pathname) return url;
  url.searchParams.set(input.closest(".control").dataset.name, (input.defaultValue = input.value));
  input.blur();
  return url;
}

document.addEventListener("mousedown", (event) => {
  if (typedSearch() && event.target.closest?.(".cb :is(a[href], .row, .plot)")) event.preventDefault();
});

const inControl = (handle) => (event) => {
  const control = event.target.closest?.(".cb .control");
  if (control) handle(event, control, control.querySelector("input"));
};

const controlListeners = {
  // The input keeps the focus while its box or its list is pressed.
  mousedown: inControl((event, control, input) => {
    if (event.target !== input && event.target.closest(".box")) event.preventDefault();
  }),
  click: inControl((event, control, input) => {
    const [option, drop] = [event.target.closest('[role="option"]'), event.target.dataset.drop];
    if (option) return take(control, option);
    if (drop !== undefined) return setControl(control, valuesOf(control).filter((value) => value !== drop));
    if (!event.target.closest(".box") || event.target.closest(".options")) return;
    if (input.ariaExpanded === "true" && event.target !== input) return input.blur();
    input.focus();
    if (input.ariaExpanded !== "false" || input.disabled) return;
    input.select();
    openOptions(input, "");
  }),
  input: inControl((event, control, input) => {
    if (input.role === "combobox") openOptions(input, input.value);
    if (input.type === "checkbox") setControl(control, input.checked ? ["1"] : []);
  }),
  focusout: inControl((event, control, input) => {
    if (input.role === "combobox") {
      closeOptions(input);
      input.value = input.defaultValue;
    } else if (control.matches(".search") && input.value !== input.defaultValue && document.hasFocus()) {
      input.defaultValue = input.value;
      setControl(control, [input.value]);
    }
    if (control.postponed) match(control, control.postponed);
  }),
  keydown: inControl((event, control, input) => {
    if (event.target !== input || event.isComposing) return;
    const active = control.querySelector(".options .active");
    if (event.key === "Escape") input.value = input.defaultValue;
    if (event.key === "Enter" && active) take(control, active);
    else if (event.key === "Enter" || event.key === "Escape") input.blur();
    else if (input.role === "combobox" && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
      event.preventDefault();
      if (!active) openOptions(input, "");
      else activate(input, event.key === "ArrowDown" ? active.nextElementSibling : active.previousElementSibling);
    }
  }),
};
