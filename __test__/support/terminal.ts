import { execFileSync } from "node:child_process";
import { expect, onTestFinished } from "vitest";
import { startModel } from "../../scripts/scripted-pi/model.ts";
import { piArguments } from "../../scripts/scripted-pi/run.ts";
import { isInstalled } from "./programs.ts";

export const hasTmux = isInstalled("tmux", "-V");

/** pi's terminal interface, in a tmux server of its own. */
export async function startTerminal(box, launch) {
  const model = await startModel(box.agentDir, launch);
  const env = { ...box.env, LANG: "C.UTF-8", TMUX_TMPDIR: box.root };
  const tmux = (...args) => execFileSync("tmux", ["-L", "stow", ...args], { env, cwd: box.cwd, encoding: "utf8" });
  tmux("-f", "/dev/null", "new-session", "-d", "-x", "100", "-y", "40", ...piArguments(box, launch));
  onTestFinished(() => {
    model.close();
    tmux("kill-server");
  });
  const screen = () => tmux("capture-pane", "-p");
  const poll = () => expect.poll(screen, { timeout: 60_000, interval: 100 });
  const terminal = {
    model,
    screen,
    type: (text) => tmux("send-keys", "-l", text),
    press: (...keys) => tmux("send-keys", ...keys),
    resize: (columns, rows) => tmux("resize-window", "-x", String(columns), "-y", String(rows)),
    shows: (pattern) => poll().toMatch(pattern),
    hides: (pattern) => poll().not.toMatch(pattern),
    /** Sends a prompt or a command. Pasted, so that no completion menu takes the Enter. */
    async submit(line) {
      terminal.type(`\x1b[200~${line}\x1b[201~`);
      await terminal.shows(line);
      terminal.press("Enter");
    },
  };
  await terminal.shows(/\[Extensions\]/);
  return terminal;
}
