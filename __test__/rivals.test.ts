// Stand-ins that register what pi-history-tools does. The other two rivals are in the compaction and web tests.
import { expect, test } from "vitest";
import { bash, projectRoot, sandbox } from "./support/pi.ts";

const HISTORY_TOOLS = `export default function (pi) {
  for (const name of ["history_search", "history_get"]) {
    const execute = async () => ({ content: [{ type: "text", text: "the rival's" }], details: {} });
    pi.registerTool({ name, label: name, description: name, parameters: { type: "object", properties: {} }, execute });
  }
}`;

test.each(["first", "last"])(
  "pi starts with pi-history-tools loaded %s, and cuts name a file that can be read",
  async (place) => {
    const box = sandbox();
    const rival = box.write("history.js", HISTORY_TOOLS);
    const { results, stderr } = await box.run({
      extensions: place === "first" ? [rival, projectRoot] : [projectRoot, rival],
      steps: [
        bash("for i in $(seq 300); do echo waiting; done"),
        ([cut]) => [{ tool: "read", args: { path: cut.match(/\S+stow\d{15}/)[0] } }, { tool: "history_get" }],
      ],
    });
    expect(results.slice(1)).toEqual(["waiting\n".repeat(300), "the rival's"]);
    expect(stderr.match(/pi-stow:.*/g)).toEqual([expect.stringContaining("history_search, history_get")]);
  },
);
