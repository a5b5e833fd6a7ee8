/** A small stand-in for the `obsidian` module, whose real package holds only types. */
import type { Extension } from "@codemirror/state";
import {
  BookCheck,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleX,
  createElement,
  Info,
  Loader,
  TriangleAlert,
  Unplug,
} from "lucide";
import type { Command } from "obsidian";
import { Events, type File, fileAt, part, Workspace } from "./workspace";

export { Events, MarkdownView } from "./workspace";

const ICONS = {
  "book-check": BookCheck,
  "circle-check": CircleCheck,
  "circle-dashed": CircleDashed,
  "circle-help": CircleHelp,
  "circle-x": CircleX,
  info: Info,
  loader: Loader,
  "triangle-alert": TriangleAlert,
  unplug: Unplug,
};

export const Platform = { isWin: false };

export function setIcon(parent: HTMLElement, name: keyof typeof ICONS) {
  parent.replaceChildren(createElement(ICONS[name], { class: "svg-icon" }));
}

export function setTooltip(element: HTMLElement, text: string) {
  element.setAttribute("aria-label", text);
}

export function debounce(run: () => void, wait: number) {
  let timer = 0;
  return () => void (timer ||= window.setTimeout(() => ((timer = 0), run()), wait));
}

export class Notice {
  constructor(text: string | DocumentFragment) {
    const notice = part(".notice-container").createDiv({ cls: "notice", text });
    notice.addEventListener("click", () => notice.remove());
  }
}

export class Modal {
  private readonly box = createDiv("modal");
  private readonly titleEl = this.box.createDiv("modal-title");
  readonly contentEl = this.box.createDiv("modal-content");

  setTitle(text: string) {
    this.titleEl.textContent = text;
  }

  open() {
    const container = document.body.createDiv("modal-container");
    container.append(this.box);
    container.addEventListener("click", () => container.remove());
    this.onOpen();
  }

  onOpen() {}
}

export class ToggleComponent {
  private readonly element: HTMLElement;

  constructor(parent: HTMLElement) {
    this.element = parent.createDiv({ cls: "checkbox-container", attr: { role: "switch" } });
  }

  setValue(on: boolean) {
    this.element.classList.toggle("is-enabled", on);
    return this;
  }

  onChange(run: () => void) {
    this.element.addEventListener("click", run);
  }
}

export class PluginSettingTab {
  readonly containerEl = createDiv("settings");
  display() {}
}

export class Setting {
  constructor(private readonly parent: HTMLElement) {}
  setName = (text: string) => (this.parent.createDiv({ text }), this);
  setDesc = this.setName;

  addText(build: (field: unknown) => void) {
    const inputEl = this.parent.createEl("input", { type: "text" });
    const field = {
      inputEl,
      getValue: () => inputEl.value,
      setValue: (value: string) => ((inputEl.value = value), field),
      setPlaceholder: (text: string) => (inputEl.placeholder = text),
    };
    build(field);
  }
}

export class ItemView {
  readonly contentEl = part(".sidebar .view-content");
  registerEvent() {}
  registerInterval() {}
  async onOpen() {}
}

export class App {
  readonly extensions: Extension[] = [];
  readonly commands = new Map<string, Command>();
  readonly storage = new Map<string, unknown>();
  settings: PluginSettingTab | null = null;

  readonly vault = Object.assign(new Events(), {
    adapter: { getBasePath: () => this.folder },
    getFileByPath: (path: string): File => fileAt(path),
  });

  readonly workspace = new Workspace(this.extensions, this.vault);

  constructor(private readonly folder: string) {}

  loadLocalStorage = (key: string) => this.storage.get(key) ?? null;
  saveLocalStorage = (key: string, value: unknown) => this.storage.set(key, value);
}

export class Plugin {
  constructor(readonly app: App) {}
  onload() {}
  onunload() {}
  registerEvent() {}
  registerDomEvent = (element: HTMLElement, name: string, listener: () => void) =>
    element.addEventListener(name, listener);
  registerEditorExtension = (extension: Extension) => this.app.extensions.push(extension);
  registerView = (_: string, create: () => ItemView) => (this.app.workspace.createPane = create);
  addSettingTab = (tab: PluginSettingTab) => (this.app.settings = tab);
  addCommand = (command: Command) => this.app.commands.set(command.id, command);
  addStatusBarItem = () => part(".status-bar").createDiv("status-bar-item");
}
