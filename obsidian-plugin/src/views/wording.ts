/** The words and signs that the views share. */
import type { Card, PageView, Severity, Status } from "../server/protocol";

export const SIGNS: Record<Status, string> = { supported: "✓", flagged: "!", unchecked: "?", uncited: "–" };

export const ICONS: Record<Card["tone"], string> = {
  error: "circle-x",
  warning: "triangle-alert",
  info: "info",
  supported: "circle-check",
  flagged: "triangle-alert",
  unchecked: "circle-help",
  uncited: "circle-dashed",
};

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function faults(errors: number, warnings: number): string {
  return [errors && count(errors, "error"), warnings && count(warnings, "warning")]
    .filter(Boolean)
    .join(", ");
}

export function setAside(dismissed: number, accepted: number): string {
  return [dismissed && `${dismissed} dismissed`, accepted && `${accepted} accepted`]
    .filter(Boolean)
    .join(", ");
}

/** Sums a page up. Only a page whose every cited claim was checked is called clean. */
export function verdict(page: PageView): { text: string; icon: string; tone: string } {
  const of = (severity: Severity) => page.findings.filter(({ tone }) => tone === severity).length;
  const silenced = page.silenced.filter(({ tone }) => tone !== "info");
  const dismissed = silenced.filter(({ standing }) => standing === "dismissed").length;
  if (page.problem && page.state !== "error" && page.state !== "warning")
    return { text: page.problem.title, icon: ICONS.warning, tone: "warning" };
  if (page.state === "accepted" || (page.state === "clean" && dismissed))
    return { text: setAside(dismissed, silenced.length - dismissed), icon: ICONS.info, tone: "info" };
  switch (page.state) {
    case "error":
    case "warning":
      return { text: faults(of("error"), of("warning")), icon: ICONS[page.state], tone: page.state };
    case "clean":
      return { text: "Clean", icon: ICONS.supported, tone: "supported" };
    case "unchecked":
      return {
        text: page.coverage.supported ? "Partly checked" : "Not checked",
        icon: ICONS.unchecked,
        tone: "unchecked",
      };
    case "empty":
      return { text: "Nothing to check", icon: ICONS.uncited, tone: "uncited" };
    case "skipped":
      return { text: "Not a page", icon: ICONS.uncited, tone: "uncited" };
    case "failed":
      return { text: "Could not be checked", icon: ICONS.warning, tone: "warning" };
  }
}
