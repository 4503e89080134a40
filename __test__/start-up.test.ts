import { expect, test } from "vitest";
import { bash, sandbox } from "./support/pi.ts";

test("starts quietly", async () => {
  const run = await sandbox().run({ steps: [bash("echo hello")] });
  expect(run.results).toEqual(["hello\n"]);
  expect(run.stderr).toBe("");
});

test("without a usable binary, pi is plain pi and one message names the platform and the fix", async () => {
  const box = sandbox();
  const env = { PI_STOW_ADDON: box.write("broken.node", "not a library") };
  const pi = await box.rpc({ env, steps: [bash("yes same | head -50")] });
  await pi.prompt("go");
  expect(pi.model.results).toEqual(["same\n".repeat(50)]);
  expect(pi.model.requests[0].tools.map((tool) => tool.function.name)).toEqual(["read", "bash", "edit", "write"]);
  const notices = pi.events.filter((event) => event.method === "notify").map((event) => event.message);
  expect(notices).toEqual([expect.stringMatching(`${process.platform}-${process.arch}.*Reinstall`)]);
});
