// Draws one person at a time, so that the page opens as fast for thousands as for ten.
// Data only ever enter the page as text nodes and numbers.
"use strict";
const field = document.getElementById("who"), view = document.getElementById("person");
const CELL = 11, ROW = 13, MARGIN = 92;
let study;

function load() {
  if (!study) {
    study = JSON.parse(document.getElementById("people").textContent);
    study.sessions = study.people.filter(person => !person.excluded).flatMap(person => person.sessions);
    const list = document.getElementById("everyone");
    for (const person of study.people) list.append(new Option(person.id, person.id));
  }
  return study;
}

function add(parent, tag, text = "", attributes = {}) {
  const node = document.createElementNS(tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

const shown = value => value === null ? "" : value.toLocaleString("en", {maximumSignificantDigits: 3});

function standing(value, others) {
  const sorted = others.filter(other => other !== null).sort((a, b) => a - b);
  if (!sorted.length) return ["", ""];
  const at = share => {
    const place = share * (sorted.length - 1), below = Math.floor(place);
    return shown(sorted[below] + (place - below) * (sorted[Math.ceil(place)] - sorted[below]));
  };
  const beaten = sorted.reduce((sum, other) => sum + (other < value) + (other === value) / 2, 0);
  return [`${at(0.5)} [${at(0.25)}, ${at(0.75)}]`, Math.round(100 * beaten / sorted.length)];
}

function scores(session) {
  const cohorts = [["all analysed", study.sessions]];
  const own = study.sessions.filter(other => other.cohort === session.cohort);
  if (own.length && own.length < study.sessions.length) cohorts.push([session.cohort, own]);
  const table = add(add(view, "div", "", {class: "scroll"}), "table"), head = add(add(table, "thead"), "tr");
  add(head, "th", "Measure", {class: "text"});
  const titles = cohorts.flatMap(([name]) => [`Median [quartiles], ${name}`, "Percentile"]);
  for (const title of ["This person", ...titles]) add(head, "th", title);
  const body = add(table, "tbody");
  study.measures.forEach((label, k) => {
    const value = session.values[k], bounds = session.bounds[k];
    if (value === null) return;
    const row = add(body, "tr");
    add(row, "td", label, {class: "text"});
    add(row, "td", shown(value) + (bounds ? ` [${bounds.map(shown).join(", ")}]` : ""));
    for (const [, others] of cohorts)
      for (const text of standing(value, others.map(other => other.values[k]))) add(row, "td", text);
  });
  for (const note of session.notes) add(view, "p", note, {class: "note"});
}

function choices(session) {
  const [start, end] = session.trials, remarks = Object.entries(study.remarks);
  const perLine = 10 * Math.max(2, Math.floor((view.clientWidth - MARGIN) / CELL / 10));
  const labels = [...study.options, ...remarks.map(([label]) => label), "trial"], options = study.options.length;
  for (let first = start; first < end; first += perLine) {
    const width = MARGIN + CELL * perLine, box = `0 0 ${width} ${ROW * labels.length}`;
    const svg = add(view, "svg", "", {width, viewBox: box, "font-size": 9, role: "img", "aria-label": "choices"});
    const write = (text, x, row, anchor) => add(svg, "text", text, {x, y: ROW * row + 10, "text-anchor": anchor});
    labels.forEach((label, row) => write(label.slice(0, 18), MARGIN - 4, row, "end"));
    for (let trial = first; trial < Math.min(first + perLine, end); trial++) {
      const x = MARGIN + CELL * (trial - first), choice = study.choices.charCodeAt(trial) - 65;
      study.probabilities.forEach((levels, row) => {
        const share = Math.max(levels.charCodeAt(trial) - 65, 0) / study.levels;
        add(svg, "rect", "", {x, y: ROW * row, width: CELL, height: ROW, fill: "#56b4e9", opacity: share});
      });
      const outcome = study.outcomes[trial], y = ROW * (choice + 0.5);
      if (outcome === "-") write("×", x + CELL / 2, choice < 0 ? (options - 1) / 2 : choice, "middle");
      else add(svg, "circle", "", {cx: x + CELL / 2, cy: y, r: 3.2, stroke: "#000", fill: outcome === "1" ? "#000" : "#fff"});
      remarks.forEach(([, letters], k) => write(letters[trial], x + CELL / 2, options + k, "middle"));
      if ((trial - start) % 10 === 0) write(trial - start + 1, x + 2, labels.length - 1, "start");
    }
  }
}

function show() {
  const person = load().people.find(person => person.id === field.value);
  view.replaceChildren();
  if (!person) return field.value && add(view, "p", "Nobody has this id.");
  add(view, "h3", person.id + (person.group ? ` (${person.group})` : ""));
  if (person.excluded) add(view, "p", `Excluded: ${person.excluded}. No model was fitted.`, {class: "banner"});
  for (const session of person.sessions) {
    add(view, "h4", session.title);
    scores(session);
    choices(session);
  }
}

field.addEventListener("focus", load);
field.addEventListener("input", show);
field.form.addEventListener("submit", event => event.preventDefault());
for (const button of field.form.querySelectorAll("button"))
  button.addEventListener("click", () => {
    const people = load().people, now = people.findIndex(person => person.id === field.value);
    field.value = people.at(now < 0 ? Math.min(button.value, 0) : (now + Number(button.value)) % people.length).id;
    show();
  });
