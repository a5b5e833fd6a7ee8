/** The Node modules that the plugin uses. Files and processes are real: the test's side of `bridge` runs them. */
export interface Bridge {
  access(path: string, mode: number): Promise<void>;
  isFile(path: string): Promise<boolean>;
  read(path: string): Promise<string>;
  save(path: string, text: string): void;
  spawn(id: number, program: string, args: string[], cwd: string): void;
  write(id: number, data: number[] | string | null): void;
  kill(id: number, signal: NodeJS.Signals): void;
}

declare global {
  interface Window {
    bridge<K extends keyof Bridge>(
      name: K,
      ...args: Parameters<Bridge[K]>
    ): Promise<Awaited<ReturnType<Bridge[K]>>>;
    emit(id: number, part: "stdout" | "stderr" | "process", event: string, args: unknown[]): void;
  }
}

type Listener = (...args: unknown[]) => void;

class Emitter {
  private listeners: [string, Listener][] = [];

  on(event: string, listener: Listener) {
    this.listeners.push([event, listener]);
  }

  off(_: string, listener: Listener) {
    this.listeners = this.listeners.filter(([, other]) => other !== listener);
  }

  emit(event: string, args: unknown[]) {
    for (const [name, listener] of this.listeners) if (name === event) listener(...args);
  }
}

const children: Record<"stdout" | "stderr" | "process", Emitter>[] = [];

window.emit = (id, part, event, args) => {
  const bytes = () => Uint8Array.from(atob(args[0] as string), (letter) => letter.charCodeAt(0));
  children[id]?.[part].emit(event, event === "data" ? [bytes()] : args);
};

function spawn(program: string, args: string[], { cwd }: { cwd: string }) {
  const parts = { stdout: new Emitter(), stderr: new Emitter(), process: new Emitter() };
  const id = children.push(parts) - 1;
  void window.bridge("spawn", id, program, args, cwd);
  const stdin = Object.assign(new Emitter(), {
    write: (data: Uint8Array | string, done: () => void) =>
      void window.bridge("write", id, typeof data === "string" ? data : [...data]).then(done),
    end: () => void window.bridge("write", id, null),
  });
  const { stdout, stderr } = parts;
  return Object.assign(parts.process, {
    stdin,
    stdout,
    stderr,
    kill: (signal: NodeJS.Signals) => void window.bridge("kill", id, signal),
  });
}

function relative(from: string, to: string): string {
  const [above, below] = [from, to].map((path) => path.split("/").filter(Boolean)) as [string[], string[]];
  while (above.length && above[0] === below[0]) [above, below].forEach((parts) => parts.shift());
  return [...above.map(() => ".."), ...below].join("/");
}

export function nodeModules(home: string): Record<string, unknown> {
  return {
    "node:child_process": { spawn },
    "node:os": { homedir: () => home },
    "node:fs": {
      constants: { X_OK: 1 },
      promises: {
        access: (path: string, mode: number) => window.bridge("access", path, mode),
        stat: (path: string) => window.bridge("isFile", path).then((answer) => ({ isFile: () => answer })),
      },
    },
    "node:path": {
      sep: "/",
      delimiter: ":",
      relative,
      join: (...parts: string[]) => parts.join("/"),
      isAbsolute: (path: string) => path.startsWith("/"),
    },
    "node:url": {
      pathToFileURL: (path: string) => new URL(`file://${path.split("/").map(encodeURIComponent).join("/")}`),
      fileURLToPath: (url: string) => decodeURIComponent(new URL(url).pathname),
    },
  };
}
