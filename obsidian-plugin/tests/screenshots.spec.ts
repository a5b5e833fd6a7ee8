/** Takes a picture of each state in both themes, into test-results/screenshots, and makes docs/editor.png. */
import { join } from "node:path";
import { expect, type Page } from "@playwright/test";
import { PLUGIN, test } from "./fixture";

const NOTE = "wiki/pages/Glaze firing.md";
const TEXT = `# Glaze firing

Each shelf gets a coat of kiln wash before its first use.[^1] A glaze firing ends at 1240 °C, with a hold of 15 minutes.[^2] The lid stays shut until the chamber has cooled.[^3] Patience pays off with every kind of glaze.[^4] Most cracked pots come from haste.

## Upkeep

The elements last for 450 glaze firings, so we keep a spare set.[^5]

[^1]: [[kiln-manual]] §2 L13 — "Coat the top of each shelf with kiln wash before its first use"
[^2]: [[kiln-manual]] §3 L18 — "A glaze firing ends at 1240 °C with a hold of 15 minutes"
[^3]: [[kiln-manual]] §4 L23 — "Do not open the lid until the chamber has cooled below 200 °C"
[^4]: [[glaze-survey]] p.2 [synthesis] — slow cooling reduced crazing
[^5]: [[kiln-manual]] §5 L28 [synthesis] — how long the elements last
`;

const TABLE = `# Parts

A glaze firing ends at 1420 °C.[^1]

| Part | Fact |
|---|---|
| Elements | The elements last for about 190 glaze firings.[^1] |
| Shelves | Each one is turned now and then.[^1] |

[^1]: raw/kiln-manual.md
`;
const PHONE = { width: 390, height: 760 };

/** Takes it at a phone's width too. There the host shows the pane alone, if it is open. */
async function shootBoth(page: Page, name: string): Promise<void> {
  await shoot(page, name);
  const viewport = page.viewportSize()!;
  await page.setViewportSize(PHONE);
  await shoot(page, `${name}-phone`);
  await page.setViewportSize(viewport);
}

async function shoot(page: Page, name: string): Promise<void> {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.evaluate((scheme) => (document.body.className = `theme-${scheme}`), colorScheme);
    await page.screenshot({ path: join(PLUGIN, `test-results/screenshots/${name}-${colorScheme}.png`) });
  }
}

test("each state", async ({ host, page, context }) => {
  host.put(NOTE, TEXT);
  await host.start(NOTE);
  await host.status.click();
  await expect(host.pane).toContainText("was not found");
  await shootBoth(page, "missing");
  await page.locator(".notice").evaluate((notice) => notice.remove());

  host.install();
  await host.pane.getByRole("button", { name: "Check the vault" }).click();
  await expect(host.pane).toContainText("clay");
  await host.pane.evaluate((pane) => pane.scrollTo(0, 0));
  await shootBoth(page, "pane");
  await host.hover(".citewatch-related", "lid stays");
  await shoot(page, "hover-quote");
  await host.command("toggle-evidence");
  await host.hover(".citewatch-claim", "Each shelf");
  await shoot(page, "evidence-hover");
  await page.mouse.move(5, 5);
  await expect(host.card).toBeHidden();
  await shoot(page, "evidence");
  await host.command("toggle-evidence");

  const viewport = page.viewportSize()!;
  await page.setViewportSize({ width: 860, height: 670 });
  await page.locator(".sidebar").evaluate((sidebar: HTMLElement) => (sidebar.hidden = true));
  await shoot(page, "underlines");
  await host.hover(".citewatch-finding", "450");
  await shoot(page, "hover");
  const style =
    "body::after { content: ''; position: fixed; inset: 0; border: 1px solid #d4d4d4; pointer-events: none }";
  await page.screenshot({ path: join(PLUGIN, "../docs/editor.png"), style });
  await page.locator(".sidebar").evaluate((sidebar: HTMLElement) => (sidebar.hidden = false));
  await page.setViewportSize(viewport);

  await host.pane.getByRole("button", { name: "Review the findings" }).click();
  const queue = page.locator(".citewatch-queue");
  await expect(queue.locator(".citewatch-card")).toBeVisible();
  await page.keyboard.press("d");
  await expect(queue).toContainText(/2 of.*Dismiss/s);
  await shootBoth(page, "queue");
  await page.keyboard.press("o");
  await expect(page.locator(".modal mark")).toBeVisible();
  await shootBoth(page, "excerpt");
  await page.locator(".modal").click();
  await queue.getByRole("button", { name: "Close" }).click();

  host.put("wiki/pages/Parts.md", TABLE);
  await host.open("wiki/pages/Parts.md");
  await host.command("toggle-evidence");
  await host.pane.getByRole("button", { name: "Dismiss", exact: true }).click();
  await host.pane.getByText("Table rows").click();
  await host.pane.getByText("Dismissed or accepted").click();
  await host.hover("tr", "190");
  await shootBoth(page, "rows");

  const command = JSON.stringify([process.execPath, "-e", "console.error('Not logged in'); process.exit(1)"]);
  const judge = `judge = "command"\n[program]\ncommand = ${command}\n[watch]\npaid_after = 0\n`;
  host.put("../state/config.toml", judge);
  await host.select("glaze");
  await page.keyboard.type("long");
  await page.evaluate(() => window.host.workspace.note.save());
  await expect(host.status).toContainText("The judge failed");
  await host.pane.evaluate((pane) => pane.scrollTo(0, 0));
  await shootBoth(page, "judge-failed");
  host.put("../state/config.toml", 'judge = "none"\n');

  await host.stall();
  await expect(host.pane).toContainText("has stopped");
  await shootBoth(page, "killed");

  const view = await context.newPage();
  host.put("../evidence.html", host.run("evidence", NOTE, "--format", "html"));
  await view.goto(`file://${host.home}/evidence.html`);
  await shootBoth(view, "html");
  await view.setViewportSize({ width: PHONE.height, height: PHONE.width });
  await shoot(view, "html-sideways");

  await view.setViewportSize(viewport);
  host.run("dashboard", "--no-open", "--output", "../dashboard.html");
  for (const tab of ["overview", "findings", "pages"]) {
    await view.goto(`file://${host.home}/dashboard.html#${tab}`);
    await shootBoth(view, `dashboard-${tab}`);
  }
});
