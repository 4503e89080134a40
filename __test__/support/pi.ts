import { readFileSync, rmSync } from "node:fs";
import { onTestFinished } from "vitest";
import { runPi, startRpcPi } from "../../scripts/scripted-pi/run.ts";
import { createSandbox, writeIn } from "../../scripts/scripted-pi/sandbox.ts";

export { contentText } from "../../scripts/scripted-pi/model.ts";
export { projectRoot } from "../../scripts/scripted-pi/sandbox.ts";

// A closed loopback port, so that no test can reach a real service by default.
export const NOWHERE = "http://127.0.0.1:9";
const WEB = { exaBaseUrl: NOWHERE, exaKeylessUrl: NOWHERE, context7BaseUrl: NOWHERE, githubBaseUrl: NOWHERE };

/** A home for pi that lasts for one test. `config` is pi-stow's; rtk is off unless it says otherwise. */
export function sandbox(config = {}) {
  const box = createSandbox();
  onTestFinished(() => rmSync(box.root, { recursive: true, force: true, maxRetries: 3 }));
  const configure = (chosen) =>
    writeIn(box.agentDir, "stow/config.json", { mode: "off", ...chosen, web: { ...WEB, ...chosen.web } });
  configure(config);
  return {
    ...box,
    configure,
    /** Writes a file below the project folder and returns its path. */
    write: (name, content) => writeIn(box.cwd, name, content),
    run: (launch) => runPi(box, launch),
    async rpc(launch) {
      const pi = await startRpcPi(box, launch);
      onTestFinished(() => pi.close());
      return pi;
    },
  };
}

export const bash = (command, more = {}) => ({ tool: "bash", args: { command, ...more } });
export const handleIn = (text) => text.match(/history_get (\S+?)\b/)?.[1];
export const entriesOf = (sessionFile) =>
  readFileSync(sessionFile, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
