import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { slash } from "./support/commands.ts";
import { sandbox } from "./support/pi.ts";

async function offeredTools(pi) {
  await pi.prompt("go");
  return pi.model.requests.at(-1).tools.map((tool) => tool.function.name);
}

describe("/stow", () => {
  test("shows, changes and resets settings, with effect at once", async () => {
    const box = sandbox({
      enabled: false,
      future: 1,
      web: { exaBaseUrl: "http://me:hunter2@127.0.0.1:9/?key=hunter2" },
    });
    const pi = await box.rpc({});
    const config = join(box.agentDir, "stow/config.json");
    expect(await slash(pi, "/stow path")).toBe(config);
    expect(await slash(pi, "/rtk help")).toMatch(/show.*path.*verify.*stats.*clear-stats.*reset.*help/s);
    expect(await offeredTools(pi)).not.toContain("history_get");

    expect(await slash(pi, "/stow set enabled true")).toBe("enabled = true");
    expect(await offeredTools(pi)).toContain("history_get");
    await slash(pi, "/stow set history.enabled false");
    expect(await offeredTools(pi)).not.toContain("history_get");

    const shown = await slash(pi, "/stow");
    expect(shown).toContain("history.enabled = false *");
    expect(shown).toContain("Unknown keys, ignored: future");
    expect(shown).toContain("Pruning: on");
    expect(shown).toContain("needs pi's terminal interface");
    expect(shown).not.toContain("hunter2");

    expect(await slash(pi, "/stow reset")).toContain("history.enabled was false");
    expect(await offeredTools(pi)).toContain("history_get");
    expect(JSON.parse(readFileSync(config, "utf8"))).toMatchObject({ enabled: true, future: 1 });
    expect(JSON.stringify(pi.model.requests)).not.toContain("/stow set");
  });

  test("names what is wrong, and never overwrites a corrupt file", async () => {
    const box = sandbox();
    const pi = await box.rpc({});
    expect(await slash(pi, "/stow constructor")).toMatch(/^There is no \/stow constructor/);
    expect(await slash(pi, "/stow reset mode")).toBe("/stow reset takes no arguments.");
    expect(await slash(pi, "/stow set mode")).toMatch(/^Usage/);
    expect(await slash(pi, "/stow set nope 1")).toMatch(/no setting "nope"/);
    expect(await slash(pi, "/stow set outputCompaction.smartTruncate.maxLines 39")).toMatch(/from 40 to 4000/);
    const config = writeIn(box.agentDir, "stow/config.json", "{ oops");
    expect(await slash(pi, "/stow reset")).toMatch(/left as it is/);
    expect(readFileSync(config, "utf8")).toBe("{ oops");
  });

  test("answers in print mode, without the model", async () => {
    const run = await sandbox().run({ prompts: ["/stow"] });
    expect(run.stderr).toContain("pruning.maxContextTokens = null");
    expect(run.requests).toEqual([]);
  });
});
