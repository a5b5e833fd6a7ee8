/** Runs `citewatch lsp`, and starts it again with backoff when it is missing or dies. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { homedir } from "node:os";
import type { MessageConnection } from "vscode-jsonrpc/browser";
import { findProgram } from "./program";
import { type PageView, PROTOCOL } from "./protocol";

export type ServerState =
  | { kind: "starting" }
  | { kind: "running"; program: string }
  | { kind: "missing"; chosen: string }
  | { kind: "stopped"; reason: string; retryIn: number };

export interface Trouble {
  title: string;
  cause: string;
}

interface Owner {
  vault: string;
  chosenProgram(): string;
  onState(): void;
  onPage(page: PageView): void;
  onMessage(text: string): void;
}

interface Greeting {
  capabilities: { experimental?: { citewatch?: number } };
}

const FIRST_WAIT = 1000;
const LONGEST_WAIT = 60_000;
/** A server that lived this long was healthy, so the backoff begins again. */
const HEALTHY_AFTER = 30_000;
const TIME_TO_ANSWER = 60_000;
const PULSE = 5000;
/** Silence is counted in pulses and not by the clock, which runs on while a computer sleeps. */
const SILENT_PULSES = 3;
/** It is this many, since reading a very long source may keep the server busy for a minute. */
const HUNG_PULSES = 24;

export class Server {
  state: ServerState = { kind: "starting" };
  private child: ChildProcessWithoutNullStreams | null = null;
  private connection: MessageConnection | null = null;
  private wait = FIRST_WAIT;
  private timer = 0;
  private pulse = 0;
  private missedPulses = 0;
  /** Goes up with each stop, so that late events from an earlier process are ignored. */
  private generation = 0;

  constructor(private readonly owner: Owner) {}

  get isSilent(): boolean {
    return this.missedPulses > SILENT_PULSES;
  }

  /** Why nothing is being checked, if that is so. */
  get trouble(): Trouble | null {
    const { state } = this;
    if (state.kind === "stopped") return { title: "Citewatch has stopped", cause: state.reason };
    if (this.isSilent)
      return { title: "Citewatch does not answer", cause: "It may be reading a very long source." };
    if (state.kind !== "missing") return null;
    const cause = state.chosen
      ? `There is no program at ${state.chosen}.`
      : "The plugin needs the citewatch program, which does the checking on this computer.";
    return { title: "Citewatch was not found", cause };
  }

  restart(): void {
    this.stop();
    this.wait = FIRST_WAIT;
    this.enter({ kind: "starting" });
    void this.start();
  }

  stop(): void {
    this.generation++;
    window.clearTimeout(this.timer);
    window.clearInterval(this.pulse);
    this.connection?.dispose();
    this.child?.stdin.end();
    // A process that hangs may not heed a polite signal.
    this.child?.kill(this.isSilent ? "SIGKILL" : "SIGTERM");
    this.missedPulses = 0;
    this.child = this.connection = null;
  }

  notify(method: string, params: object): void {
    // A write fails only when the process has gone, which its own event reports.
    if (this.state.kind === "running") this.connection?.sendNotification(method, params).catch(() => null);
  }

  async request<T>(method: string, params: object): Promise<T> {
    if (this.state.kind !== "running" || !this.connection) throw new Error("Citewatch is not running.");
    return this.connection.sendRequest<T>(method, params);
  }

  private async start(): Promise<void> {
    const { owner, generation } = this;
    const chosen = owner.chosenProgram();
    const [program, { connect }] = await Promise.all([
      findProgram(chosen, owner.vault),
      import("./connection"),
    ]);
    if (generation !== this.generation) return;
    if (!program) return this.retry({ kind: "missing", chosen });

    const began = Date.now();
    let complaint = "";
    const fail = (reason: string) => {
      if (generation !== this.generation) return;
      if (this.state.kind === "running" && Date.now() - began > HEALTHY_AFTER) this.wait = FIRST_WAIT;
      this.retry({ kind: "stopped", reason, retryIn: this.wait / 1000 });
    };
    try {
      const child = (this.child = spawn(program, ["lsp", "--vault", owner.vault], {
        cwd: homedir(),
        windowsHide: true,
      }));
      const decoder = new TextDecoder();
      child.stderr.on(
        "data",
        (data: Uint8Array) => (complaint = (complaint + decoder.decode(data)).slice(-1000)),
      );
      child.on("error", (error) => fail(`${program} could not be started: ${error.message}`));
      child.on("close", (code, signal) => fail(whyItEnded(complaint, code, signal)));
      this.timer = window.setTimeout(() => fail(`${program} did not answer.`), TIME_TO_ANSWER);

      const connection = (this.connection = connect(child));
      connection.onNotification("citewatch/page", (page: PageView) => owner.onPage(page));
      connection.onNotification("window/showMessage", ({ message }: { message: string }) =>
        owner.onMessage(message),
      );
      connection.listen();
      const { capabilities } = await connection.sendRequest<Greeting>("initialize", {
        processId: null,
        rootUri: null,
        capabilities: { experimental: { citewatch: PROTOCOL } },
      });
      if (capabilities.experimental?.citewatch !== PROTOCOL) {
        return fail(
          "The program and the plugin are of different versions. Run “citewatch setup obsidian” again.",
        );
      }
      await connection.sendNotification("initialized", {});
      if (generation !== this.generation) return;
      window.clearTimeout(this.timer);
      this.pulse = window.setInterval(() => this.feelPulse(fail), PULSE);
      this.enter({ kind: "running", program });
    } catch (error) {
      // If the process has just ended, its own last words are the better reason, and they come first.
      window.setTimeout(() => fail(String(error)), FIRST_WAIT);
    }
  }

  private feelPulse(fail: (reason: string) => void): void {
    this.missedPulses++;
    if (this.missedPulses > HUNG_PULSES) return fail("The program stopped answering.");
    if (this.missedPulses === SILENT_PULSES + 1) this.owner.onState();
    if (this.missedPulses > 1) return;
    const answered = () => {
      const wasSilent = this.isSilent;
      this.missedPulses = 0;
      if (wasSilent) this.owner.onState();
    };
    this.request("citewatch/ping", {}).then(answered, () => null);
  }

  private retry(state: ServerState): void {
    this.stop();
    this.timer = window.setTimeout(() => void this.start(), this.wait);
    this.wait = Math.min(this.wait * 2, LONGEST_WAIT);
    this.enter(state);
  }

  private enter(state: ServerState): void {
    this.state = state;
    this.owner.onState();
  }
}

function whyItEnded(complaint: string, code: number | null, signal: string | null): string {
  if (complaint.includes("No such command"))
    return "This version of the program is too old for the plugin. Upgrade it.";
  if (signal) return `The program was ended by ${signal}.`;
  return complaint.trim().split("\n").pop() || `The program ended with status ${code}.`;
}
