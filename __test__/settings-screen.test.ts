import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { stowPaths } from "../lib/paths.cjs";
import { loadSettings } from "../lib/settings/file.ts";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { sandbox } from "./support/pi.ts";
import { hasTmux, startTerminal } from "./support/terminal.ts";

describe.skipIf(!hasTmux)("in tmux", () => {
  test("the screen changes settings at once, and refuses what it cannot save", async () => {
    const box = sandbox();
    // So that an rtk on this machine is not found.
    box.env.PATH = box.env.PATH.split(delimiter)
      .filter((folder) => !existsSync(join(folder, "rtk")))
      .join(delimiter);
    const saved = () => loadSettings(stowPaths(box.agentDir)).settings;
    const terminal = await startTerminal(box, { steps: [{ text: "All quiet." }] });
    async function select(search, row) {
      terminal.press("C-u");
      terminal.type(search);
      await terminal.shows(row);
      terminal.press("Enter");
    }

    expect(terminal.screen()).toMatch(/\[Extensions\]\s+pi-stow\s/);
    await terminal.submit("/rtk");
    terminal.resize(80, 24);
    await terminal.shows(/pi-stow settings.*→ pi-stow +true\s+Context limit, tokens\s+Pruning: checkpoints/s);
    terminal.resize(120, 40);
    terminal.type("rtk:");
    await terminal.shows("No matching settings");
    await select("historytools", /→ History tools +true/);
    await terminal.shows(/History tools +false/);
    expect(saved().history.enabled).toBe(false);

    await select("limit,char", /→ Output: hard limit, characters +12000/);
    await terminal.shows("Enter to save");
    terminal.press("0", "0", "Enter");
    await terminal.shows(/> 1200000.*must be a whole number from 1000 to 200000/s);
    terminal.press("BSpace", "Enter");
    await terminal.shows(/characters +120000/);
    expect(saved().outputCompaction.truncate.maxChars).toBe(120_000);

    writeIn(box.agentDir, "stow/config.json", "{ oops");
    await select("statistics", /→ Statistics +true/);
    await terminal.shows(/Not saved.*Statistics +true/s);
    terminal.resize(30, 40);
    await terminal.shows(/Changes\n are saved at once\./);
    await terminal.hides("Changes are saved at once.");
    terminal.press("Escape");
    // A half-drawn screen hides everything, and a key right behind Escape joins it. So wait for the empty editor.
    await terminal.shows(/─{30}\n *\n─{30}/);
    await terminal.hides("pi-stow settings");

    await terminal.submit("hello");
    await terminal.shows("All quiet.");
    expect(terminal.model.requests[0].tools.map((tool) => tool.function.name)).not.toContain("history_get");
  });

  test("it opens with a handful of settings, and Tab shows them all", async () => {
    const box = sandbox();
    const terminal = await startTerminal(box, {});
    terminal.resize(80, 24);
    await terminal.submit("/stow");
    await terminal.shows(/pi-stow settings.*History: other agents +false.*Tab for all \d+ settings/s);
    expect(terminal.screen()).not.toMatch(/\(1\/\d+\)/);

    // In a field, neither Tab nor a character leaves the list.
    terminal.press("Down", "Enter", "9", "0", "Tab", "k", "Enter");
    await terminal.shows(/Context limit, tokens +90000.*Tab for all/s);
    expect(loadSettings(stowPaths(box.agentDir)).settings.pruning.maxContextTokens).toBe(90_000);

    terminal.press("Tab");
    await terminal.shows(/pi-stow settings.*Context limit, tokens +90000.*\(1\/\d\d\).*Tab for the usual settings/s);
    terminal.press("Tab");
    await terminal.shows("Tab for all");
  });

  test("subcommands, keys and values complete", async () => {
    const terminal = await startTerminal(sandbox(), {});
    terminal.type("/rtk");
    await terminal.shows("The same as /stow");
    terminal.type(" s");
    await terminal.shows(/show +Show the settings.*stats +Explain/s);
    terminal.type("et keepT");
    await terminal.shows("pruning.keepTurns");
    terminal.press("C-u");
    terminal.type("/stow");
    await terminal.shows("pi-stow's settings");
    terminal.type(" set mode su");
    await terminal.shows("→ suggest");
    terminal.press("Tab");
    await terminal.shows("/stow set mode suggest");
    terminal.press("Enter");
    await terminal.shows('mode = "suggest"');
    await terminal.submit("/stow");
    await terminal.shows("pi-stow settings");
    terminal.type("rtk:");
    await terminal.shows(/rtk: mode +suggest/);
  });
});
