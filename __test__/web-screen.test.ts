import { describe, expect, test } from "vitest";
import { sandbox } from "./support/pi.ts";
import { hasTmux, startTerminal } from "./support/terminal.ts";
import { FACT, fetchStep, manualPage, services, site } from "./support/web.ts";

describe.skipIf(!hasTmux)("in tmux", () => {
  test("web tools show their progress, and then one line until they are expanded", async () => {
    let answer = null;
    const { origin } = await site({
      "/slow": (response) => {
        answer = () => response.writeHead(200, { "content-type": "text/html" }).end(manualPage());
      },
    });
    const [box, { web }] = [sandbox(), await services()];
    box.configure({ web: { ...web, allowHosts: ["127.0.0.1"] } });
    const steps = [
      fetchStep({ url: `${origin}/gone` }),
      { tool: "web_search", args: { query: "damper" } },
      fetchStep({ url: `${origin}/slow`, question: "When do I open the damper?" }),
    ];
    const terminal = await startTerminal(box, { steps });
    await terminal.submit("go");
    await expect.poll(() => answer, { timeout: 60_000 }).not.toBeNull();
    await terminal.shows(/slow\s+0 of 1 done/);
    answer();
    await terminal.shows(/fetch_content \S+slow\s+1 source, [\d,]+ chars stored, brief of \d+/);
    expect(terminal.screen()).toMatch(/gone\n.*HTTP 404[\s\S]*web_search damper\s+5 sources/);
    expect(terminal.screen()).not.toContain(FACT);
    terminal.press("C-o");
    await terminal.shows(FACT);
  });
});
