// The address names the chosen card, and CSS shows it. This marks its sentence and its passage.
const HEADING_HEIGHT = 44;
const all = (selector) => [...document.querySelectorAll(selector)];
const claims = all("article .claim.signed");

function choose(name) {
  if (name) location.replace(`#${name}`);
}

function show() {
  const name = location.hash.slice(1);
  for (const part of all("article [data-card]")) part.classList.toggle("chosen", part.dataset.card === name);
  for (const mark of all("#sources mark")) mark.classList.toggle("chosen", mark.dataset.cards.split(" ").includes(name));
  // A passage that is taller than the pane shows its beginning.
  const passage = document.querySelector("#sources .chosen");
  const pane = document.getElementById("sources");
  if (passage) {
    const above = passage.getBoundingClientRect().top - pane.getBoundingClientRect().top;
    pane.scrollTop += above - Math.max((pane.clientHeight - passage.offsetHeight) / 2, HEADING_HEIGHT);
  }
  document.querySelector("article .chosen")?.scrollIntoView({ block: "nearest" });
}

addEventListener("hashchange", show);
// Until the file has loaded no card is the target, and so the panes do not have their final size.
addEventListener("load", show);
addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
  if (ctrlKey || metaKey || altKey) return;
  const chosen = document.querySelector("article .chosen")?.closest("a").hash;
  const at = claims.findIndex((claim) => claim.hash === chosen);
  const ahead = [...claims.slice(at + 1), ...claims.slice(0, at + 1)];
  const next = { j: ahead[0], k: ahead.at(at < 0 ? -1 : -2), n: ahead.find((claim) => claim.matches(".flagged")) };
  choose(next[key.toLowerCase()]?.hash.slice(1));
});
for (const mark of all("#sources mark")) mark.addEventListener("click", () => choose(mark.dataset.cards.split(" ")[0]));

if (!location.hash) choose((document.querySelector("article .flagged") ?? claims[0])?.hash.slice(1));
show();
