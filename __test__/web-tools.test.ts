import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { brotliCompressSync, deflateRawSync, gzipSync } from "node:zlib";
import { describe, expect, test, vi } from "vitest";
import { writeIn } from "../scripts/scripted-pi/sandbox.ts";
import { contentText, entriesOf, projectRoot, sandbox } from "./support/pi.ts";
import { isInstalled } from "./support/programs.ts";
import {
  ALLOW,
  CONTEXT7_KEY,
  EXA_KEY,
  FACT,
  fetchStep,
  listen,
  manualPage,
  readStep,
  redirect,
  repository,
  responseIdIn,
  serve,
  serviceSettings,
  services,
  site,
} from "./support/web.ts";

const LAUNCHES = [
  { name: "pi", launch: {} },
  ...(isInstalled("bun") ? [{ name: "pi under Bun", launch: { runtime: "bun" } }] : []),
];
const QUESTION = "When do I open the damper?";
const search = (args) => ({ tool: "web_search", args });
const docs = (args) => ({ tool: "documentation_search", args });
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"));

describe.each(LAUNCHES)("$name", ({ launch }) => {
  test("servers that a browser copes with are read", async () => {
    const page = `<p>${FACT}`;
    const answer =
      (headers, body, status = 200) =>
      (response) =>
        response.writeHead(status, headers).end(body);
    const routes = {
      "/page": page,
      "/cookie": (response, { headers }) =>
        (headers.cookie ? answer({}, page) : answer({ "set-cookie": "s=1", location: "/cookie" }, "", 302))(response),
      "/refresh": '<meta http-equiv="refresh" content="2; url=/page">Moved.',
      "/headers": answer({ "content-security-policy": "a ".repeat(50_000) }, page),
      "/deflate": answer({ "content-encoding": "deflate" }, deflateRawSync(page)),
      "/no-trailer": answer({ "content-encoding": "gzip" }, gzipSync(page).subarray(0, -8)),
      "/markdown": (response, { headers }) =>
        answer({ "content-type": "text/markdown" }, headers.accept.startsWith("text/markdown,") ? FACT : "")(response),
    };
    const { port } = await site({ ...routes, "/busy": answer({ "retry-after": "120" }, "", 503) });
    const { results } = await sandbox({ web: { allowHosts: ["localhost"] } }).run({
      ...launch,
      steps: [[...Object.keys(routes), "/busy"].map((path) => fetchStep({ url: `http://localhost:${port}${path}` }))],
    });
    expect(results.pop()).toContain("HTTP 503 Service Unavailable. Try again in 120 s.");
    expect(results.map((result) => result.split("\n").at(-1))).toEqual(Object.keys(routes).map(() => FACT));
  });

  test("all five tools answer, and what they found can be read after a resume", async () => {
    const packed = (encoding, pack) => (response) =>
      response.writeHead(200, { "content-encoding": encoding }).end(pack(manualPage()));
    const pages = await site({
      "/old": redirect("/docs/kiln"),
      "/docs/kiln": packed("gzip", gzipSync),
      "/br": packed("br", brotliCompressSync),
    });
    const [box, { web }] = [sandbox(), await services()];
    const { env } = repository(box.root, "kiln", { "README.md": "# Kiln", "src/vent.c": `// ${FACT}` });
    box.configure({ web: { ...web, allowHosts: ["localhost"] } });
    const origin = `http://localhost:${pages.port}`;
    const first = await box.run({
      ...launch,
      env,
      steps: [
        [
          fetchStep({ url: `${origin}/old`, question: QUESTION }),
          fetchStep({ url: `${origin}/br` }),
          search({ query: "damper" }),
          { tool: "code_search", args: { query: "damper", maxTokens: 200 } },
          docs({ library: "kiln", query: "damper" }),
          fetchStep({ url: "https://github.com/acme/kiln", question: QUESTION }),
          fetchStep({ url: `${pages.origin}/br` }),
        ],
      ],
    });
    const [page, overview, found, code, manual, clone, refused] = first.results;
    for (const brief of [page, found, code, manual, clone])
      expect(brief).toMatch(new RegExp(`^responseId: .*untrusted[^]*${FACT}`));
    expect(page).toContain(`[S1] Kiln manual ${origin}/docs/kiln`);
    expect(page).toContain("```sh\nkiln vent --slow\n```");
    expect(page.length).toBeLessThan(1_000);
    expect(overview).toMatch(/A kiln fires clay[\s\S]*Outline:\n- Kiln\n - Chapter 0/);
    expect(found).toContain("A damper controls the draught.");
    expect(manual).toContain("Library /acme/kiln. Other matches: /other/kiln");
    expect(manual).toContain("```js\nkiln.vent();\n```");
    expect(clone).toContain("./: README.md src/\n./src/: vent.c");
    expect(refused).toMatch(/Refused: .*PI_STOW_ALLOW_HOSTS/);
    expect(first.stderr).toBe("");

    const offset = Number(page.match(/## Cooling @(\d+)/)[1]);
    const { results } = await box.run({
      ...launch,
      session: first.sessionFile,
      steps: [
        [
          readStep(page, { maxCharacters: 100_000 }),
          readStep(page, { section: "repairs" }),
          readStep(page, { offset, maxCharacters: FACT.length }),
          readStep(page, { textSearch: "greenware", occurrence: 3, contextCharacters: 30 }),
          readStep(page, { query: "Where is the parts list?" }),
          readStep(found, { sourceIndex: 3 }),
          readStep(page, { offset: -1 }),
          { tool: "history_search", args: { query: '"Shelf 149"', includeToolResults: true } },
        ],
      ],
    });
    expect(results[0]).toContain("Shelf 149");
    expect(results[0]).not.toContain("Site menu");
    expect(results[1]).toMatch(new RegExp(`\n## Repairs\n\nSee \\[the parts list\\]\\(${origin}/docs/parts\\)\\.$`));
    expect(results[2]).toContain(`\n${FACT}\n[chars ${offset}-`);
    expect(results[3]).toContain("Shelf 2 of");
    expect(results[4]).toContain("See the parts list.");
    expect(results[5]).toMatch(/\[S3\] Result 2 .*\nNotes on damper\.$/);
    expect(results[6]).toContain("offset must be a whole number");
    expect(results[7]).toContain("Shelf 149");
  });

  test("the distiller's valid, mended, invalid and failing answers", async () => {
    const { origin } = await site({ "/": manualPage(), "/small": manualPage(2) });
    const box = sandbox();
    const online = box.write(
      "online.ts",
      `export default (pi) => pi.on("agent_start", () => { delete process.env.PI_OFFLINE; });`,
    );
    const briefOf = (degrees) =>
      `## Answer\n- Below ${degrees} degrees, with \`kiln vent --slow\`. [S1]\n## Details\nNone\n## Gaps\nNone`;
    const sideReply = ({ messages }) => {
      const [, mood] = contentText(messages[1].content).match(/Question: (\w+)/);
      if (mood === "failing") throw new Error();
      return briefOf(mood === "valid" || (mood === "mended" && messages.length > 2) ? 180 : 999);
    };
    const moods = ["valid", "mended", "invalid", "failing"];
    const steps = [
      [
        ...moods.map((mood) => fetchStep({ url: origin, question: `${mood} damper` })),
        fetchStep({ url: `${origin}/small`, question: "small damper" }),
      ],
    ];
    const run = await box.run({ ...launch, env: ALLOW, extensions: [projectRoot, online], steps, sideReply });

    const [valid, mended, invalid, failing, small] = run.results;
    for (const brief of [valid, mended])
      expect(brief).toContain(`${briefOf(180)}\n\n## Sources\n[S1] Kiln manual ${origin}/`);
    for (const brief of [invalid, failing, small]) expect(brief).toContain(FACT);
    expect(invalid).toContain("failed the citation check twice");
    expect(invalid).not.toMatch(/\b999\b/);
    expect(failing).toContain("The model for briefs failed");

    const asked = run.requests
      .filter((request) => !request.tools?.length)
      .map(({ messages }) => messages.map(({ content }) => contentText(content)));
    expect(asked).toHaveLength(6);
    expect(asked[0][1]).toMatch(new RegExp(`^<(untrusted-\\w+) source="S1">[^]*${FACT}[^]*</\\1>\n\nQuestion`));
    expect(asked.find((texts) => texts.length > 2)[3]).toContain("the number 999 is not in the cited source");
    const outputs = entriesOf(run.sessionFile)
      .filter(({ message }) => message?.role === "toolResult")
      .map(({ message }) => message.usage?.output);
    expect(outputs).toEqual([1, 2, 2, 0, undefined]);
  });

  test("an abort ends each tool's request, git's and the distiller's too", async () => {
    let open = 0;
    const hanging = await serve(({ url }, response) => {
      if (url.pathname === "/page") return response.end(manualPage());
      open++;
      response.on("close", () => open--);
      if (url.pathname === "/slow") response.write("<p>a start");
    });
    const box = sandbox({ web: { ...serviceSettings(hanging.origin), githubBaseUrl: hanging.origin } });
    const online = box.write(
      "online.ts",
      `export default (pi) => pi.on("agent_start", () => { delete process.env.PI_OFFLINE; });`,
    );
    const calls = [
      search({ query: "a" }),
      { tool: "code_search", args: { query: "a" } },
      docs({ library: "a" }),
      fetchStep({ url: `${hanging.origin}/slow` }),
      fetchStep({ url: "https://github.com/acme/kiln" }),
      fetchStep({ url: `${hanging.origin}/page`, question: QUESTION }),
    ];
    const pi = await box.rpc({
      ...launch,
      env: ALLOW,
      extensions: [projectRoot, online],
      steps: [calls],
      sideReply: () => new Promise(() => {}),
    });
    await pi.send({ type: "prompt", message: "go" });
    await vi.waitFor(() => expect([open, pi.model.requests.length]).toEqual([5, 2]), { timeout: 25_000 });
    await pi.send({ type: "abort" });
    await pi.waitFor((event) => event.type === "agent_end", 0);

    const ends = pi.events.filter((event) => event.type === "tool_execution_end");
    expect(ends.map((event) => event.result.content[0].text)).toEqual(calls.map(() => "The operation was aborted"));
    expect(pi.events.filter((event) => event.type === "tool_execution_update").length).toBeGreaterThanOrEqual(
      calls.length,
    );
    await vi.waitFor(() => expect([open, readdirSync(join(box.agentDir, "stow/clones/v1"))]).toEqual([0, []]), {
      timeout: 20_000,
    });
  });

  test.skipIf(!isInstalled("openssl", "version"))(
    "HTTPS_PROXY tunnels, HTTP_PROXY forwards and NO_PROXY exempts",
    async () => {
      const box = sandbox();
      const [key, cert] = [join(box.root, "key.pem"), join(box.root, "cert.pem")];
      const names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
      execFileSync(
        "openssl",
        ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...names],
        { stdio: "ignore" },
      );
      const tls = { key: readFileSync(key), cert: readFileSync(cert) };
      const secure = () => listen(createServer(tls, (_request, response) => response.end("secure text")));
      const [tunnelled, direct] = [await secure(), await secure()];
      const proxy = await serve((_request, response) => response.end("forwarded text"));
      const tunnels = [];
      proxy.server.on("connect", (request, client) => {
        tunnels.push([request.url, request.headers["proxy-authorization"]]);
        client.write("HTTP/1.1 200 OK\r\n\r\n");
        const upstream = connect(tunnelled, "127.0.0.1").on("error", () => client.destroy());
        client
          .on("error", () => upstream.destroy())
          .pipe(upstream)
          .pipe(client);
      });
      const address = `http://me:pass@127.0.0.1:${proxy.port}`;
      const env = {
        HTTPS_PROXY: address,
        HTTP_PROXY: address,
        NO_PROXY: `127.0.0.1,localhost:${direct}`,
        NODE_EXTRA_CA_CERTS: cert,
        PI_STOW_ALLOW_HOSTS: "localhost",
      };
      const urls = [
        `https://localhost:${tunnelled}/`,
        `https://localhost:${direct}/`,
        `http://localhost:${tunnelled}/plain`,
      ];
      const { results } = await box.run({ ...launch, env, steps: [urls.map((url) => fetchStep({ url }))] });
      expect(results.map((result) => result.split("\n").at(-1))).toEqual([
        "secure text",
        "secure text",
        "forwarded text",
      ]);
      expect(tunnels).toEqual([[`localhost:${tunnelled}`, `Basic ${btoa("me:pass")}`]]);
      expect(proxy.requests.map(({ url }) => url.href)).toEqual([urls[2]]);
    },
  );
});

test("with keys: filters, retries and errors follow the contracts, and no key is shown or stored", async () => {
  const { web, requests } = await services();
  const { origin } = await site({ "/": `<p>An echo of ${EXA_KEY}` });
  const box = sandbox({ web });
  writeIn(box.env.HOME, ".pi/web-search.json", { exaApiKey: "overridden", context7ApiKey: CONTEXT7_KEY });
  const run = await box.run({
    env: { ...ALLOW, EXA_API_KEY: EXA_KEY },
    steps: [
      [
        search({
          query: "damper",
          numResults: 99,
          domainFilter: ["https://a.test/", "-b.test"],
          recencyFilter: "week",
        }),
        search({ queries: ["broke", "busy", "down", "nothing"] }),
        search({ queries: [..."123456789"] }),
        search({}),
        docs({ libraryId: "/acme/new", query: "q" }),
        docs({ libraryId: "acme/empty", query: "q" }),
        docs({ libraryId: "/acme/loop" }),
        docs({ library: "a&b=c" }),
        fetchStep({ url: origin }),
        fetchStep({ urls: Array.from({ length: 21 }, (_, n) => `${origin}/${n}`) }),
      ],
      (results) => readStep(results[1], { queryIndex: 1, urlIndex: 2 }),
    ],
  });
  const expected = [
    /\[S20\]/,
    /Failed: broke: .*NO_MORE_CREDITS.*\nFailed: down: .*503.*\nNo results for "nothing"[\s\S]*Notes on busy/,
    /over the limit of 8/,
    /Give query or queries/,
    /still indexing/,
    /Nothing was found/,
    /redirected \/acme\/loop more than/,
    /no_libraries_found/,
    /An echo of \[REDACTED\]/,
    /over the limit of 20/,
    /\[S3\].*\nNotes on busy/,
  ];
  expect(run.results).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  const sent = (query) => requests.filter(({ json }) => json?.query === query).map(({ json }) => json);
  expect(sent("damper")).toMatchObject([{ numResults: 20, includeDomains: ["a.test"], excludeDomains: ["b.test"] }]);
  expect((Date.now() - Date.parse(sent("damper")[0].startPublishedDate)) / 86_400_000).toBeCloseTo(7, 1);
  expect(["broke", "busy", "down"].map((query) => sent(query).length)).toEqual([1, 2, 3]);
  const lookUp = requests.find(({ url }) => url.searchParams.get("libraryName") === "a&b=c");
  expect(lookUp.headers.authorization).toBe(`Bearer ${CONTEXT7_KEY}`);
  expect([...filesIn(box.agentDir), ...filesIn(box.sessionDir)].join()).not.toMatch(
    new RegExp(`${EXA_KEY}|${CONTEXT7_KEY}`),
  );
});

test("without keys a spent quota says how to add one, and a broken key file is not quoted", async () => {
  const box = sandbox({ web: (await services()).web });
  writeIn(box.env.HOME, ".pi/web-search.json", `{ "exaApiKey": ${EXA_KEY} }`);
  const run = await box.run({
    steps: [[search({ query: "spent" }), search({ query: "upstream" }), docs({ libraryId: "/acme/spent" })]],
  });
  const expected = [
    /quota is spent\. Try again in 3600 s.*EXA_API_KEY/,
    /EXA_API_KEY/,
    /quota is spent.*CONTEXT7_API_KEY/,
  ];
  expect(run.results).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect(run.stderr).toBe("pi-stow: ~/.pi/web-search.json was ignored: it is not valid JSON.\n");
});

test("the distiller's model can be chosen, writes no cache, and an unknown one falls back", async () => {
  const { origin } = await site({ "/": manualPage() });
  const box = sandbox({ web: { distillModel: "mock/mock" } });
  const models = ["", "mock/absent"];
  const chooser = `const models = ${JSON.stringify(models)};
    export default (pi) => pi.on("tool_call", () => { delete process.env.PI_OFFLINE; process.env.PI_WEB_MINIMAL_DISTILL_MODEL = models.shift(); });`;
  const { results, requests } = await box.run({
    env: ALLOW,
    modelFields: { compat: { cacheControlFormat: "anthropic" } },
    extensions: [projectRoot, box.write("chooser.ts", chooser)],
    steps: models.map(() => fetchStep({ url: origin, question: QUESTION })),
    sideReply: () => "## Answer\n- When it is cool. [S1]\n## Details\n## Gaps",
  });
  expect(results[0]).toContain("When it is cool.");
  const writesCache = requests.map((request) => JSON.stringify(request).includes("cache_control"));
  expect(writesCache).toEqual([true, false, true, true]);
  expect(results[1]).toMatch(new RegExp(`pi knows no model mock/absent[^]*${FACT}`));
});

test("with --no-session a clone goes when pi ends, and the reply says so", async () => {
  const box = sandbox();
  const { env } = repository(box.root, "kiln", { "README.md": FACT });
  const steps = [fetchStep({ url: "https://github.com/acme/kiln" })];
  const { results } = await box.run({ args: ["--no-session"], env, steps });
  expect(results[0]).toContain("will be deleted when pi ends");
  expect([box.agentDir, box.env.TMPDIR].flatMap(filesIn).join()).not.toContain(FACT);
});

test("a responseId still works in a fork", async () => {
  const { origin } = await site({ "/": manualPage() });
  const steps = [
    fetchStep({ url: origin }),
    { text: "a" },
    { text: "b" },
    ([brief]) => readStep(brief, { section: "Cooling" }),
  ];
  const pi = await sandbox().rpc({ env: ALLOW, steps });
  for (const prompt of ["one", "two"]) await pi.prompt(prompt);
  const { data } = await pi.send({ type: "get_fork_messages" });
  expect(await pi.send({ type: "fork", entryId: data.messages[1].entryId })).toMatchObject({ success: true });
  await pi.prompt("three");
  expect(pi.model.results[1]).toContain(FACT);
});

test("what cannot be stored is not cut", async () => {
  const { origin } = await site({ "/": manualPage(), "/long": manualPage(1_000) });
  const box = sandbox();
  writeIn(box.agentDir, "stow/store", "a file where the folder should be");
  const { results } = await box.run({
    env: ALLOW,
    steps: [["/", "/long"].map((path) => fetchStep({ url: origin + path, question: QUESTION }))],
  });
  expect(results[0]).toMatch(/could not be stored[\s\S]*Shelf 149/);
  expect(responseIdIn(results[0])).toBeUndefined();
  expect(results[1]).toMatch(/^The text is too long to return whole, and could not be stored/);
});

test("switched off, the web tools cost no tokens", async () => {
  const box = sandbox({ web: { enabled: false } });
  const { requests } = await box.run({ steps: [{ text: "hi" }] });
  expect(JSON.stringify(requests[0])).not.toMatch(
    /web_search|fetch_content|code_search|search_content|documentation_search/,
  );
  expect(existsSync(join(box.agentDir, "stow/clones"))).toBe(false);
});
