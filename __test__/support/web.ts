// Loopback stand-ins for sites, Exa, Context7 and GitHub. The services answer 400 to a request
// that breaks their documented contract.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import { writeIn } from "../../scripts/scripted-pi/sandbox.ts";
import { NOWHERE } from "./pi.ts";

export const EXA_KEY = "exa-test-0123456789";
export const CONTEXT7_KEY = "ctx7sk-test-0123456789";
export const ALLOW = { PI_STOW_ALLOW_HOSTS: "127.0.0.1" };

export const fetchStep = (args) => ({ tool: "fetch_content", args });
export const responseIdIn = (result) => result.match(/responseId: (\w+)/)?.[1];
export const readStep = (brief, args = {}) => ({
  tool: "get_search_content",
  args: { responseId: responseIdIn(brief), ...args },
});

export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

export async function serve(handle) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const url = new URL(request.url, "http://127.0.0.1");
    const seen = { url, method: request.method, headers: request.headers, json: body ? JSON.parse(body) : undefined };
    requests.push(seen);
    handle(seen, response);
  });
  const port = await listen(server);
  return { server, port, origin: `http://127.0.0.1:${port}`, requests };
}

/** A route is HTML, or a function that answers. */
export const site = (routes) =>
  serve((request, response) => {
    const route = routes[request.url.pathname];
    if (typeof route === "function") route(response, request);
    else response.writeHead(route ? 200 : 404, { "content-type": "text/html" }).end(route);
  });

export const redirect = (location) => (response) => response.writeHead(302, { location }).end();
export const sendJson = (response, status, body, headers = {}) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

const chapters = (count, format) =>
  Array.from({ length: count }, (_, n) =>
    format(
      `Chapter ${n}`,
      `Shelf ${n} of the kiln holds greenware until it is bone dry, which takes some days in winter.`,
    ),
  ).join("");

export const FACT = "Open the damper once the chamber is below 180 degrees.";
export const MANUAL_TEXT = `# Kiln\n\n${chapters(150, (title, body) => `## ${title}\n\n${body}\n\n`)}## Cooling\n\n${FACT}`;
export const manualPage = (count = 150) =>
  `<title>Kiln manual</title><nav><a href="/">Site menu</a></nav><main><h1>Kiln</h1><p>A kiln fires clay.</p>` +
  `${chapters(count, (title, body) => `<h2>${title}</h2><p>${body}</p>`)}<h2>Cooling</h2><p>${FACT}</p>` +
  `<pre class="language-sh">kiln vent --slow</pre><h2>Repairs</h2><p>See <a href="parts">the parts list</a>.</p></main>`;

const only = (object, names) => Object.keys(object).every((name) => names.split(" ").includes(name));
const FILTERS = "query numResults includeDomains excludeDomains startPublishedDate";

function searchReply({ query, numResults }) {
  const result = (n) => ({
    ...{ id: `${n}`, url: `https://site${n}.test/${encodeURIComponent(query)}`, title: n ? `Result ${n}` : null },
    ...(n === 1
      ? { highlights: ["A damper controls the draught."] }
      : { text: n ? `Notes on ${query}.` : MANUAL_TEXT }),
  });
  return {
    requestId: "r",
    results: query === "nothing" ? [] : Array.from({ length: numResults }, (_, n) => result(n)),
  };
}

function exaRest({ url, headers, json }, response, firstTry) {
  const fail = (status, tag, more) =>
    sendJson(response, status, { requestId: "r", tag, error: `for ${headers["x-api-key"]}` }, more);
  if (headers["x-api-key"] !== EXA_KEY) return fail(401, "INVALID_API_KEY");
  if (url.pathname === "/contents") {
    if (!only(json, "urls text")) return fail(400, "INVALID_REQUEST_BODY");
    const [id] = json.urls;
    if (id.includes("locked"))
      return sendJson(response, 200, {
        results: [],
        statuses: [{ id, status: "error", error: { tag: "CRAWL_HTTP_403" } }],
      });
    return sendJson(response, 200, {
      results: [{ id, url: id, title: "Paper", text: FACT }],
      statuses: [{ id, status: "success" }],
    });
  }
  const isValid =
    url.pathname === "/search" &&
    only(json, `${FILTERS} objective type contents`) &&
    only(json.contents, "text highlights");
  if (!isValid || !(json.numResults >= 1 && json.numResults <= 100)) return fail(400, "INVALID_REQUEST_BODY");
  if (json.query === "broke") return fail(402, "NO_MORE_CREDITS");
  if (json.query === "down") return fail(503, "SERVICE_OVERLOADED", { "retry-after": "0" });
  if (json.query === "busy" && firstTry) return fail(429, "RATE_LIMIT_EXCEEDED", { "retry-after": "1" });
  sendJson(response, 200, searchReply(json));
}

function exaKeyless({ url, headers, json }, response) {
  const { name, arguments: args } = json.params;
  const isValid = json.jsonrpc === "2.0" && json.method === "tools/call" && url.searchParams.get("tools") === name;
  if (!isValid || headers.accept !== "application/json, text/event-stream") return sendJson(response, 400, {});
  const answer = (text, isError) => {
    const message = { jsonrpc: "2.0", id: json.id, result: { content: [{ type: "text", text }], isError } };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: {"method":"ping"}\n\nevent: message\ndata: ${JSON.stringify(message)}\n\n`);
  };
  if (name === "web_fetch_exa") {
    const [page] = args.urls;
    return page.includes("locked") ? answer("Rate limit exceeded", true) : answer(`# Paper\nURL: ${page}\n\n${FACT}`);
  }
  if (!only(args, `${FILTERS} enableHighlights textMaxCharacters`)) return sendJson(response, 400, {});
  if (args.query === "spent")
    return sendJson(
      response,
      429,
      { id: null, error: { code: -32000, message: "Too many" } },
      { "retry-after": "3600" },
    );
  return args.query === "upstream" ? answer("Rate limit exceeded", true) : answer(JSON.stringify(searchReply(args)));
}

function context7({ url, headers }, response) {
  const { libraryName, libraryId, query, type } = Object.fromEntries(url.searchParams);
  const fail = (status, error, more, head) =>
    sendJson(response, status, { error, message: `It is ${error}.`, ...more }, head);
  if (headers.authorization && headers.authorization !== `Bearer ${CONTEXT7_KEY}`) return fail(401, "invalid_api_key");
  if (!query || query.length > 500) return fail(400, "validation_error");
  if (url.pathname === "/api/v2/libs/search") {
    const results = [{}, { id: "/acme/huge" }, { id: "/acme/old" }, { id: "/other/kiln" }];
    return libraryName === "kiln" ? sendJson(response, 200, { results }) : fail(404, "no_libraries_found");
  }
  if (url.pathname !== "/api/v2/context" || type !== "json") return fail(400, "validation_error");
  if (libraryId === "/acme/huge") return fail(422, "library_too_large");
  if (libraryId === "/acme/old") return fail(301, "library_redirected", { redirectUrl: "/acme/kiln" });
  if (libraryId === "/acme/loop") return fail(301, "library_redirected", { redirectUrl: libraryId });
  if (libraryId === "/acme/new") return fail(202, "library_not_finalized", {}, { "retry-after": "0" });
  if (libraryId === "/acme/spent") return fail(429, "rate_limit_exceeded", {}, { "retry-after": "900" });
  if (libraryId === "/acme/empty") return response.end();
  const codeList = [{ language: "js", code: "kiln.vent();" }];
  sendJson(response, 200, {
    codeSnippets: [
      { codeTitle: "Venting", codeDescription: "Opens the damper.", codeId: "https://kiln.test/api", codeList },
    ],
    infoSnippets: [{ content: FACT, pageId: "https://kiln.test/guide", breadcrumb: "Guide > Cooling" }],
  });
}

export const serviceSettings = (origin) => ({
  exaBaseUrl: origin,
  exaKeylessUrl: `${origin}/mcp`,
  context7BaseUrl: `${origin}/api`,
});

/** Exa, keyless Exa and Context7 on one port. The query or library id chooses the behaviour. */
export async function services() {
  const server = await serve((request, response) => {
    const { url, method, headers, json } = request;
    if (url.pathname.startsWith("/api/"))
      return method === "GET" ? context7(request, response) : sendJson(response, 400, {});
    if (method !== "POST" || headers["content-type"] !== "application/json") return sendJson(response, 400, {});
    if (url.pathname === "/mcp") return exaKeyless(request, response);
    exaRest(request, response, server.requests.filter((earlier) => earlier.json?.query === json.query).length === 1);
  });
  return { ...server, web: serviceSettings(server.origin) };
}

/** A local repository that stands in for github.com/acme/`name`. */
export function repository(root, name, files) {
  const folder = join(root, "github", "acme", `${name}.git`);
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: folder, encoding: "utf8" }).trim();
  const commit = (changed) => {
    for (const [path, content] of Object.entries(changed)) writeIn(folder, path, content);
    if (!existsSync(join(folder, ".git"))) git("init", "--quiet", "--initial-branch=main", "--template=");
    git("add", "--all");
    git("commit", "--quiet", "--message=change");
    return git("rev-parse", "HEAD");
  };
  const first = commit(files);
  const githubBaseUrl = pathToFileURL(join(root, "github")).href;
  // The settings take only http URLs, so under pi it is git that turns the sandbox's closed port into this folder.
  const env = {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.${githubBaseUrl}.insteadOf`,
    GIT_CONFIG_VALUE_0: NOWHERE,
  };
  return { folder, git, commit, first, githubBaseUrl, env };
}
