/** Runs the built plugin in Chromium on a copy of the example vault, with the real `citewatch lsp` behind it. */
import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { test as base, expect, type Page } from "@playwright/test";
import { buildSync } from "esbuild";
import type Citewatch from "../src/main";
import type { Bridge } from "./host/node";

export const PLUGIN = resolve(import.meta.dirname, "..");
export const PROGRAM = resolve(PLUGIN, "..", process.env.VENV ?? ".venv", "bin/citewatch");

const { outputFiles } = buildSync({
  entryPoints: [join(PLUGIN, "tests/host/boot.ts")],
  bundle: true,
  write: false,
  outdir: "host",
  loader: { ".woff2": "dataurl" },
});
const built = (ending: string) => ({ content: outputFiles.find(({ path }) => path.endsWith(ending))?.text });

export class Host {
  readonly home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "citewatch-")));
  readonly vault = join(this.home, "Pottery notes");
  /** The folder that Obsidian has open, which may lie within the vault. */
  folder = this.vault;
  readonly servers: ChildProcessWithoutNullStreams[] = [];
  private readonly env = { ...process.env, CITEWATCH_HOME: join(this.home, "state") };
  readonly status;
  readonly card;
  readonly pane;

  constructor(readonly page: Page) {
    this.status = page.locator(".citewatch-status");
    this.card = page.locator(".citewatch-popover");
    this.pane = page.locator(".citewatch-pane");
    fs.cpSync(resolve(PLUGIN, "../examples/vault"), this.vault, { recursive: true });
    this.put("../state/config.toml", 'judge = "none"\n');
  }

  put(path: string, text: string): void {
    fs.mkdirSync(dirname(join(this.vault, path)), { recursive: true });
    fs.writeFileSync(join(this.vault, path), text);
  }

  read(path: string): string {
    return fs.readFileSync(join(this.vault, path), "utf8");
  }

  /** Runs a command in the vault, and returns what it printed. */
  run(...words: string[]): string {
    return spawnSync(PROGRAM, words, { cwd: this.vault, env: this.env, encoding: "utf8" }).stdout;
  }

  /** Links the program into a folder. By default it is where pipx and uv put it, which is not on the app's PATH. */
  install(folder = join(this.home, ".local/bin")): string {
    fs.mkdirSync(folder, { recursive: true });
    fs.symlinkSync(PROGRAM, join(folder, "citewatch"));
    return join(folder, "citewatch");
  }

  async start(note: string, path = ""): Promise<void> {
    const { page } = this;
    const bridge = this.bridge();
    await page.exposeFunction("bridge", (name: keyof Bridge, ...args: never[]) =>
      (bridge[name] as (...all: never[]) => unknown)(...args),
    );
    await page.clock.install();
    await page.setContent(fs.readFileSync(join(PLUGIN, "tests/host/index.html"), "utf8"));
    await page.addStyleTag(built(".css"));
    await page.addStyleTag({ path: join(PLUGIN, "styles.css") });
    await page.addScriptTag(built(".js"));
    const bundle = fs.readFileSync(join(PLUGIN, "main.js"), "utf8");
    await page.evaluate((machine) => window.boot(machine), {
      bundle,
      vault: this.folder,
      home: this.home,
      path,
    });
    await this.open(note);
    expect(this.servers, "nothing starts before the layout is ready").toEqual([]);
    await page.evaluate(() => window.host.workspace.trigger("ready"));
  }

  open(note: string): Promise<void> {
    return this.page.evaluate(
      (path) => window.host.workspace.active.openFile(window.host.vault.getFileByPath(path)),
      note,
    );
  }

  /** Renames a file or, with no new path, deletes it, as Obsidian's file explorer does. */
  async move(path: string, to?: string): Promise<void> {
    if (to) fs.renameSync(join(this.folder, path), join(this.folder, to));
    else fs.rmSync(join(this.folder, path));
    await this.page.evaluate(([old, now]) => window.host.workspace.moved(old!, now), [path, to]);
  }

  /** Tells the app that another program has changed a file. */
  noticed(path: string): Promise<void> {
    return this.page.evaluate((name) => window.host.workspace.modified(name), path);
  }

  selected(): Promise<string> {
    return this.page.evaluate(() => {
      const { state } = window.host.workspace.note.editor.cm;
      return state.sliceDoc(state.selection.main.from, state.selection.main.to);
    });
  }

  /** Empties the example vault of its pages. */
  clear(): void {
    fs.rmSync(join(this.vault, "wiki/pages"), { recursive: true });
  }

  /** What the tab in front last opened, and at which place. */
  opened(): Promise<unknown> {
    return this.page.evaluate(() => window.host.workspace.active.opened);
  }

  command(id: string): Promise<void> {
    return this.page.evaluate((name) => {
      const command = window.host.commands.get(name)!;
      void (command.callback ?? command.checkCallback)!(false);
    }, id);
  }

  text(): Promise<string> {
    return this.page.evaluate(() => window.host.workspace.note.getViewData());
  }

  /** Waits for the result on the text as it is now. For a moment after an edit, the old one still shows. */
  async checked(): Promise<void> {
    const checkedText = () =>
      this.page.evaluate(() => (window.plugin as unknown as Citewatch).activeNote?.result?.text);
    await expect.poll(checkedText).toBe(await this.text());
    await expect(this.status.locator(".citewatch-busy")).toHaveCount(0);
  }

  /** Selects the first `words` that follow `after`, ready to be typed over. */
  select(words: string, after = ""): Promise<void> {
    return this.page.evaluate(
      ({ words, after }) => {
        const { cm } = window.host.workspace.note.editor;
        const text = cm.state.doc.toString();
        const anchor = text.indexOf(words, text.indexOf(after));
        cm.dispatch({ selection: { anchor, head: anchor + words.length } });
        cm.focus();
      },
      { words, after },
    );
  }

  /** Rests the pointer on a mark until its card shows. */
  async hover(selector: string, text: string): Promise<void> {
    await expect(async () => {
      await this.page.mouse.move(5, 5);
      await this.page
        .locator(selector, { hasText: text })
        .first()
        .hover({ position: { x: 9, y: 9 } });
      await expect(this.card).toBeVisible({ timeout: 3000 });
    }).toPass();
  }

  /** Kills the server with the page's clock stopped, so that the plugin waits to restart it until `clock.resume`. */
  async stall(): Promise<void> {
    await this.page.clock.pauseAt(Date.now() + 5000);
    this.servers.at(-1)?.kill("SIGKILL");
  }

  private bridge(): Bridge {
    const children = new Map<number, ChildProcessWithoutNullStreams>();
    return {
      // Programs outside the scratch folder are hidden, so that an installed citewatch changes no test.
      access: (path, mode) => fs.promises.access(path.startsWith(this.home) ? path : "", mode),
      isFile: async (path) => (await fs.promises.stat(path)).isFile(),
      read: (path) => fs.promises.readFile(join(this.folder, path), "utf8"),
      save: (path, text) => fs.writeFileSync(join(this.folder, path), text),
      write: (id, data) =>
        void (data
          ? children.get(id)?.stdin.write(Buffer.from(data as string))
          : children.get(id)?.stdin.end()),
      kill: (id, signal) => void children.get(id)?.kill(signal),
      spawn: (id, program, args, cwd) => {
        const child = spawn(program, args, { cwd, env: this.env });
        const emit = (...message: Parameters<Window["emit"]>) =>
          void this.page.evaluate((all) => window.emit(...all), message).catch(() => null);
        child.stdout.on("data", (data: Buffer) => emit(id, "stdout", "data", [data.toString("base64")]));
        child.stderr.on("data", (data: Buffer) => emit(id, "stderr", "data", [data.toString("base64")]));
        child.stdin.on("error", () => null);
        child.on("close", (...how) => emit(id, "process", "close", how));
        children.set(id, child);
        this.servers.push(child);
      },
    };
  }
}

export const test = base.extend<{ host: Host }>({
  host: async ({ page }, use) => {
    const host = new Host(page);
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    page.on("console", (message) => message.type() === "error" && errors.push(new Error(message.text())));
    await use(host);
    await page.evaluate(() => window.plugin.onunload());
    await expect
      .poll(() => host.servers.filter(({ exitCode, signalCode }) => exitCode === null && !signalCode))
      .toEqual([]);
    fs.rmSync(host.home, { recursive: true, maxRetries: 5 });
    expect(errors).toEqual([]);
  },
});
