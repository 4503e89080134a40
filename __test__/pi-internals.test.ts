// What pi-stow relies on beyond pi's documented API. The first test fails when a new pi changes any of it.
import { expect, test } from "vitest";
import { noticesOf } from "./support/commands.ts";
import { bash, entriesOf, projectRoot, sandbox } from "./support/pi.ts";
import { checkpointsIn, done, idle, sessionFileOf } from "./support/pruning.ts";

test("this pi has every internal as we know it", async () => {
  const box = sandbox();
  const probe = box.write(
    "probe.ts",
    `import * as internals from ${JSON.stringify(`${projectRoot}/extensions/pi-internals.ts`)};
    export default (pi) => {
      pi.registerVirtualModel({ provider: "router", id: "auto", name: "Auto", route: () => undefined });
      pi.on("session_before_compact", () => undefined);
      pi.on("session_start", (event, ctx) => console.error(JSON.stringify({
        missing: internals.missingInternals(event, ctx),
        seesOthers: internals.hasOtherCompactor(event),
        knowsVirtual: internals.isVirtualModel(ctx.modelRegistry.find("router", "auto")),
        appends: internals.appendCompaction(ctx, { summary: "So far.", firstKeptEntryId: "none", tokensBefore: 1 }),
      })));
    };`,
  );
  const { stderr, requests } = await box.run({ extensions: [projectRoot, probe], steps: [done] });
  expect(JSON.parse(stderr)).toEqual({ missing: [], seesOthers: true, knowsVirtual: true, appends: true });
  expect(JSON.stringify(requests[0].messages)).toContain("So far.");
});

test("a missing one gives one warning that says what is off, and the session goes on", async () => {
  const box = sandbox({ pruning: { maxContextTokens: 30_000 } });
  const changed = box.write(
    "changed.ts",
    `import { SessionManager } from "@earendil-works/pi-coding-agent";
    export default () => { delete SessionManager.prototype.appendCompaction; };`,
  );
  const pi = await box.rpc({ extensions: [changed, projectRoot], steps: [{ text: "long ".repeat(30_000) }, done] });
  await pi.prompt("one");
  await pi.prompt("two");
  expect(noticesOf(pi)).toEqual([expect.stringContaining("takes no checkpoint between turns")]);
  expect([pi.model.remaining, checkpointsIn(await sessionFileOf(pi))]).toEqual([[], []]);
});

test("if results cannot be handled after other extensions, they are left as they are, with one warning", async () => {
  const box = sandbox();
  const changed = box.write(
    "changed.ts",
    `import { ExtensionRunner } from "@earendil-works/pi-coding-agent";
    const emit = ExtensionRunner.prototype.emitToolResult;
    export default (pi) => pi.on("session_start", () => { ExtensionRunner.prototype.emitToolResult = emit; });`,
  );
  const noisy = bash("yes waiting | head -300");
  const { results, stderr } = await box.run({ extensions: [changed, projectRoot], steps: [noisy, noisy] });
  expect(results).toEqual(Array(2).fill("waiting\n".repeat(300)));
  expect(stderr.match(/pi-stow:.*/g)).toEqual([expect.stringContaining("output is left as it is")]);
});

test("pi goes on warming an idle cache after a checkpoint", async () => {
  const box = sandbox({ pruning: { maxContextTokens: 30_000 } });
  box.write("tiny.txt", "ok");
  let tokens = 1;
  const last = () => {
    tokens = 110_000;
    return done;
  };
  const pi = await box.rpc({
    steps: [{ text: "long ".repeat(30_000) }, ...idle(1), last],
    // With this lifetime pi refreshes after six seconds.
    modelFields: { promptCache: { short: 16 }, cost: { input: 4, output: 20, cacheRead: 0.2, cacheWrite: 5 } },
    usageOf: () => ({ prompt_tokens: tokens, completion_tokens: 1, total_tokens: tokens + 1 }),
  });
  await pi.prompt("one");
  await pi.prompt("two");
  const session = await sessionFileOf(pi);
  expect(checkpointsIn(session)).toHaveLength(1);
  await expect.poll(() => entriesOf(session).some(({ kind }) => kind === "cache_warm"), { timeout: 30_000 }).toBe(true);
});
