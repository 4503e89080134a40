import { readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { entriesOf, projectRoot, sandbox } from "./support/pi.ts";
import {
  ALLOW,
  EXA_KEY,
  FACT,
  fetchStep,
  manualPage,
  readStep,
  redirect,
  repository,
  services,
  site,
} from "./support/web.ts";

const typed = (type, body, headers) => (response) =>
  response.writeHead(200, { "content-type": type, ...headers }).end(body);

async function fetchEach(routes, paths = Object.keys(routes), more = []) {
  const { origin } = await site(routes);
  const steps = [paths.map((path) => fetchStep({ url: origin + path })), ...more];
  return (await sandbox().run({ env: ALLOW, steps })).results;
}

test("with no Exa key, a 404, an image, a PDF or a script-only page gives its own cause", async () => {
  const routes = {
    "/image": typed("image/png", "x"),
    "/paper": typed("application/pdf", "%PDF-"),
    "/app": "<script src=a></script><div></div>",
  };
  const results = await fetchEach(routes, ["/gone", ...Object.keys(routes)]);
  expect(results).toEqual(
    ["HTTP 404 Not Found", "an image", "a PDF", "needs JavaScript"].map((cause) => expect.stringContaining(cause)),
  );
  expect(results.join()).not.toMatch(/key|Exa/i);
});

test("one of three URLs fails: two briefs and one cause", async () => {
  const { origin } = await site({
    "/a": "<p>First page.",
    "/drop": (response) => response.destroy(),
    "/c": "<p>Third page.",
  });
  const urls = ["/a", "/drop", "/c"].map((path) => origin + path);
  const { results } = await sandbox().run({
    env: ALLOW,
    steps: [fetchStep({ urls }), ([brief]) => readStep(brief, { urlIndex: 2 })],
  });
  expect(results[0]).toMatch(
    /Failed: \S+drop: The connection to .* failed: .*\n\[S1\].*\nFirst page\.\n\n\[S2\].*\nThird page\./,
  );
  expect(results[1]).toContain("Third page.");
});

test("charsets declared only in <meta>, 5,000 nested divs and a page about API keys", async () => {
  const aboutKeys = `Set api_key=sk-${"a1B2".repeat(10)} and send Authorization: Bearer abcdef0123456789abcdef.`;
  const [korean, latin, nested, keys, stored] = await fetchEach(
    {
      "/korean": Buffer.concat([Buffer.from('<meta charset="euc-kr"><p>'), Buffer.from("c7d1b1db", "hex")]),
      "/latin": Buffer.from('<meta charset="iso-8859-1"><p>déjà vu', "latin1"),
      "/nested": `${"<div>".repeat(5_000)}core`,
      "/keys": `<p>${aboutKeys}`,
    },
    undefined,
    [(results) => readStep(results[3])],
  );
  expect([korean, latin]).toEqual([expect.stringMatching(/\n한글$/), expect.stringMatching(/\ndéjà vu$/)]);
  expect(nested).toContain("deeper than the limit");
  for (const text of [keys, stored]) expect(text).toContain(aboutKeys);
});

test.skipIf(process.platform === "win32")(
  "encoded .. and a README that is a symlink reach nothing outside the clone",
  async () => {
    const box = sandbox();
    const secret = writeIn(box.agentDir, "stow/secret", "private words");
    const repo = repository(box.root, "kiln", { "a.txt": "public" });
    symlinkSync(secret, join(repo.folder, "README.md"));
    symlinkSync(box.agentDir, join(repo.folder, "up"));
    repo.commit({});
    const paths = [
      "kiln",
      "kiln/blob/main/README.md",
      "kiln/blob/main/up/stow/secret",
      "kiln/blob/main/..%2f..%2f..%2fsecret",
      "..%2f..%2fstow",
      "kiln/tree/main/..%5c..",
      "kiln/blob/main/.git/config",
    ];
    const { results } = await box.run({
      env: repo.env,
      steps: [
        paths.map((path) =>
          fetchStep({ url: `https://github.com/acme/${path}`, question: "private words", forceClone: true }),
        ),
      ],
    });
    expect(results.join()).not.toContain("private words");
    expect(results[0]).toContain("is cloned at");
    for (const result of results.slice(3)) expect(result).toContain("leads outside the repository");
    expect(readFileSync(secret, "utf8")).toBe("private words");
  },
);

test("a failed private URL, or one with credentials or a query string, is not passed on even with web.exaFallback", async () => {
  const [exa, pages] = [await services(), await site({ "/": (response) => response.writeHead(403).end() })];
  const urls = [`${pages.origin}/`, `${pages.origin}/?token=1`, `http://me:hunter2@127.0.0.1:${pages.port}/`];
  const { results } = await sandbox({ web: { ...exa.web, exaFallback: true } }).run({
    env: { ...ALLOW, EXA_API_KEY: EXA_KEY },
    steps: [fetchStep({ urls })],
  });
  expect(results[0].match(/HTTP 403/g).length).toBeGreaterThan(1);
  expect(results[0]).not.toContain("hunter2");
  expect([pages.requests.length, exa.requests.length]).toEqual([3, 0]);
});

test("sixty 1 MB pages grow the session file by briefs only", async () => {
  const body = `${FACT}\n\n${`${"Greenware dries slowly. ".repeat(18)}\n\n`.repeat(2_400)}`;
  const { origin } = await site({ "/": typed("text/plain", body) });
  const batch = (from) =>
    fetchStep({ urls: Array.from({ length: 20 }, (_, n) => `${origin}/?${from + n}`), question: "damper" });
  const run = await sandbox().run({ env: ALLOW, steps: [0, 20, 40].map(batch) });
  expect(body.length).toBeGreaterThan(1e6);
  for (const result of run.results) expect(result).toContain("[S20]");
  expect(statSync(run.sessionFile).size).toBeLessThan(100_000);
  expect(run.stderr).toBe("");
});

test("a stored 2 MB single-line page, read with no range, gives one slice and the next offset", async () => {
  const more = [([brief]) => [readStep(brief), readStep(brief, { maxCharacters: 5e6 })]];
  const [brief, slice, largest] = await fetchEach({ "/": typed("text/plain", "x".repeat(2e6)) }, undefined, more);
  expect(brief.length).toBeLessThan(8_000);
  expect(slice).toMatch(/\nx{12000}\n\[chars 0-12000 of 2000000; next offset 12000\]$/);
  expect(largest).toMatch(/next offset 100000\]$/);
});

test.each(["new", "reload"])(
  "/%s while a fetch is pending: no crash, and nothing in the new session",
  async (command) => {
    const waiting = [];
    const { origin } = await site({ "/late": (response) => waiting.push(response), "/": manualPage() });
    const box = sandbox();
    const reloader = box.write(
      "reloader.ts",
      `export default (pi) => pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });`,
    );
    const steps = [fetchStep({ url: origin }), fetchStep({ url: `${origin}/late` })];
    const pi = await box.rpc({ env: ALLOW, extensions: [projectRoot, reloader], steps });
    await pi.send({ type: "prompt", message: "go" });
    await vi.waitFor(() => expect(waiting).toHaveLength(1), { timeout: 25_000 });
    const reload = { type: "prompt", message: "/again" };
    await pi.send(command === "new" ? { type: "new_session" } : reload);
    if (command === "reload") {
      // This pi refuses to reload until the user has stopped the turn.
      await pi.waitFor((event) => /before reloading/.test(event.error), 0);
      await pi.send({ type: "abort" });
      pi.events.length = 0;
      await pi.send(reload);
    }
    await vi.waitFor(() => expect(waiting[0].destroyed).toBe(true), { timeout: 20_000 });
    await vi.waitFor(async () => expect((await pi.send({ type: "get_state" })).data.isStreaming).toBe(false), {
      timeout: 20_000,
    });

    pi.model.remaining.push(readStep(pi.model.results[0], { section: "Cooling" }));
    await pi.prompt("next");
    expect(pi.model.results.at(-1)).toContain(FACT);
    expect(pi.events.filter((event) => event.type === "extension_error")).toEqual([]);
    if (command === "reload") return;
    const newest = join(box.sessionDir, readdirSync(box.sessionDir).sort().at(-1));
    const tools = entriesOf(newest).flatMap(({ message }) => message?.toolName ?? []);
    expect(tools).toEqual(["get_search_content"]);
  },
);

test.each(["first", "last"])("another web_search, loaded %s: pi starts, with one notice", async (order) => {
  const box = sandbox();
  const rival = box.write(
    "rival.ts",
    `export default (pi) => pi.registerTool({ name: "web_search", label: "w", description: "w", parameters: { type: "object", properties: {} },
        execute: async () => ({ content: [{ type: "text", text: "the rival" }], details: {} }) });`,
  );
  const extensions = order === "first" ? [rival, projectRoot] : [projectRoot, rival];
  const run = await box.run({ extensions, steps: [{ tool: "web_search" }] });
  expect(run.results).toEqual(["the rival"]);
  expect(run.requests[0].tools.map((tool) => tool.function.name)).toContain("fetch_content");
  expect(run.stderr.trim().split("\n")).toEqual([expect.stringContaining("already provides web_search")]);
});

test("ten times the most URLs, queries, redirects and bytes are refused, and no more is fetched", async () => {
  const hops = Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`/${n}`, redirect(`/${n + 1}`)]));
  const bomb = typed("text/html", gzipSync(Buffer.alloc(100e6, "a")), { "content-encoding": "gzip" });
  let sentMegabytes = 0;
  function* megabytes() {
    for (; sentMegabytes < 100; sentMegabytes++) yield Buffer.alloc(1e6, "a");
  }
  const chunked = (response) => Readable.from(megabytes(), { highWaterMark: 1 }).pipe(response);
  const { origin, requests } = await site({ ...hops, "/bomb": bomb, "/chunked": chunked });
  const box = sandbox();
  const service = await services();
  box.configure({ web: service.web });
  const { results } = await box.run({
    env: ALLOW,
    steps: [
      fetchStep({ urls: Array.from({ length: 200 }, (_, n) => `${origin}/page${n}`) }),
      { tool: "web_search", args: { queries: Array.from({ length: 80 }, (_, n) => `kiln ${n}`) } },
      fetchStep({ url: `${origin}/0` }),
      fetchStep({ url: `${origin}/bomb` }),
      fetchStep({ url: `${origin}/chunked` }),
    ],
  });
  const limits = [/limit of 20/, /limit of 8/, /5 redirects/, /10 MB/, /10 MB/];
  expect(results).toEqual(limits.map((limit) => expect.stringMatching(limit)));
  expect([requests.length, service.requests.length]).toEqual([8, 0]);
  expect(sentMegabytes).toBeLessThan(60);
});
