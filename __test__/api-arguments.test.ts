import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import * as api from "../lib/index.cjs";
import { projectRoot, sandbox } from "./support/pi.ts";

const LOG = "\x1b[32mthe same line, again and again\x1b[0m\n".repeat(900);
const SESSION = [
  { type: "session", version: 3, id: "s", timestamp: "2026-01-05T09:00:00Z", cwd: "/p" },
  {
    type: "message",
    id: "a1",
    parentId: null,
    timestamp: "2026-01-05T09:00:01Z",
    message: { role: "user", content: "kiln" },
  },
];

function home() {
  const box = sandbox();
  vi.stubEnv("PI_CODING_AGENT_DIR", box.agentDir);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { box, paths: [box.write("s.jsonl", SESSION.map((entry) => `${JSON.stringify(entry)}\n`).join(""))] };
}

/** Read from the generated types, so that a new option is tested without being listed here. */
function fieldsOf(type) {
  const types = readFileSync(join(projectRoot, "lib/index.d.cts"), "utf8");
  const body = types.split(`export interface ${type} {`)[1].split("\n}")[0];
  return [...body.matchAll(/^ {2}(\w+)(\??):/gm)].map(([, name, mark]) => ({ name, isOptional: mark === "?" }));
}

const CALLS = {
  SearchOptions: (paths, more) => api.searchHistory({ paths, query: "kiln", ...more }),
  GetOptions: (paths, more) => api.getHistory({ paths, entryId: "a1", ...more }),
  ListOptions: (paths, more) => api.listSessions({ paths, ...more }),
  AnalyzeOptions: (paths, more) => api.analyzeSession({ paths, ...more }),
  CompactionSettings: (_, settings) => api.compact({ text: LOG, settings }),
  CompactOptions: (_, more) => api.compact({ text: LOG, ...more }),
  StoreOptions: ([path], more) => api.compact({ text: LOG, store: { dir: `${path}.store`, ...more } }),
  PageOptions: (_, more) => api.extractPage("<p>Open the damper.</p>", more),
  BriefOptions: (_, more) => api.brief("Open the damper.", more),
  WebSource: (_, more) => api.brief({ text: "Open the damper.", ...more }),
};

const outcomeOf = (promise) => promise.catch(({ code, message }) => ({ code, message }));

test.each(Object.entries(CALLS))(
  "every field of %s is named when wrong or misspelt, and null is like leaving it out",
  async (type, call) => {
    const { paths } = home();
    const misspelt = await outcomeOf(call(paths, { limti: 1 }));
    expect(misspelt).toEqual({ code: "STOW_INVALID", message: expect.stringContaining("limti is not an option") });
    for (const { name, isOptional } of fieldsOf(type)) {
      for (const wrong of [Buffer.alloc(1e6), Symbol("wrong"), Number.NaN, [7]]) {
        const { code, message } = await outcomeOf(call(paths, { [name]: wrong }));
        expect({ name, code }).toEqual({ name, code: "STOW_INVALID" });
        expect(message).toContain(name);
        expect(message.length).toBeLessThan(200);
      }
      const left = await outcomeOf(call(paths, { [name]: undefined }));
      expect(await outcomeOf(call(paths, { [name]: null }))).toEqual(left);
      if (!isOptional) expect(left.message).toContain(`${name} is missing`);
    }
  },
);

test("every function refuses a missing or wrong first argument", async () => {
  const functions = Object.entries(api).filter(([, value]) => typeof value === "function");
  expect(functions.length).toBeGreaterThan(6);
  for (const [name, call] of functions) {
    for (const wrong of [undefined, null, 7, () => {}]) {
      const { code, message } = await outcomeOf((async () => call(wrong))());
      expect({ name, code }).toEqual({ name, code: "STOW_INVALID" });
      expect(message).toMatch(/^[\w.[\]]+ (is missing|must be)/);
    }
  }
});

test("only store: false is a dry run", async () => {
  home();
  const { handle } = await api.compact({ text: LOG, store: false });
  await expect(api.getHistory({ entryId: handle })).rejects.toMatchObject({ code: "STOW_NOT_FOUND" });
  await expect(api.compact({ text: LOG, store: 0 })).rejects.toThrow("store must be an object, not 0.");
  await api.compact({ text: LOG, store: null });
  expect((await api.getHistory({ entryId: handle, maxChars: 1e6 })).text).toBe(LOG);
});

test("the addon's errors have codes, and stay short whatever they quote", async () => {
  const { paths } = home();
  await expect(api.getHistory({ paths, entryId: "ffff" })).rejects.toMatchObject({ code: "STOW_NOT_FOUND" });
  await expect(api.compact({ text: LOG, store: { dir: paths[0] } })).rejects.toMatchObject({ code: "STOW_IO" });
  const { code, message } = await outcomeOf(api.searchHistory({ paths: ["x".repeat(1e6)], query: "kiln" }));
  expect(code).toMatch(/^STOW_/);
  expect(message.length).toBeLessThan(700);
});

test("process.exit() cancels the work that is pending", () => {
  const { paths } = home();
  const script = `
    const { Cancellation } = require("./lib/addon.cjs").loadAddon();
    const { cancel } = Cancellation.prototype;
    Cancellation.prototype.cancel = function () { console.log("cancelled"); cancel.call(this); };
    const { analyzeSession } = require("./lib/index.cjs");
    analyzeSession(process.argv[1]).then(() => {
      console.log(process.listenerCount("exit") - listeners);
      analyzeSession(process.argv[1]);
      process.exit(3);
    });
    const listeners = process.listenerCount("exit") - 1;`;
  const { status, stdout } = spawnSync(process.execPath, ["-e", script, paths[0]], {
    cwd: projectRoot,
    encoding: "utf8",
  });
  expect({ status, stdout }).toEqual({ status: 3, stdout: "0\ncancelled\n" });
});
