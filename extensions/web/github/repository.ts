// A GitHub URL to a clone's path, its tree and the files that bear on the question.
import { abortable, loadAddon } from "../../../lib/addon.cjs";
import type { Found, Retrieval } from "../call.ts";
import { withDeadline } from "../net/deadline.ts";
import { type Cache, cloned, prepare } from "./cache.ts";
import { git } from "./git.ts";
import type { Target } from "./target.ts";

const DEADLINE_MS = 120_000;
/** A branch's name is looked for among this many segments of the URL. */
const MAX_REF_SEGMENTS = 8;

export interface RepositoryRequest {
  target: Target;
  cache: Cache;
  question?: string;
  /** Use no clone made before this time. */
  forcedAt?: number;
  /** The cache goes when pi ends. */
  isTemporary?: boolean;
}

interface Place {
  /** As in the URL, and as git fetches it. */
  name: string;
  ref: string;
  path: string;
}

async function locate(remote: string, rest: string[], cache: Cache, signal: AbortSignal): Promise<Place> {
  const [first = "HEAD"] = rest;
  if (/^(HEAD|[0-9a-f]{40})$/.test(first)) return { name: first, ref: first, path: rest.slice(1).join("/") };

  const places = rest.slice(0, MAX_REF_SEGMENTS).flatMap((_, index) => {
    const name = rest.slice(0, index + 1).join("/");
    const path = rest.slice(index + 1).join("/");
    const refs = name.startsWith("refs/") ? [name] : [`refs/heads/${name}`, `refs/tags/${name}`];
    return refs.map((ref) => ({ name, ref, path }));
  });
  await prepare(cache);
  const listing = await git(
    ["ls-remote", "--heads", "--tags", "--", remote, "HEAD", ...places.map(({ ref }) => ref)],
    cache.folder,
    signal,
  );
  const known = new Set(listing.split("\n").map((line) => line.split("\t")[1]));
  const place = places.find(({ ref }) => known.has(ref));
  if (!place) throw new Error(`The repository has no branch or tag ${first}. A commit needs all 40 digits.`);
  return place;
}

/** Clones, or reuses a clone, and reads the place that the URL names. */
export function fetchRepository(retrieval: Retrieval, request: RepositoryRequest): Promise<Found> {
  const { target, cache, question, forcedAt } = request;
  const { owner, repo, rest } = target;
  const remote = `${retrieval.settings.githubBaseUrl.replace(/\/+$/, "")}/${owner}/${repo}.git`;
  return withDeadline(retrieval.signal, DEADLINE_MS, "a clone", async (signal) => {
    const { name, ref, path } = await locate(remote, rest, cache, signal);
    const { path: root, spared } = await cloned({ remote, ref, label: `${owner}-${repo}` }, cache, signal, forcedAt);
    const { tree, files } = await abortable(signal, (cancellation) =>
      loadAddon().readClone(root, path, question, cancellation),
    );

    const home = `https://github.com/${owner}/${repo}`;
    const sources = files.map(({ path, ...file }) => ({ ...file, title: path, url: `${home}/blob/${name}/${path}` }));
    const heading = `${owner}/${repo} is cloned at ${root}\nTree${path && ` at ${path}`}:`;
    const notices = spared.map(
      (clone) => `The earlier clone at ${clone} has changed files, so it stays until it is deleted.`,
    );
    if (request.isTemporary)
      notices.push("This pi keeps no session, so the clone and any work in it will be deleted when pi ends.");
    if (sources.length) return { sources, notes: [...notices, `${heading}\n${tree}`] };
    return { sources: [{ title: "Tree", url: home, text: tree, isPlain: true }], notes: [...notices, heading] };
  });
}
