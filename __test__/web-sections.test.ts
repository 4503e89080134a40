import { expect, test } from "vitest";
import { brief, extractPage } from "../lib/index.cjs";
import { sandbox } from "./support/pi.ts";
import {
  ALLOW,
  FACT,
  fetchStep,
  MANUAL_TEXT,
  manualPage,
  readStep,
  redirect,
  repository,
  site,
} from "./support/web.ts";

const PAGE = manualPage().replace("<h2>Cooling", '<h2 id="vent">Cooling');

test("a link gives its section, also after a redirect, and an unknown one is named", async () => {
  const { origin, requests } = await site({ "/old": redirect("/kiln"), "/kiln": PAGE });
  const { results } = await sandbox().run({
    env: ALLOW,
    steps: [
      [
        fetchStep({ url: `${origin}/old#vent` }),
        fetchStep({ url: `${origin}/kiln#glazes` }),
        fetchStep({ url: `${origin}/kiln#chapter-140`, question: "What does the shelf hold?" }),
      ],
      ([section]) => readStep(section, { offset: Number(section.match(/#vent is @(\d+)/)[1]) }),
    ],
  });
  const [section, unknown, asked, stored] = results;
  expect(section).toContain(FACT);
  expect(section).not.toMatch(/Chapter|Repairs/);
  expect(unknown).toMatch(/#glazes is missing.*A kiln fires clay/s);
  expect(asked).toContain("Shelf 140 ");
  expect(stored).toContain(`\n## Cooling\n\n${FACT}`);
  expect(requests.map(({ url }) => url.hash).join("")).toBe("");
});

test("a GitHub link gives its lines or its heading", async () => {
  const box = sandbox();
  const code = Array.from({ length: 40 }, (_, n) => `  step(${n + 1});\n`).join("");
  const { env } = repository(box.root, "kiln", { "README.md": MANUAL_TEXT, "src/vent.c": code });
  const links = ["/blob/main/src/vent.c#L10-L11", "/blob/main/src/vent.c#L99", "#cooling", "/blob/main/README.md#L3"];
  const steps = [links.map((link) => fetchStep({ url: `https://github.com/acme/kiln${link}` }))];
  const [lines, past, heading, line] = (await box.run({ env, steps })).results;
  expect(lines).toMatch(/\)\n {2}step\(10\);\n {2}step\(11\);$/);
  expect(past).toContain("#L99 is missing");
  expect(heading).toMatch(new RegExp(`\\)\\n## Cooling @\\d+\\n${FACT}$`));
  expect(line).toMatch(/\)\n## Chapter 0$/);
});

test("a script's brief follows the link that its page was extracted with", async () => {
  const page = await extractPage(PAGE, { url: "https://kiln.test/#vent" });
  expect(await brief(page)).toContain(FACT);
});
