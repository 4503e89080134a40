// What pi cannot be made to do offline: other addresses, other limits. Only loopback servers that
// a test started are ever connected to; other addresses are only classified.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import zlib from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readDocumentation } from "../extensions/web/context7.ts";
import { searchExa } from "../extensions/web/exa.ts";
import { cacheIn } from "../extensions/web/github/cache.ts";
import { fetchRepository } from "../extensions/web/github/repository.ts";
import { githubTarget } from "../extensions/web/github/target.ts";
import { admit, download, isPlain, parseUrl } from "../extensions/web/net/download.ts";
import { routeFor } from "../extensions/web/net/proxy.ts";
import { fetchPage, readDownload } from "../extensions/web/page.ts";
import { abortable, loadAddon } from "../lib/addon.cjs";
import { brief, extractPage } from "../lib/index.cjs";
import { sandbox } from "./support/pi.ts";
import {
  EXA_KEY,
  FACT,
  MANUAL_TEXT,
  manualPage,
  redirect,
  repository,
  sendJson,
  serve,
  serviceSettings,
  services,
  site,
} from "./support/web.ts";

const { signal } = new AbortController();
const LOOPBACK = { allowHosts: ["127.0.0.1"], env: {} };
const resolvingTo =
  (...addresses) =>
  async () =>
    addresses.map((address) => ({ address, family: address.includes(":") ? 6 : 4 }));

describe("the address guard", () => {
  test("admits a name by what it resolves to", async () => {
    const admitted = (...addresses) =>
      admit(new URL("http://a.test/"), { allowHosts: [], env: {}, resolve: resolvingTo(...addresses) });
    expect(await admitted("11.0.0.1")).toMatchObject({ isPublic: true });
    for (const addresses of [["10.0.0.1"], ["11.0.0.1", "::1"], ["::ffff:192.168.0.1"], ["fe80::1%eth0"]]) {
      await expect(admitted(...addresses)).rejects.toThrow(/PI_STOW_ALLOW_HOSTS or the web\.allowHosts/);
    }
  });

  test("refuses every spelling of loopback before connecting, at first and after a redirect", async () => {
    const inner = await site({ "/": "inner" });
    const outer = await serve(({ url }, response) => redirect(url.searchParams.get("to"))(response));
    const guard = { allowHosts: [`127.0.0.1:${outer.port}`], env: {} };
    for (const host of ["127.0.0.1", "127.1", "2130706433", "0x7f000001", "[::ffff:127.0.0.1]", "localhost"]) {
      const to = `http://${host}:${inner.port}/`;
      for (const url of [to, `${outer.origin}/?${new URLSearchParams({ to })}`]) {
        await expect(download(parseUrl(url), guard, signal)).rejects.toThrow("Refused");
      }
    }
    expect(inner.requests).toEqual([]);
  });

  test("connects to the address that it checked, with no second look-up", async () => {
    const { port, requests } = await site({ "/": "text" });
    let lookUps = 0;
    const resolve = () => (lookUps++ ? Promise.reject(new Error("asked twice")) : resolvingTo("127.0.0.1")());
    const page = await download(
      new URL(`http://a.test:${port}/`),
      { allowHosts: ["a.test"], env: {}, resolve },
      signal,
    );
    expect([String(page.body), page.isShareable, requests[0].headers.host]).toEqual(["text", false, `a.test:${port}`]);
  });

  test("follows five redirects, to http and https only, and leaves credentials behind", async () => {
    const other = await site({ "/": "end" });
    const hops = Object.fromEntries(
      [1, 2, 3, 4, 5, 6].map((n) => [`/${n}`, redirect(n > 1 ? `/${n - 1}` : other.origin)]),
    );
    const { port, requests } = await site({ ...hops, "/file": redirect("file:///nothing") });
    const get = (path) =>
      download(new URL(`http://me:pass@127.0.0.1:${port}${path}`), { allowHosts: ["127.0.0.1"], env: {} }, signal);
    expect(String((await get("/5")).body)).toBe("end");
    expect([requests[0], other.requests[0]].map(({ headers }) => headers.authorization)).toEqual([
      `Basic ${btoa("me:pass")}`,
      undefined,
    ]);
    await expect(get("/6")).rejects.toThrow("limit of 5 redirects");
    await expect(get("/file")).rejects.toThrow("Only http and https");
    expect(() => parseUrl("no url")).toThrow("not a valid URL");
    expect(parseUrl("a.test/x").href).toBe("https://a.test/x");
  });

  test("a refresh is a redirect, under the same guard and limit", async () => {
    const inner = await site({ "/": "inner" });
    const to = (url) => `<meta http-equiv="refresh" content="0; url=${url}">`;
    const byHeader = (response) => response.writeHead(200, { refresh: "1; url=/new" }).end();
    const pages = { "/old": to("new"), "/new": "end", "/in": to(inner.origin), "/a": to("/b"), "/b": to("/a") };
    const { origin, port } = await site({ ...pages, "/header": byHeader, "/file": to("file:///nothing") });
    const get = (path) => download(new URL(origin + path), { allowHosts: [`127.0.0.1:${port}`], env: {} }, signal);
    for (const path of ["/old", "/header"]) expect((await get(path)).url.pathname).toBe("/new");
    await expect(get("/in")).rejects.toThrow("Refused");
    await expect(get("/a")).rejects.toThrow("limit of 5 redirects");
    await expect(get("/file")).rejects.toThrow("Only http and https");
    expect(inner.requests).toEqual([]);
  });

  test("cookies stay with their host, and last for one chain of redirects", async () => {
    const { port, requests } = await serve(({ url }, response) => {
      const location = { "/": "/next", "/next": `http://b.test:${port}/end` }[url.pathname];
      response
        .writeHead(location ? 302 : 200, { "set-cookie": ["s=1", "p=2; Path=/other"], ...(location && { location }) })
        .end("a");
    });
    const guard = { allowHosts: ["a.test", "b.test"], env: {}, resolve: resolvingTo("127.0.0.1") };
    for (const _ of [1, 2]) await download(new URL(`http://a.test:${port}/`), guard, signal);
    const chain = [undefined, "s=1", undefined];
    expect(requests.map(({ headers }) => headers.cookie)).toEqual([...chain, ...chain]);
  });

  test("ALL_PROXY serves where no other proxy is named, also over SOCKS", async () => {
    const url = new URL("http://a.test/");
    expect(routeFor(url, { ALL_PROXY: "all.test", HTTP_PROXY: "own.test:3128" }).proxy).toBe("http://own.test:3128");
    expect(() => routeFor(url, { ALL_PROXY: "ftp://all.test" })).toThrow("ALL_PROXY is not");

    const { port } = await site({ "/": "through" });
    const socks = createServer(async (client) => {
      for (const reply of [
        [5, 0],
        [5, 0, 0, 1, 0, 0, 0, 0, 0, 0],
      ]) {
        await once(client, "data");
        client.write(Buffer.from(reply));
      }
      pipeline(client, connect(port, "127.0.0.1"), client, () => undefined);
    });
    await once(socks.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void socks.close());
    const env = { ALL_PROXY: `socks5h://127.0.0.1:${socks.address().port}` };
    expect(String((await download(url, { allowHosts: [], env, resolve: resolvingTo() }, signal)).body)).toBe("through");
  });

  test("NO_PROXY takes domains, ports and a star, and an exempt host is reached only at its checked address", async () => {
    const direct = await site({ "/": "direct" });
    const proxy = await site({ "/": "proxied" });
    const get = async (NO_PROXY, resolve = resolvingTo("127.0.0.1")) => {
      const guard = { allowHosts: ["docs.a.test"], env: { http_proxy: proxy.origin, NO_PROXY }, resolve };
      return (await download(new URL(`http://docs.a.test:${direct.port}/`), guard, signal)).body;
    };
    for (const list of ["*", "a.test", "x, .A.test", "*.a.test", `docs.a.test:${direct.port}`])
      expect(await get(list), list).toBe("direct");
    for (const list of ["", "s.a.test", "a.test:80"]) expect(await get(list), list).toBe("proxied");
    await expect(get("*", () => Promise.reject(new Error("unknown")))).rejects.toThrow("was not found");
  });
});

test("a URL that hangs is stopped at 30 s", async () => {
  const { origin } = await serve(() => vi.advanceTimersByTime(30_000));
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  await expect(fetchPage({ settings: LOOPBACK, keys: {}, signal }, new URL(origin))).rejects.toThrow("limited to 30 s");
});

test.each([
  ["gzip", zlib.gzipSync],
  ["deflate", zlib.deflateSync],
  ["deflate", zlib.deflateRawSync],
  ["br", zlib.brotliCompressSync],
  ["zstd", zlib.zstdCompressSync],
])("a %s page that ends early never passes for the whole", async (coding, pack) => {
  const packed = pack(manualPage(600));
  const { origin } = await serve(({ url }, response) =>
    response.writeHead(200, { "content-encoding": coding }).end(packed.subarray(0, Number(url.search.slice(1)))),
  );
  const read = async (bytes) => {
    const url = new URL(`${origin}/?${bytes}`);
    return readDownload({ settings: {}, keys: {}, signal }, url, await download(url, LOOPBACK, signal));
  };
  // gzip's last eight bytes hold no text.
  for (const missing of coding === "gzip" ? [0, 1, 4, 6, 8] : [0]) {
    const whole = { notes: [], sources: [{ text: expect.stringContaining(FACT) }] };
    expect(await read(packed.length - missing)).toMatchObject(whole);
  }
  for (const bytes of [5, packed.length >> 1, packed.length - 9]) {
    const told = await read(bytes).then(
      ({ notes, sources }) => [notes[0], sources[0].text.slice(-100)],
      (error) => [error.message],
    );
    for (const text of told) expect(text).toMatch(/ended the compressed page early|broke off/);
  }
});

describe.each([EXA_KEY, undefined])("a page that we cannot read (Exa key: %s)", (exa) => {
  async function setUp(exaFallback) {
    const { web, requests } = await services();
    const retrieval = { settings: { ...web, exaFallback }, keys: { exa }, signal };
    const read = (path, more = {}) => {
      const url = new URL(path, "https://a.test");
      const downloaded = { url, status: 200, contentType: "application/pdf", body: "", isShareable: isPlain(url) };
      return readDownload(retrieval, url, { ...downloaded, ...more });
    };
    return { retrieval, requests, read };
  }

  test("goes to Exa only if Exa gave its URL", async () => {
    const { retrieval, requests, read } = await setUp(false);
    const [{ url }] = await searchExa(retrieval, { query: "paper", numResults: 1 });
    for (const secret of ["/hooks/T0/k3v9x2m7", `${url}/k3v9x2m7`, `${url}?key=k3v9x2m7`])
      await expect(read(secret)).rejects.toThrow("a PDF");
    expect(requests).toHaveLength(1);
    expect((await read(`${url}#part`)).sources).toEqual([
      { title: "Paper", url, text: FACT, section: { fragment: "part" } },
    ]);
  });

  test("goes to Exa with web.exaFallback, if it is public and plain", async () => {
    const { requests, read } = await setUp(true);
    for (const path of ["/paper?token=1", "https://me:pass@a.test/paper"])
      await expect(read(path)).rejects.toThrow("a PDF");
    await expect(read("/paper", { status: 404 })).rejects.toThrow("HTTP 404");
    expect(requests).toEqual([]);
    expect(await read("/paper#part")).toEqual({
      sources: [{ title: "Paper", url: "https://a.test/paper", text: FACT, section: { fragment: "part" } }],
      notes: [expect.stringMatching(/a PDF.*from Exa/)],
    });
    await expect(read("/locked")).rejects.toThrow(exa ? /a PDF.*CRAWL_HTTP_403/ : /a PDF.*no text\.$/);
  });
});

test("a service's reply is checked and never coerced, and an empty search is no error", async () => {
  let body: unknown;
  const { origin } = await serve(({ url }, response) =>
    sendJson(response, 200, url.pathname === "/mcp" ? { result: { content: [{ text: JSON.stringify(body) }] } } : body),
  );
  const retrieval = (exa) => ({ settings: serviceSettings(origin), keys: { exa }, signal });
  const search = (exa) => searchExa(retrieval(exa), { query: "q", numResults: 5 });
  body = { requestId: "r" };
  expect(await search(undefined)).toEqual([]);
  body = { error: "down" };
  await expect(search(undefined)).rejects.toThrow("not in the documented format");
  body = { results: [{ url: "https://a.test/", title: null, text: "a", score: 1 }] };
  expect(await search(EXA_KEY)).toEqual([{ url: "https://a.test/", title: "", text: "a" }]);
  body = { results: [{ url: "https://a.test/", text: 5 }] };
  await expect(search(EXA_KEY)).rejects.toThrow("documented format: /results/0/text");
  body = { infoSnippets: "none" };
  await expect(readDocumentation(retrieval(), ["/a/b"], "q")).rejects.toThrow("documented format: /infoSnippets");
});

describe("clones", () => {
  function setUp(files) {
    const { root } = sandbox();
    const [repo, cache] = [repository(root, "kiln", files), cacheIn(root)];
    const get = (path, more = {}, githubBaseUrl = repo.githubBaseUrl) =>
      fetchRepository(
        { settings: { githubBaseUrl }, signal },
        { target: githubTarget(new URL(`https://github.com/acme/${path}`)), cache, ...more },
      );
    return { repo, cache, get };
  }
  const textOf = async (found) => (await found).sources.map(({ text }) => text).join();
  const pathOf = async (found) => (await found).notes.at(-1).match(/cloned at (.*)/)[1];

  test("branches with slashes, tags, commits, folders and files", async () => {
    const { repo, get } = setUp({ "README.md": "one", "src/a b.c": "code" });
    repo.git("tag", "v1");
    repo.commit({ "README.md": "two" });
    repo.git("checkout", "--quiet", "-b", "fix/vent");
    repo.commit({ "README.md": "three" });
    repo.git("checkout", "--quiet", "main");
    const paths = [
      "kiln.git",
      "kiln/tree/v1",
      `kiln/blob/${repo.first}/README.md`,
      "kiln/tree/fix/vent",
      "kiln/blob/fix/vent/src/a%20b.c",
      "kiln/tree/main/src",
    ];
    expect(await Promise.all(paths.map((path) => textOf(get(path))))).toEqual([
      "two",
      "one",
      "one",
      "three",
      "code",
      "./: a b.c",
    ]);
    await expect(get("kiln/tree/--upload-pack=x")).rejects.toThrow("no branch or tag");
    await expect(get("kiln/blob/main/absent")).rejects.toThrow("has no absent");
    for (const page of ["acme", "acme/kiln/issues/1", "topics/rust"])
      expect(githubTarget(new URL(`https://github.com/${page}`))).toBeUndefined();
  });

  test("the cache is private, shallow, reused until forced, and bounded", async () => {
    const { repo, cache, get } = setUp({ "README.md": "one", "noise.bin": randomBytes(300_000) });
    const first = await pathOf(get("kiln"));
    expect(existsSync(`${first}/.git/shallow`)).toBe(true);
    if (process.platform !== "win32") expect(statSync(cache.folder).mode & 0o777).toBe(0o700);
    repo.commit({ "README.md": "two" });
    expect([await textOf(get("kiln")), await textOf(get("kiln", { forcedAt: Date.now() }))]).toEqual(["one", "two"]);

    const second = await pathOf(get("kiln/tree/main", { cache: { ...cache, maxTotalMegabytes: 1 } }));
    expect([existsSync(first), existsSync(second)]).toEqual([false, true]);
    await expect(get("kiln", { cache: { ...cache, maxCloneMegabytes: 0.1 } })).rejects.toThrow("limit of 0.1 MB");
    expect(readdirSync(cache.folder)).toHaveLength(1);
  });

  test.each([
    ["an edit", (clone) => writeFileSync(join(clone, "README.md"), "mine")],
    ["an ignored file", (clone) => writeFileSync(join(clone, "src/notes.log"), "mine")],
    ["a removal", (clone) => rmSync(join(clone, "src/a.c"))],
    ["a new repository", (clone) => rmSync(join(clone, ".git"), { recursive: true })],
  ])("a clone with %s is neither replaced, evicted nor shown as the repository", async (_, work) => {
    const { cache, get } = setUp({ "README.md": "theirs", ".gitignore": "*.log", "src/a.c": "" });
    const first = await pathOf(get("kiln"));
    work(first);
    const files = readdirSync(first, { recursive: true });
    const full = { cache: { ...cache, maxTotalMegabytes: 0 } };
    for (const [path, more] of [["kiln"], ["kiln", { forcedAt: Date.now() + 1e6 }], ["kiln/tree/main", full]]) {
      const found = await get(path, more);
      expect(found.sources[0].text).toBe("theirs");
      expect(found.notes[0]).toContain(`${first} has changed files`);
    }
    expect(readdirSync(first, { recursive: true })).toEqual(files);
    expect(readdirSync(cache.folder)).toHaveLength(2);
  });

  test("a clone that was only looked at is replaced, also with the record of an earlier release", async () => {
    const { repo, get } = setUp({ "README.md": "one" });
    const first = await pathOf(get("kiln"));
    repo.git("-C", first, "status");
    const record = join(first, ".git/pi-stow.json");
    writeFileSync(record, JSON.stringify({ clonedAt: Date.now(), bytes: JSON.parse(readFileSync(record)).bytes }));
    expect(await pathOf(get("kiln", { forcedAt: Date.now() + 1 }))).toBe(first);
  });

  test("a clone that hangs is stopped at 120 s, and leaves nothing behind", async () => {
    const { cache, get } = setUp({ a: "" });
    let hasHungUp = false;
    const { origin } = await serve((_request, response) => {
      response.on("close", () => {
        hasHungUp = true;
      });
      vi.advanceTimersByTime(120_000);
    });
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    try {
      await expect(get("kiln", {}, origin)).rejects.toThrow("a clone is limited to 120 s");
    } finally {
      vi.useRealTimers();
    }
    await expect.poll(() => [hasHungUp, readdirSync(cache.folder)], { timeout: 30_000 }).toEqual([true, []]);
  });

  test("git never asks for a password", async () => {
    const { origin } = await serve((_request, response) =>
      response.writeHead(401, { "www-authenticate": "Basic" }).end(),
    );
    await expect(setUp({ a: "" }).get("kiln", {}, origin)).rejects.toThrow("is private");
  });
});

test("an abort stops the reading of a stored response", async () => {
  const [addon, store, reading] = [loadAddon(), { dir: sandbox().root }, new AbortController()];
  const responseId = await addon.saveWebResponse(store, [{ text: MANUAL_TEXT }]);
  const read = abortable(reading.signal, (cancellation) => {
    reading.abort();
    return addon.readWebResponse(store, { responseId, query: "damper" }, cancellation);
  });
  await expect(read).rejects.toThrow("aborted");
});

test("bytes are decoded as the HTML standard says, and as UTF-8 by default", async () => {
  const latin = (text) => Buffer.from(text, "latin1");
  const cases = [
    [Buffer.concat([latin("<meta charset=euc-kr>"), Buffer.from("c7d1b1db", "hex")]), "text/html", "한글"],
    [latin("<!-- <meta charset=koi8-r> --><meta charset=iso-8859-1>caf\xe9 \x80"), "text/html", "café €"],
    [latin(`<style>${" ".repeat(5_000)}</style><meta charset=latin1>caf\xe9`), undefined, "café"],
    [latin("<meta charset=koi8-r>caf\xe9"), 'text/html; Charset="latin1"', "café"],
    [latin("<p>caf\xc3\xa9 \xa9"), "text/html; charset=unknown", "café \ufffd"],
    [latin("\xff\xfeh\0i\0"), "text/plain; charset=latin1", "hi"],
    [Buffer.from("Write <meta charset=latin1> for é"), "text/plain", "Write <meta charset=latin1> for é"],
  ];
  for (const [bytes, contentType, text] of cases) expect((await extractPage(bytes, { contentType })).text).toBe(text);
  await expect(extractPage(Buffer.alloc(100e6))).rejects.toThrow("limit of 10 MB");
});

test("extractPage and brief serve Node scripts", async () => {
  const page = await extractPage(Buffer.from(manualPage()), { url: "https://a.test/docs/" });
  expect(page).toMatchObject({ title: "Kiln manual", text: expect.stringContaining("(https://a.test/docs/parts)") });
  const short = await brief(page, { question: "When do I open the damper?", maxCharacters: 300 });
  expect(short).toContain(FACT);
  expect(short.length).toBeLessThanOrEqual(300);
  expect(await brief(["one", "two"])).toBe("[S1] (3 chars)\none\n\n[S2] (3 chars)\ntwo");
  await expect(extractPage("<p>a", { signal: AbortSignal.abort() })).rejects.toThrow("aborted");
  await expect(brief("a", { maxCharacters: -1 })).rejects.toThrow("maxCharacters must be");
});
