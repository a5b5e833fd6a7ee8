/** The status bar's item. It tells clean from not checked from not running. */
import { setIcon, setTooltip } from "obsidian";
import type { Note } from "../notes";
import { STATUSES } from "../server/protocol";
import type { Server } from "../server/server";
import { renderMeter } from "./meter";
import { count, verdict } from "./wording";

export function renderStatus(item: HTMLElement, server: Server, note: Note | undefined): void {
  item.empty();
  item.addClass("citewatch-status", "mod-clickable");
  const show = (icon: string, tone: string, text: string, tooltip: string) => {
    setIcon(item.createSpan(`citewatch-icon citewatch-${tone}`), icon);
    item.createSpan({ text });
    setTooltip(item, tooltip, { placement: "top" });
  };
  if (server.trouble) {
    const text = server.isSilent ? server.trouble.title : "Citewatch is not running";
    return show("unplug", "error", text, server.trouble.cause);
  }
  if (server.state.kind === "starting") return show("loader", "uncited", "Starting", "Citewatch is starting");
  if (!note) return show("book-check", "uncited", "", "Citewatch is running");
  if (!note.result) return show("loader", "uncited", "Checking", "Citewatch is checking this note");

  const { page } = note.result;
  const { coverage, problem } = page;
  const { icon, tone, text } = verdict(page);
  const counts = STATUSES.filter((status) => coverage[status]).map(
    (status) => `${coverage[status]} ${status}`,
  );
  const summary = coverage.claims ? [`Of ${count(coverage.claims, "claim")}, ${counts.join(", ")}.`] : [];
  const busy = page.waiting || page.version !== note.version;
  show(
    busy ? "loader" : icon,
    busy ? `${tone} citewatch-busy` : tone,
    problem && problem.title !== text ? `${text} · ${problem.title}` : text,
    [problem?.cause, ...summary, page.waiting, ...page.notes].filter(Boolean).join("\n") || text,
  );
  if (!coverage.claims) return;
  renderMeter(item, coverage);
  item.createSpan({ text: `${coverage.supported}/${coverage.claims} supported` });
}
