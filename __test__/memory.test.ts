// Notes and prompts outlive their session.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listSessions } from "../lib/index.cjs";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { slash } from "./support/commands.ts";
import { bash, projectRoot, sandbox } from "./support/pi.ts";
import { breaksAlternation, breaksIn, done, lines, meter, note, read, textOfRequest } from "./support/pruning.ts";
import { assistant, claudeCodeText, projectSessionDir, sessionText, toolResult, user } from "./support/sessions.ts";

test("through a chain of sessions, every prompt and note stays in order, and is found once", async () => {
  const box = sandbox({ pruning: { maxContextTokens: 30_000 } });
  const folder = `.claude/projects/${box.cwd.replace(/[^a-zA-Z0-9]/g, "-")}`;
  writeIn(box.env.HOME, `${folder}/one.jsonl`, claudeCodeText("Deploy each change.", box.cwd));
  const reads = Array.from({ length: 12 }, (_, file) => read(box.write(`${file}.txt`, lines(file, 230)), `c${file}`));
  const search = { tool: "history_search", args: { query: '"no more deploys"' } };
  const steps = [
    note("The kiln cracks when hot.", "Cooling it."),
    bash("./tracker create Cracks"),
    done,
    ...reads,
    search,
    done,
  ];
  const pi = await box.rpc({ steps, usageOf: meter().usageOf });

  await slash(pi, "/stow continue latest");
  await slash(pi, "/stow pin Wear gloves.");
  await pi.prompt("From now on, no more deploys.");
  await pi.send({ type: "new_session" });
  await slash(pi, "/stow continue latest");
  await pi.prompt("Read them all.");

  const last = textOfRequest(pi.model.requests.at(-1));
  expect(last).not.toContain("Hand-over from");
  expect(last).toMatch(/not to be carried out again.*an earlier session\]\n\w+ \$ \.\/tracker create Cracks/s);
  expect(last).toMatch(
    /Wear gloves\..*Deploy each change\..*no more deploys\..*kiln cracks.*Read them all\..*Cooling it\./s,
  );
  expect(pi.model.results.at(-1).match(/no more deploys/g)).toHaveLength(1);
  expect(pi.model.requests.filter(breaksAlternation)).toEqual([]);
});

test("a listing and pi-stow show give a session's name and where its work stands", async () => {
  const box = sandbox();
  const call = {
    type: "toolCall",
    id: "c",
    name: "history_note",
    arguments: { learnt: "UTC.", now: "Tax is half done." },
  };
  const items = [user("Add tax."), assistant([call]), toolResult("history_note", "Noted."), user("commit")];
  const named = sessionText([...items, { type: "session_info", name: "The tax work" }], { cwd: box.cwd });
  const path = writeIn(projectSessionDir(box.agentDir, box.cwd), "s.jsonl", named);
  expect((await listSessions({ paths: [path] })).sessions).toMatchObject([
    { name: "The tax work", now: "Tax is half done." },
  ]);
  for (const command of ["sessions", "show"]) {
    const options = { cwd: box.cwd, env: box.env, encoding: "utf8" };
    const { stdout } = spawnSync(process.execPath, [join(projectRoot, "bin/pi-stow.js"), command], options);
    expect(stdout).toMatch(/The tax work.*Tax is half done\./s);
  }
});

test("a pin and its removal are in the very next request, keep the cache, and a pin outlives /compact", async () => {
  const box = sandbox();
  box.write("../agent/settings.json", { compaction: { keepRecentTokens: 1 } });
  const pi = await box.rpc({});
  await pi.prompt("One.");
  await slash(pi, "/stow pin Never push.");
  await slash(pi, "/stow pin Use tabs.");
  await pi.prompt("Two.");
  await slash(pi, "/stow unpin 2");
  await pi.prompt("Three.");
  expect(textOfRequest(pi.model.requests[2])).toMatch(
    /Two\..*Never push\..*Use tabs\..*Three\..*taken this rule back.*Use tabs\.$/s,
  );
  expect(breaksIn(pi.model.requests)).toEqual([]);
  expect(pi.model.requests.filter(breaksAlternation)).toEqual([]);

  await pi.send({ type: "compact" });
  await pi.prompt("Four.");
  expect(textOfRequest(pi.model.requests.at(-1)).match(/Never push|Use tabs/g)).toEqual(["Never push"]);

  // The summary may have carried it on.
  await pi.send({ type: "compact" });
  await slash(pi, "/stow unpin 1");
  await pi.prompt("Five.");
  expect(textOfRequest(pi.model.requests.at(-1))).toMatch(/taken this rule back.*Never push\.$/s);
});
