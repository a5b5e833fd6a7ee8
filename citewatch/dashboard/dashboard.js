"use strict";
// Everything from the vault reaches the page as a text node or an attribute, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const STATES = data.kinds;
const CLAIMS = { supported: "clean", flagged: "error", unchecked: "unchecked", uncited: "nothing" };
const SEVERITIES = ["error", "warning", "info"];
const RESTORING = { dismissed: "citewatch dismiss --undo", accepted: "citewatch baseline --undo" };
const AT_ONCE = 100;
const number = (value) => value.toLocaleString("en");
const plural = (value, noun) => (value === 1 ? noun : `${noun}s`);
const count = (value, noun) => `${number(value)} ${plural(value, noun)}`;

// The address holds the tab and its filters, as in #findings?severity=error, so that Back and reloading keep them.
const address = (tab, filters) => `#${tab}?${new URLSearchParams(filters)}`.replace(/\?$/, "");
const tabInAddress = () => location.hash.slice(1).split("?")[0];
const filtersInAddress = () => Object.fromEntries(new URLSearchParams(location.hash.split("?")[1]));

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(2).filter((child) => child || child === 0));
  return element;
}

const quiet = (...parts) => make("p", { className: "quiet" }, parts);
const drawn = (pieces) => make("span", {}, pieces.map(([text, element]) => make(element, {}, text)));
const code = (text) => make("code", {}, text);
const heading = (text) => make("h2", {}, text);
const badge = (word, kind = word) => make("b", { className: kind }, word);

function link(path, text = path) {
  if (/^(\/|https?:)/.test(path)) return make("span", {}, text);
  return make("a", { href: data.link + encodeURIComponent(path) }, text);
}

// Only the worst pages have a view written for them.
function evidenceLink(path, anchor) {
  if (!Object.hasOwn(data.evidence, path)) return null;
  return also(make("a", { href: data.evidence[path] + (anchor ? `#${anchor}` : "") }, "evidence"));
}

const also = (part) => make("span", { className: "also" }, " · ", part);

function table(titles, rows) {
  const kinds = titles.map((_, at) => (typeof rows[0]?.[at] === "number" ? "number" : ""));
  function cell(value, at) {
    const element = make("td", { className: kinds[at] }, typeof value === "number" ? number(value) : value);
    // On a phone the table has no head, and each cell names itself.
    element.dataset.title = titles[at];
    element.classList.toggle("zero", value === 0);
    return element;
  }
  return make("table", {},
    make("thead", {}, make("tr", {}, titles.map((title, at) => make("th", { className: kinds[at] }, title)))),
    make("tbody", {}, rows.map((cells) => make("tr", {}, cells.map(cell)))));
}

function chart(label, bars, top) {
  const columns = bars.map(([title, parts]) =>
    make("div", { title }, parts.map(([kind, value]) => {
      const part = make("i", { className: kind });
      part.style.height = `${(100 * value) / (top || 1)}%`;
      return part;
    })));
  return make("div", { className: "chart", role: "img", ariaLabel: `${label}. ${bars.map(([title]) => title).join(". ")}` }, columns);
}

// Only a screenful is built at a time, which keeps tens of thousands of items quick.
// `menus` gives the values to choose from for each property. A `path` in the address keeps to one page.
function filtered(items, noun, menus, wordsOf, render) {
  const filters = filtersInAddress();
  const label = `Search ${noun}s`;
  const search = make("input", { type: "search", name: "search", value: filters.search ?? "", placeholder: `${label} (press /)`, ariaLabel: label, autocomplete: "off" });
  const selects = Object.entries(menus).map(([name, values]) =>
    make("select", { name, ariaLabel: name, autocomplete: "off" }, make("option", { value: "" }, `Any ${name}`),
      values.map((value) => make("option", { value, selected: value === filters[name] }, value))));
  const total = make("p", { className: "quiet", role: "status" });
  const list = make("div");
  const more = make("button", { type: "button" }, "Show more");
  let words;
  let shown;
  function update(limit) {
    shown = limit;
    const wanted = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (wanted.length) words ??= items.map((item) => wordsOf(item).toLowerCase());
    const found = items.filter((item, at) =>
      (!filters.path || item.path === filters.path)
      && selects.every(({ name, value }) => !value || item[name] === value)
      && wanted.every((word) => words[at].includes(word)));
    total.textContent = `${number(found.length)} of ${count(items.length, noun)}`;
    if (filters.path) total.append(`, in ${filters.path}`, also(make("a", { href: address(tabInAddress()) }, "all pages")));
    list.replaceChildren(...render(found.slice(0, limit)));
    more.hidden = found.length <= limit;
  }
  for (const control of [search, ...selects]) {
    control.addEventListener("input", () => {
      filters[control.name] = control.value;
      history.replaceState(null, "", address(tabInAddress(), filters));
      update(AT_ONCE);
    });
  }
  more.addEventListener("click", () => update(shown + AT_ONCE));
  update(AT_ONCE);
  return [make("div", { className: "filters" }, search, selects), total, list, more];
}

function finding(item) {
  const { path, line, severity, id, standing = "open", anchor } = item;
  const side = (caption, text) => text && make("figure", { dir: "auto" }, make("figcaption", {}, caption), text);
  const remedy = standing === "open"
    ? quiet(item.size && `${item.size}. `, drawn(item.remedy ?? data.remedies[item.code] ?? []))
    : quiet(code(`${RESTORING[standing]} ${id}`), " restores it.");
  return make("article", {},
    make("p", {}, standing !== "open" && [badge(standing), " "], badge(severity), ` ${item.code} · `, link(path, `${path}:${line}`),
      anchor && evidenceLink(path, anchor), make("span", { className: "quiet" }, ` · ${id}`)),
    make("p", {}, drawn(item.message)),
    make("div", { className: "pair" },
      side("The page says", item.claim),
      side([item.source || "The source", item.place, "says"].filter(Boolean).join(" "), item.evidence),
      side("Fix", item.fix)),
    remedy);
}

function coverage() {
  const parts = Object.entries(CLAIMS).map(([status, kind]) => {
    const part = make("i", { className: kind, title: `${number(data.coverage[status])} ${status}` });
    part.style.flexGrow = data.coverage[status];
    return part;
  });
  return [make("p", {}, data.coverage.words), make("div", { className: "coverage", ariaHidden: "true" }, parts)];
}

function overview() {
  const days = Object.entries(data.health).slice(-90);
  const total = (states) => Object.values(states).reduce((sum, pages) => sum + pages, 0);
  const bars = days.map(([day, states]) => [
    `${day}: ${Object.keys(STATES).map((state) => `${states[state] ?? 0} ${STATES[state]}`).join(", ")}`,
    Object.keys(STATES).map((state) => [state, states[state] ?? 0])]);
  const spent = data.spending.map((day) => [day.day, day.usd.toFixed(2), day.calls, day.input_tokens + day.output_tokens, day.program_calls]);
  return [
    make("p", {}, drawn(data.headline)), ...data.judges.map((words) => quiet(drawn(words))), ...coverage(),
    make("div", { className: "tiles" }, Object.entries(STATES).filter(([state]) => state !== "accepted" || data.states[state]).map(([state, words]) =>
      make("a", { href: address("pages", { result: state }) }, badge(number(data.states[state]), state), `${plural(data.states[state], "page")} ${words}`))),
    ...(data.tasks.length ? [heading("Most worth doing")] : []),
    ...data.tasks.map(finding),
    data.chores.length > 0 && heading("Links and matters of form"),
    ...data.chores.map((chore) => make("p", {}, badge(chore.severity), " ",
      make("a", { href: address("findings", { code: chore.code, standing: "open" }) }, chore.code), `: ${chore.size}. `, drawn(chore.remedy))),
    data.reasons.length > 0 && heading("Why claims are unchecked"),
    data.reasons.length > 0 && table(["Reason", "Remedy", "Claims"], data.reasons.map(([why, remedy, claims]) => [drawn(why), drawn(remedy), claims])),
    heading("Health over time"),
    chart("Pages by result, each day", bars, Math.max(...days.map(([, states]) => total(states)))),
    make("p", { className: "legend" }, Object.entries(STATES).map(([state, words]) => make("span", { className: state }, `■ ${words}`))),
    quiet(days.length > 1 ? `${days[0][0]} to ${days.at(-1)[0]}` : "Each day with a sweep adds a bar."),
    heading("Sources most often missing"),
    data.missing.length ? table(["Source", "Citations"], data.missing.map(([name, uses]) => [name ? make("a", { href: address("findings", { search: name }) }, name) : "No source is named", uses])) : quiet("None is missing."),
    heading("Spending in the last 30 days, over all vaults"),
    spent.length ? table(["Day", "USD", "Calls", "Tokens", "Program runs"], spent) : quiet("Nothing was spent."),
  ];
}

function findings() {
  const rank = ({ standing, severity }) => SEVERITIES.indexOf(severity) + (standing === "open" ? 0 : SEVERITIES.length);
  const sorted = data.findings.toSorted((one, other) => rank(one) - rank(other));
  const menus = {
    severity: SEVERITIES,
    code: [...new Set(sorted.map((item) => item.code))].sort(),
    standing: ["open", "accepted", "dismissed"],
  };
  const wordsOf = (item) => [item.path, item.code, item.id, ...item.message.map(([text]) => text), item.claim, item.source, item.evidence].join(" ");
  return filtered(sorted, "finding", menus, wordsOf, (items) => items.map(finding));
}

function pages() {
  const sorted = data.pages.toSorted((one, other) => other.counts[0] - one.counts[0] || other.counts[1] - one.counts[1]);
  const withFindings = new Set(data.findings.map(({ path }) => path));
  const titles = ["Page", "Result", "Errors", "Warnings", "Supported", "Flagged", "Unchecked", "Uncited"];
  const name = (path) => make("span", {}, link(path),
    withFindings.has(path) && also(make("a", { href: address("findings", { path }) }, "findings")), evidenceLink(path));
  return filtered(sorted, "page", { result: Object.keys(STATES) }, ({ path }) => path,
    (items) => [table(titles, items.map(({ path, result, counts }) => [name(path), badge(result === "nothing" ? "nothing to check" : result, result), ...counts]))]);
}

function confidence() {
  const unverified = data.pages.length - data.confidence.length;
  return [
    quiet(`Never verified, and so stale: ${count(unverified, "page")}. `, code("citewatch mark-verified"), " marks one."),
    ...filtered(data.confidence, "marked page", { tier: ["authoritative", "provisional", "stale"] }, ({ path, why }) => `${path} ${drawn(why).textContent}`,
      (items) => [table(["Page", "Tier", "Why", "Expires"], items.map(({ path, tier, why, expires }) => [link(path), badge(tier), drawn(why), expires]))])];
}

function deep(command) {
  const results = data.deep.filter((result) => result.kind.startsWith(command));
  if (!results.length) return [quiet("Nothing yet. Run ", code(`citewatch ${command} PAGE`), ".")];
  return results.flatMap((result) => [
    heading(result.title),
    make("p", {}, badge(result.headline, result.status), ` · ${result.date} `, result.report && link(result.report, "Report")),
    result.lapsed && make("p", { className: "warning" }, `This PASS no longer holds: ${result.lapsed}.`),
    result.scores.length > 1 && chart("Score by run", result.scores.map((score, run) => [`Run ${run + 1}: ${score ?? "no score"}`, [["clean", score ?? 0]]]), 100),
    result.scores.length > 1 && quiet(`Scores: ${result.scores.map((score) => score ?? "none").join(" → ")}`),
    ...Object.entries(result.counts).map(([title, counts]) =>
      quiet(`${title}: ${Object.entries(counts).map(([name, value]) => `${value} ${name}`).join(", ") || "none"}`)),
    ...result.findings.map(finding)].filter(Boolean));
}

const VIEWS = {
  Overview: overview, Findings: findings, Pages: pages, Confidence: confidence,
  Coherence: () => deep("coherence"), Facts: () => deep("facts"), Veracity: () => deep("veracity"),
};
const names = Object.keys(VIEWS);
const panel = document.getElementById("panel");
const tabs = names.map((name) => make("button", { id: `tab-${name}`, type: "button", role: "tab", onclick: () => go(name) }, name));

function go(name) {
  history.pushState(null, "", address(name.toLowerCase()));
  show();
}

function show() {
  const name = names.find((each) => each.toLowerCase() === tabInAddress()) ?? "Overview";
  const fromPanel = panel.contains(document.activeElement);
  tabs.forEach((tab, at) => Object.assign(tab, { ariaSelected: String(names[at] === name), tabIndex: names[at] === name ? 0 : -1 }));
  panel.setAttribute("aria-labelledby", `tab-${name}`);
  panel.replaceChildren(...VIEWS[name]().filter(Boolean));
  if (fromPanel) panel.focus();
}

addEventListener("hashchange", show);

document.addEventListener("keydown", (event) => {
  const at = tabs.indexOf(event.target);
  const next = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
  const search = panel.querySelector("input");
  if (at >= 0 && next !== undefined) {
    tabs.at(next).focus();
    tabs.at(next).click();
  } else if (event.key === "/" && search && event.target !== search) {
    search.focus();
  } else {
    return;
  }
  event.preventDefault();
});

const { dataset } = document.documentElement;
document.getElementById("theme").addEventListener("click", () => {
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  localStorage.setItem("citewatch-theme", dataset.theme);
});

document.title = `${data.name} · citewatch`;
document.getElementById("name").textContent = data.name;
document.getElementById("made").textContent = `${count(data.pages.length, "page")}, as of ${data.made}`;
document.getElementById("tabs").append(...tabs);
show();
// Last, since a browser may deny storage to a local file.
dataset.theme = localStorage.getItem("citewatch-theme") ?? "";
