// Unpacks the questions and the figures. The address after # holds the filters and the open question.

const PAGE = 50;
const byId = (id) => document.getElementById(id);

// Strings become text nodes, so data is never read as markup.
function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(3).filter(Boolean));
  return made;
}
const part = (tag, className, ...children) => make(tag, { className }, ...children);

function unpack(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))); // the table first
const { runs, questions, quoting } = JSON.parse(await unpack("data"));
quoting.forEach((html, index) => (document.querySelector(`[data-quoting="${index + 1}"]`).innerHTML = html));

const isGraded = (answer) => answer.score !== null;
const OUTCOMES = {
  failed: ["Failed", (answers) => answers.some((each) => each.failed)],
  passed: ["Fully right", (answers) => answers.some((each) => isGraded(each) && !each.failed)],
  ...(runs.length > 1 && {
    unsolved: ["Every run fails", (_, all) => all.some(isGraded) && all.filter(isGraded).every((each) => each.failed)],
    differing: ["Runs differ", (_, all) => new Set(all.filter(isGraded).map((each) => each.score)).size > 1],
  }),
  ungraded: ["Not graded", (answers) => !answers.every(isGraded)],
  unclear: ["Unclear reply", (answers) => answers.some((each) => each.unclear)],
  reviewed: ["Reviewed", (answers) => answers.some((each) => each.reviews)],
};
const values = (records, name) =>
  [...new Set(records.map((each) => each?.[name]))].filter(Boolean).sort().map((value) => [value, value]);
const everyAnswer = questions.flatMap((each) => each.answers);
const CHOICES = {
  run: runs.map((name, index) => [index + 1, `${index + 1}. ${name}`]),
  outcome: Object.entries(OUTCOMES).map(([value, [title]]) => [value, title]),
  type: values(questions, "type"),
  within: values(questions, "trajectory"),
  stage: values(everyAnswer, "stage"),
  cause: values(everyAnswer, "cause"),
};
const form = byId("filters");
for (const [name, options] of Object.entries(CHOICES)) {
  const title = name === "within" ? "trajectory" : name;
  const listed = [["", `Any ${title}`], ...options].map(([value, text]) => new Option(text, value));
  if (options.length > 1) form.append(make("select", { name, ariaLabel: title }, listed));
}

let state = {};
const address = (changes) =>
  `#${new URLSearchParams(Object.entries({ ...state, ...changes }).filter(([, value]) => value))}`;

function textOf(question) {
  const said = question.answers.map((each) => [each?.answer, each?.diagnosis, each?.reviews]);
  const own = [question.trajectory, question.id, question.text, question.gold, question.turns.map((each) => each.text)];
  return [own, said].flat(4).join(" ").toLowerCase();
}

function passes(question) {
  const all = question.answers.filter(Boolean);
  const chosen = state.run ? [question.answers[state.run - 1]].filter(Boolean) : all;
  const answers = chosen.filter((each) => ["stage", "cause"].every((name) => !state[name] || each[name] === state[name]));
  const words = state.search?.toLowerCase().split(/\s+/) ?? [];
  return (
    answers.length &&
    (!state.type || question.type === state.type) &&
    (!state.within || question.trajectory === state.within) &&
    (OUTCOMES[state.outcome]?.[1](answers, all) ?? true) &&
    words.every((word) => (question.searched ??= textOf(question)).includes(word))
  );
}

function mark(answer, index) {
  const [className, sign] =
    !answer || !isGraded(answer) ? ["dim", "·"] : !answer.failed ? ["good", "✓"] : ["bad", answer.score ? "◐" : "✗"];
  return make("span", { className, title: `${runs[index]}: ${answer?.status ?? "not asked"}` }, sign);
}

function showList(listed, open) {
  const place = state.page ? Number(state.page) - 1 || 0 : Math.floor(listed.indexOf(open) / PAGE);
  const start = PAGE * Math.max(0, Math.min(place, Math.ceil(listed.length / PAGE) - 1));
  const shown = listed.slice(start, start + PAGE);
  const turn = (title, pages) => make("a", { href: address({ page: start / PAGE + 1 + pages }) }, title);
  const count = listed.length ? `${start + 1}–${start + shown.length} of ${listed.length}` : "No question passes these filters.";
  const rows = shown.map((each) => {
    const href = address({ trajectory: each.trajectory, question: each.id, page: "" });
    const about = [each.trajectory, each.type, runs.length === 1 && each.answers[0].cause].filter(Boolean).join(" · ");
    const below = part("small", "", part("span", "dim", about), part("span", "marks", each.answers.map(mark)));
    return make("a", { href, className: each === open ? "selected" : "" }, each.text || each.id, below);
  });
  const list = byId("list");
  list.replaceChildren(part("p", "dim", count, start && turn("Previous", -1), start + PAGE < listed.length && turn("Next", 1)), ...rows);
  const top = (list.querySelector(".selected")?.getBoundingClientRect().top ?? -Infinity) - list.getBoundingClientRect().top;
  if (top < 0 || top > list.clientHeight - 30) list.scrollTop = Math.max(0, list.scrollTop + top - 80);
}

function answerOf(answer, index) {
  if (!answer) return null;
  const score = isGraded(answer) ? `${answer.status}, ${answer.score.toFixed(2)}` : answer.status;
  const diagnosis = answer.diagnosis ?? [answer.stage, answer.cause].filter(Boolean).map((title) => [title]);
  const line = (className, title, items) => items && part("p", className, `${title}: ${items.join("; ")}`);
  return part(
    "div",
    "answer",
    part("p", "", mark(answer, index), " ", part("b", "", runs[index]), " ", part("span", "dim", score)),
    answer.unclear && part("p", "bad", "The reply is unclear, so its score is a guess."),
    answer.answer && part("p", "text", answer.answer),
    line("bad", "Left out", answer.omitted),
    line("bad", "Extra", answer.extra),
    diagnosis.map(([title, message, quote], place) => [
      part("p", "dim", part("b", "", place || !answer.stage ? `${title}. ` : `Stage: ${title}. `), message),
      quote && part("blockquote", "dim", quote),
    ]),
    line("dim", "Evidence turns not retrieved", answer.missed),
    answer.explanation && part("p", "dim", `Grader: ${answer.explanation}`),
    answer.reviews?.map((text) => part("p", "review", text)),
  );
}

function showQuestion(question) {
  const pane = byId("question");
  if (pane.shown === question) return;
  pane.shown = question;
  if (!question) return pane.replaceChildren();
  const { trajectory, id, type, text, gold, turns, answers } = question;
  const link = make("a", { href: `#${new URLSearchParams({ trajectory, question: id })}` }, "Link to this question");
  const evidence = turns.map((turn) =>
    part("blockquote", "", part("b", "", `Turn ${turn.label} `), part("span", "dim", turn.about), part("div", "text", turn.text)),
  );
  const parts = [
    part("h3", "", text || id),
    part("p", "dim", `${trajectory} · ${type} · `, link),
    gold && part("p", "gold text", part("b", "", "Gold: "), gold),
    turns.length && make("details", { open: runs.length === 1 }, part("summary", "", `Evidence turns (${turns.length})`), evidence),
    ...answers.map(answerOf),
  ];
  pane.replaceChildren(...parts.filter(Boolean));
  pane.scrollTop = 0;
}

function show() {
  const isSection = !location.hash.includes("=");
  if (!isSection || !location.hash) state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  for (const control of form.elements) if (control.value !== (state[control.name] ?? "")) control.value = state[control.name] ?? "";
  const listed = questions.filter(passes);
  const open = questions.find((each) => each.id === state.question && each.trajectory === state.trajectory) ?? listed[0];
  showList(listed, open);
  showQuestion(open);
  if (!isSection) byId("questions").scrollIntoView();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  state = { ...state, [target.name]: target.value, trajectory: "", question: "", page: 1 };
  history.replaceState(null, "", address());
  show();
});
addEventListener("hashchange", show);
show();

// The library is large, so it is unpacked only when a figure comes near.
let library;
const nearing = new IntersectionObserver(
  async (entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      nearing.unobserve(target);
      await (library ??= unpack("plotly").then((textContent) => document.head.append(make("script", { textContent }))));
      const { data, layout } = JSON.parse(target.dataset.figure);
      const saving = { modeBarButtons: [["toImage"]], toImageButtonOptions: { format: "svg", filename: "figure" } };
      await Plotly.newPlot(target, data, layout, { ...saving, displaylogo: false, showTips: false, typesetMath: false });
    }
  },
  { rootMargin: "300px" },
);
for (const figure of document.querySelectorAll("[data-figure]")) nearing.observe(figure);
