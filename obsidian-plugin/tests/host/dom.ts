/** The helpers that Obsidian adds to the DOM. */
import type {} from "obsidian";

function create(tag: string, options: DomElementInfo | string = {}): HTMLElement {
  const { cls, text, attr, type, value } =
    typeof options === "string" ? ({ cls: options } as DomElementInfo) : options;
  const element = document.createElement(tag);
  element.className = [cls ?? ""].flat().join(" ");
  element.append(text ?? "");
  element.setAttrs({ ...attr, ...(type && { type }), ...(value && { value }) });
  return element;
}

Object.assign(window, {
  createDiv: (options?: DomElementInfo | string) => create("div", options),
  createFragment: () => document.createDocumentFragment(),
  createSpan: (options?: DomElementInfo | string) => create("span", options),
});

Object.assign(Node.prototype, {
  doc: document,
  createEl(this: HTMLElement, tag: string, options?: DomElementInfo | string) {
    return this.appendChild(create(tag, options));
  },
  createDiv(this: HTMLElement, options?: DomElementInfo | string) {
    return this.createEl("div", options);
  },
  createSpan(this: HTMLElement, options?: DomElementInfo | string) {
    return this.createEl("span", options);
  },
  empty(this: HTMLElement) {
    this.replaceChildren();
  },
  addClass(this: HTMLElement, ...classes: string[]) {
    this.classList.add(...classes);
  },
  setText(this: HTMLElement, text: string) {
    this.textContent = text;
  },
  setAttr(this: HTMLElement, name: string, value: string | number | boolean) {
    this.setAttribute(name, String(value));
  },
  setAttrs(this: HTMLElement, attributes: Record<string, string | number>) {
    for (const [name, value] of Object.entries(attributes)) this.setAttribute(name, String(value));
  },
  setCssProps(this: HTMLElement, properties: Record<string, string>) {
    for (const [name, value] of Object.entries(properties)) this.style.setProperty(name, value);
  },
});
