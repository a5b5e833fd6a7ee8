/** The pane's part about the vault: its worst pages, and those on which findings were set aside. */
import { setIcon } from "obsidian";
import type Citewatch from "../../main";
import type { PageRow } from "../../server/protocol";
import { button, clickable, foldingSection, note, section } from "../parts";
import { count, faults, ICONS, setAside } from "../wording";

export function renderVault(root: HTMLElement, plugin: Citewatch, openSections: Set<string>): void {
  const { vaultView, surveying, server, actions } = plugin;
  root.empty();
  if (!vaultView || server.trouble || server.state.kind !== "running") return;
  const { worst, silenced, unchecked, unjudged } = vaultView;
  const row = (parent: HTMLElement, { uri, name }: PageRow, tone: keyof typeof ICONS, text: string) => {
    const element = parent.createDiv("citewatch-row");
    setIcon(element.createSpan(`citewatch-icon citewatch-${tone}`), ICONS[tone]);
    element.createSpan({ cls: "citewatch-page-name", text: name });
    element.createSpan({ cls: "citewatch-aside", text });
    clickable(element, () => actions.openPage(uri));
  };

  const heading = section(root, "Worst pages");
  button(heading, surveying ? "Checking…" : "Check the vault", () => plugin.survey("all")).disabled =
    surveying;
  for (const page of worst)
    row(root, page, page.errors ? "error" : "warning", faults(page.errors, page.warnings));
  if (unchecked) note(root, `${count(unchecked, "page")} not checked yet.`);
  if (unjudged) note(root, `${count(unjudged, "page")} not read by the judge yet.`);
  if (worst.length) button(root, "Review the findings", () => plugin.review(), "citewatch-wide");
  else if (!unchecked && !unjudged) note(root, "No page has an error or a warning.");

  if (!silenced.length) return;
  const list = foldingSection(root, "Pages with findings set aside", silenced.length, openSections);
  for (const page of silenced) row(list, page, "info", setAside(page.dismissed, page.accepted));
}
