"use strict";
const byId = (id) => document.getElementById(id);
const { rows, tables } = JSON.parse(byId("data").textContent);
const [SECOND, MINUTE, HOUR, DAY] = [1e3, 6e4, 36e5, 864e5];
const MOST_BARS = 100;
const MOST_TICKS = 8;
const LISTED_PARTS = 5;
// Each pair is the width of a bar, and how many bars lie between two ticks of the axis.
const SCALES = [
  [SECOND / 10, 10], [SECOND, 5], [SECOND, 15], [5 * SECOND, 12], [20 * SECOND, 15], [MINUTE, 15], [5 * MINUTE, 12],
  [15 * MINUTE, 12], [30 * MINUTE, 12], [2 * HOUR, 12], [DAY, 7], [7 * DAY, 8], [30 * DAY, 12], [365 * DAY, 10],
];
const local = (time) => new Date(time).toLocaleString("sv");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
let chosenBar = null;

// A call's connections, requests and files are its parts. Every other row stands alone.
const entries = [];
for (const row of rows) {
  row.time = Date.parse(row.cells[0]) || entries.at(-1)?.time || 0;
  if (row.nested && entries.length) entries.at(-1).parts.push(row);
  else entries.push(Object.assign(row, { parts: [] }));
}

function add(parent, tag, text = "", properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }, properties));
}

function addLine(table, tag, cells) {
  const line = add(table, "tr");
  for (const cell of cells) add(line, tag, cell);
  return line;
}

// Takes a number, and its units with the size of each. It shows three digits at most.
function withUnit(value, units) {
  const [unit, size] = units.findLast(([, each]) => value >= each) ?? units[0];
  return `${(value / size).toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit}`;
}

const asDuration = (ms) => withUnit(ms, [["ms", 1], ["s", SECOND], ["min", MINUTE], ["h", HOUR], ["d", DAY]]);
const asSize = (bytes) => withUnit(bytes, [["B", 1], ["KiB", 2 ** 10], ["MiB", 2 ** 20], ["GiB", 2 ** 30]]);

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

function addDetails(panel, row) {
  const parts = row.parts ?? [];
  for (const [title, text] of [[row.cells[2], row.cells[3]], ["Result", row.result]].filter((each) => each[1])) {
    add(panel, "h3", title);
    add(panel, "pre", text);
  }
  const titleOf = (part) => ({ "(file)": "Files", "(http)": "Requests", "(approval)": "Questions" })[part.cells[2]] ?? "Connections";
  for (const title of new Set(parts.map(titleOf))) {
    add(panel, "h3", title);
    const table = add(panel, "table");
    for (const part of parts.filter((each) => titleOf(each) === title)) {
      addLine(table, "td", [part.cells[4], part.cells[3], title === "Files" ? "" : part.cells[5]]).className = part.tone;
    }
    const call = title === "Files" && parts.find((part) => part.event === "changes").cells[5];
    if (call) add(panel, "pre", `mcp-box diff ${row.cells[1]} --${call}`, { className: "quiet" });
  }
  const records = add(panel, "details");
  add(records, "summary", "The records");
  add(records, "pre", [row, ...parts].flatMap((each) => each.records).map(spread).join("\n"));
}

function addRow(table, row) {
  const parts = row.parts ?? [];
  const lines = [addLine(table, "td", [local(row.time), ...row.cells.slice(1)])];
  lines[0].className = row.tone;
  for (const part of parts.slice(0, LISTED_PARTS)) {
    lines.push(Object.assign(addLine(table, "td", ["", "", ...part.cells.slice(2)]), { className: `${part.tone} nested` }));
  }
  if (parts.length > LISTED_PARTS) {
    const rest = ["", "", "", `and ${(parts.length - LISTED_PARTS).toLocaleString("en")} more`, "", ""];
    lines.push(Object.assign(addLine(table, "td", rest), { className: "quiet" }));
  }
  let details = null;
  const toggle = () => {
    for (const line of lines.slice(1)) line.hidden = !details;
    if (details) return details.remove(), (details = null);
    lines[0].after((details = Object.assign(document.createElement("tr"), { className: "details" })));
    addDetails(add(details, "td", "", { colSpan: 6 }), row);
  };
  for (const line of lines) Object.assign(line, { tabIndex: line === lines[0] ? 0 : -1, onclick: toggle });
  lines[0].onkeydown = (event) => event.key === "Enter" && toggle();
}

// Only a page's worth is in the document at first, so that any number of rows stays quick.
function makeList(section, pageSize, addItem, heading = () => {}) {
  const table = add(section, "table", "", { className: addItem === addRow ? "rows" : "" });
  const more = add(section, "button");
  return (chosen) => {
    let shown = 0;
    table.replaceChildren();
    heading(table);
    more.onclick = () => {
      for (const item of chosen.slice(shown, (shown += pageSize))) addItem(table, item);
      const left = chosen.length - shown;
      Object.assign(more, { hidden: left <= 0, textContent: `More (${left.toLocaleString("en")} left)` });
    };
    more.onclick();
  };
}

const showLog = makeList(byId("log"), 200, addRow);

function applyFilters() {
  const [text, sandbox, tone] = [byId("search").value.toLowerCase(), byId("sandbox").value, byId("tone").value];
  const whole = (entry) => [entry, ...entry.parts];
  const textOf = (entry) => whole(entry).flatMap((row) => [...row.cells, ...row.records]).join(" ").toLowerCase();
  const chosen = entries.filter(
    (entry) =>
      (!sandbox || entry.cells[1] === sandbox) &&
      (!tone || whole(entry).some((row) => row.tone === tone || row.event === tone)) &&
      (chosenBar === null || whole(entry).some((row) => row.bar === chosenBar)) &&
      (!text || (entry.text ??= textOf(entry)).includes(text)),
  );
  byId("count").textContent = `${chosen.length.toLocaleString("en")} of ${entries.length.toLocaleString("en")}`;
  showLog(chosen);
}

function drawCounts() {
  const table = (kind) => tables.find((each) => each.kind === kind).rows.map((row) => row.cells);
  const total = (kind, column) => table(kind).reduce((sum, cells) => sum + Number(cells[column]), 0);
  const distinct = (values) => new Set(values).size;
  const [files, unlisted] = [false, true].map((wanted) => table("file").filter((cells) => (cells[2] === "(not listed)") === wanted));
  const unlistedCount = unlisted.flatMap((cells) => cells.slice(3)).reduce((sum, count) => sum + Number(count), 0);
  const counts = [
    [total("tool", 2), "call", "", ""],
    [total("tool", 3), "failed call", "", "failed"],
    [rows.filter((row) => row.tone === "denied").length, "denial", "", "denied"],
    [distinct(files.map((cells) => cells[2])) + unlistedCount, "file", " changed", "changes"],
    [distinct(table("host").filter((cells) => Number(cells[2]) > 0).map((cells) => cells[1])), "host", " reached", ""],
    [distinct(rows.map((row) => row.cells[1])), "run", "", ""],
  ];
  for (const [count, noun, verb, tone] of counts) {
    const tile = add(byId("counts"), "button", "", { className: count ? tone : "" });
    add(tile, "strong", count.toLocaleString("en"));
    add(tile, "span", ` ${noun}${count === 1 ? "" : "s"}${verb}`);
    tile.onclick = () => {
      byId("tone").value = tone;
      applyFilters();
      (noun === "host" && count ? byId("host") : byId("log")).scrollIntoView();
    };
  }
}

function chooseBar(at, label) {
  chosenBar = chosenBar === at ? null : at;
  [...byId("timeline").children].forEach((each, n) => each.setAttribute("aria-pressed", n === chosenBar));
  Object.assign(byId("period"), { hidden: chosenBar === null, textContent: `${label} ×`, onclick: () => chooseBar(at) });
  applyFilters();
  byId("log").scrollIntoView();
}

function drawTimeline(first, last) {
  const fits = ([width, perTick]) => last - first < width * Math.min(MOST_BARS, perTick * (MOST_TICKS - 1));
  const [width, perTick] = SCALES.find(fits) ?? [(last - first) / MOST_BARS, MOST_BARS / 5];
  const tick = width * perTick;
  // The axis starts at a round time of the reader's own zone.
  const zone = new Date(first).getTimezoneOffset() * MINUTE;
  const start = Math.floor((first - zone) / tick) * tick + zone;
  const length = Math.max(Math.floor((last - start) / width) + 1, 3 * perTick);
  const bars = Array.from({ length }, () => ({ plain: 0, failed: 0, denied: 0 }));
  for (const row of rows) {
    row.bar = Math.floor((row.time - start) / width);
    if (row.event === "call" || row.tone === "denied") bars[row.bar][row.tone === "quiet" ? "plain" : row.tone]++;
  }
  const tallest = Math.max(1, ...bars.map((bar) => bar.plain + bar.failed + bar.denied));
  byId("scale").textContent = `Each bar is ${asDuration(width)}, and the tallest is ${tallest.toLocaleString("en")}`;
  bars.forEach((bar, at) => {
    const time = local(start + at * width);
    const title = `${time}: ${counted(bar.plain + bar.failed, "call")}, ${bar.failed} failed, ${counted(bar.denied, "denial")}`;
    const button = add(byId("timeline"), "button", "", { title, onclick: () => chooseBar(at, `${asDuration(width)} from ${time}`) });
    for (const [tone, count] of Object.entries(bar)) {
      if (count) add(button, "span", "", { className: tone }).style.height = `max(2px, ${(100 * count) / tallest}%)`;
    }
    // A label that is too near the end would be cut off.
    if (at % perTick !== 0 || at > 0.93 * length) return;
    const isNewDay = at === 0 || time.slice(0, 10) !== local(start + at * width - tick).slice(0, 10);
    const label = time.slice(isNewDay || tick >= DAY ? 0 : 11, tick >= DAY ? 10 : tick >= MINUTE ? 16 : 19);
    add(byId("axis"), "span", label).style.left = `${(100 * at) / length}%`;
  });
}

function drawTable({ kind, title, columns, texts, rows: lines }) {
  const names = { p50_ms: "median time", p95_ms: "p95 time", p50_bytes: "median reply", p95_bytes: "p95 reply", bytes: "all replies" };
  const readable = (cell, column) => {
    if (cell === "") return "";
    if (column.endsWith("_ms")) return asDuration(Number(cell));
    return /bytes|sent|received/.test(column) ? asSize(Number(cell)) : Number(cell).toLocaleString("en");
  };
  const addCells = (table, tag, cells) => {
    for (const cell of [...addLine(table, tag, cells).children].slice(texts)) cell.className = "number";
  };
  const addTotals = (table, { cells }) => addCells(table, "td", cells.map((cell, at) => (at < texts ? cell : readable(cell, columns[at]))));
  const section = add(byId("summary"), "section", "", { id: kind });
  add(section, "h2", title);
  makeList(section, kind === "unused" ? 5 : 15, addTotals, (table) => addCells(table, "th", columns.map((column) => names[column] ?? column)))(lines);
}

drawCounts();
byId("activity").hidden = !rows.length;
if (rows.length) {
  const times = rows.map((row) => row.time).filter(Boolean);
  const [first, last] = [Math.min, Math.max].map((pick) => times.reduce((a, b) => pick(a, b), times[0] ?? 0));
  for (const row of rows) row.time ||= first;
  const clients = [...new Set(rows.filter((row) => row.event === "client").map((row) => row.cells[3]))].slice(0, 5);
  byId("span").textContent = `${local(first)} to ${local(last)}${clients.length ? `, from ${clients.join(", ")}` : ""}`;
  drawTimeline(first, last);
}
const denials = rows.filter((row) => row.tone === "denied").reverse();
denials.length ? makeList(byId("denials"), 10, addRow)(denials) : add(byId("denials"), "p", "None.");
tables.filter((table) => table.rows.length).forEach(drawTable);
for (const sandbox of new Set(rows.map((row) => row.cells[1]))) add(byId("sandbox"), "option", sandbox);
for (const id of ["search", "sandbox", "tone"]) byId(id).oninput = applyFilters;
applyFilters();
