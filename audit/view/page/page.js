"use strict";
const byId = (id) => document.getElementById(id);
const { rows, tables } = JSON.parse(byId("data").textContent);
const BARS = 80;
const local = (time) => new Date(time).toLocaleString("sv");
let chosenBar = null;

function add(parent, tag, text = "", properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }, properties));
}

function addLine(table, tag, cells) {
  const line = add(table, "tr");
  for (const cell of cells) add(line, tag, cell);
  return line;
}

// By its text, since parsing it would round large numbers.
function spread(record) {
  let depth = 0;
  return record.replace(/"(?:[^"\\]|\\.)*"|\{\}|\[\]|[{}[\],:]/g, (token) => {
    const newLine = () => "\n" + "  ".repeat(Math.min(depth, 20));
    if (token === "{" || token === "[") return depth++, token + newLine();
    if (token === "}" || token === "]") return depth--, newLine() + token;
    return token === "," ? token + newLine() : token === ":" ? ": " : token;
  });
}

function addRow(table, row) {
  const line = addLine(table, "td", [local(row.cells[0]), ...row.cells.slice(1)]);
  Object.assign(line, { className: row.tone + (row.nested ? " nested" : ""), tabIndex: 0 });
  let details = null;
  line.onclick = () => {
    if (details) return details.remove(), (details = null);
    line.after((details = document.createElement("tr")));
    add(add(details, "td", "", { colSpan: 6 }), "pre", row.records.map(spread).join("\n"));
  };
  line.onkeydown = (event) => event.key === "Enter" && line.click();
}

// Only a page's worth is in the document at first, so that any number of rows stays quick.
function makeList(section, pageSize) {
  const table = add(section, "table", "", { className: "rows" });
  const more = add(section, "button");
  return (chosen) => {
    let shown = 0;
    table.replaceChildren();
    more.onclick = () => {
      for (const row of chosen.slice(shown, (shown += pageSize))) addRow(table, row);
      Object.assign(more, { hidden: shown >= chosen.length, textContent: `More (${chosen.length - shown} left)` });
    };
    more.onclick();
  };
}

const showLog = makeList(byId("log"), 200);

function applyFilters() {
  const [text, sandbox, tone] = [byId("search").value.toLowerCase(), byId("sandbox").value, byId("tone").value];
  const chosen = rows.filter(
    (row) =>
      (!sandbox || row.cells[1] === sandbox) &&
      (!tone || row.tone === tone) &&
      (chosenBar === null || row.bar === chosenBar) &&
      (!text || (row.text ??= [...row.cells, ...row.records].join(" ").toLowerCase()).includes(text)),
  );
  byId("count").textContent = `${chosen.length} of ${rows.length}`;
  showLog(chosen);
}

function drawTimeline() {
  const times = rows.map((row) => Date.parse(row.cells[0]) || Date.parse(rows[0].cells[0]) || 0);
  const first = times.reduce((a, b) => Math.min(a, b));
  const last = times.reduce((a, b) => Math.max(a, b));
  const step = (last - first + 1) / BARS;
  const bars = Array.from({ length: BARS }, () => ({ plain: 0, failed: 0, denied: 0 }));
  rows.forEach((row, at) => {
    row.bar = Math.floor((times[at] - first) / step);
    bars[row.bar][row.tone === "quiet" ? "plain" : row.tone]++;
  });
  const total = (bar) => bar.plain + bar.failed + bar.denied;
  const tallest = Math.max(...bars.map(total));
  bars.forEach((bar, at) => {
    const title = `${local(first + at * step)}: ${total(bar)} rows, ${bar.denied} denied. Click to filter the log`;
    const button = add(byId("timeline"), "button", "", { title });
    for (const [tone, count] of Object.entries(bar)) {
      if (count) add(button, "span", "", { className: tone }).style.height = `max(2px, ${(100 * count) / tallest}%)`;
    }
    button.onclick = () => {
      chosenBar = chosenBar === at ? null : at;
      [...byId("timeline").children].forEach((each, n) => each.setAttribute("aria-pressed", n === chosenBar));
      applyFilters();
      byId("log").scrollIntoView();
    };
  });
  byId("span").textContent = `${local(first)} to ${local(last)}`;
}

const denials = rows.filter((row) => row.tone === "denied").reverse();
denials.length ? makeList(byId("denials"), 10)(denials) : add(byId("denials"), "p", "None.");
if (rows.length) drawTimeline();
for (const { title, columns, rows: lines } of tables.filter((table) => table.rows.length)) {
  add(byId("summary"), "h2", title);
  const table = add(byId("summary"), "table");
  addLine(table, "th", columns.map((column) => column.replace("_", " ")));
  for (const line of lines) addLine(table, "td", line.cells);
}
for (const sandbox of new Set(rows.map((row) => row.cells[1]))) add(byId("sandbox"), "option", sandbox);
for (const id of ["search", "sandbox", "tone"]) byId(id).oninput = applyFilters;
applyFilters();
