// Shallow clones, kept in a folder that only the user can read. One that was worked in is never removed.
import { createHash, randomUUID } from "node:crypto";
import { lstat, mkdir, mkdtemp, readdir, readFile, rename, rm, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Static, Type } from "typebox";
import { matching } from "../net/reply.ts";
import { git } from "./git.ts";

/** An older clone is made again, so that it shows the repository of today. */
const FRESH_MS = 60 * 60_000;
/** No clone takes this long, so an older draft is from a pi that was killed. */
const ABANDONED_MS = 30 * 60_000;
const SIZE_CHECK_MS = 500;
const DRAFT_PREFIX = ".draft-";

export interface Cache {
  folder: string;
  maxCloneMegabytes: number;
  maxTotalMegabytes: number;
}

export interface Checkout {
  remote: string;
  /** What to fetch: `HEAD`, a ref or a commit. */
  ref: string;
  /** Makes the folder's name readable. */
  label: string;
}

export interface Clone {
  path: string;
  /** Clones that would have been replaced or evicted, had their files not been changed. */
  spared: string[];
}

export const cacheIn = (dataDir: string): Cache => ({
  folder: join(dataDir, "clones", "v1"),
  maxCloneMegabytes: 500,
  maxTotalMegabytes: 2_000,
});

const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });

const CloneRecord = Type.Object({
  clonedAt: Type.Number(),
  bytes: Type.Number(),
  /** The latest modification time among its files when git had finished. Older records lack it. */
  writtenAt: Type.Optional(Type.Number()),
});

const recordPath = (clone: string): string => join(clone, ".git", "pi-stow.json");

/** A clone's record. The file's modification time is the clone's last use. */
async function recordOf(clone: string): Promise<Required<Static<typeof CloneRecord>> & { usedAt: number }> {
  const path = recordPath(clone);
  const [text, stats] = await Promise.all([readFile(path, "utf8"), lstat(path)]).catch(() => [] as const);
  const { clonedAt = 0, bytes = 0, writtenAt = clonedAt } = matching(CloneRecord, text ?? "") ?? {};
  return { clonedAt, bytes, writtenAt, usedAt: stats?.mtimeMs ?? 0 };
}

/** Files come and go while git runs, so a missing one counts as nothing. */
async function bytesIn(path: string): Promise<number> {
  const stats = await lstat(path).catch(() => undefined);
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  const names = await readdir(path).catch(() => []);
  const sizes = await Promise.all(names.map((name) => bytesIn(join(path, name))));
  return sizes.reduce((total, size) => total + size, 0);
}

/**
 * The latest modification time in a working tree. Folders count, which shows a file that was removed. Git's own
 * files do not, since `git status` writes to them.
 */
async function lastWriteIn(path: string): Promise<number> {
  const stats = await lstat(path).catch(() => undefined);
  if (!stats?.isDirectory()) return stats?.mtimeMs ?? 0;
  const names = (await readdir(path).catch(() => [])).filter((name) => name !== ".git");
  const times = await Promise.all(names.map((name) => lastWriteIn(join(path, name))));
  return times.reduce((latest, time) => Math.max(latest, time), stats.mtimeMs);
}

/** Asks the files and not git, which would overlook ignored files and work that was committed or stashed. */
async function isWorkedIn(clone: string): Promise<boolean> {
  return (await lastWriteIn(clone)) > (await recordOf(clone)).writtenAt;
}

/** Moves the clone aside first: half of one would look worked in. */
async function discard(clone: string, { folder }: Cache): Promise<void> {
  const bin = join(folder, DRAFT_PREFIX + randomUUID());
  await rename(clone, bin).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
  });
  await remove(bin);
}

/** Clones into `draft`, watching its size, and returns that size. */
async function fill(draft: string, { remote, ref }: Checkout, cache: Cache, outer: AbortSignal): Promise<number> {
  const watch = new AbortController();
  const signal = AbortSignal.any([outer, watch.signal]);
  const measure = async (): Promise<number> => {
    const bytes = await bytesIn(draft);
    if (bytes <= cache.maxCloneMegabytes * 1e6) return bytes;
    throw new Error(
      `The repository is over the limit of ${cache.maxCloneMegabytes} MB a clone. Fetch single files by their raw URL.`,
    );
  };
  const keepMeasuring = async (): Promise<void> => {
    for (;;) await sleep(SIZE_CHECK_MS, undefined, { signal }).then(measure);
  };
  keepMeasuring().catch((error: unknown) => watch.abort(error));
  try {
    await git(["init", "--quiet", "--template="], draft, signal);
    await git(
      ["fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", remote, ref],
      draft,
      signal,
    );
    await git(["checkout", "--quiet", "--detach", "FETCH_HEAD"], draft, signal);
    return await measure();
  } finally {
    watch.abort();
  }
}

/** Removes the least recently used clones past the total limit, and returns those that it spared. */
async function evict(cache: Cache, keep: string): Promise<string[]> {
  const clones = [];
  for (const name of await readdir(cache.folder)) {
    const path = join(cache.folder, name);
    if (!name.startsWith(DRAFT_PREFIX)) clones.push({ path, ...(await recordOf(path)) });
    else if (Date.now() - (await lstat(path)).mtimeMs > ABANDONED_MS) await remove(path);
  }
  const spared: string[] = [];
  let bytes = 0;
  for (const clone of clones.sort((left, right) => right.usedAt - left.usedAt)) {
    bytes += clone.bytes;
    if (bytes <= cache.maxTotalMegabytes * 1e6 || clone.path === keep) continue;
    if (await isWorkedIn(clone.path)) spared.push(clone.path);
    else await discard(clone.path, cache);
  }
  return spared;
}

/** The first of `base`, `base-2` and so on that nobody has worked in. */
async function untouched(base: string): Promise<Clone> {
  const spared: string[] = [];
  let path = base;
  while (await isWorkedIn(path)) {
    spared.push(path);
    path = `${base}-${spared.length + 1}`;
  }
  return { path, spared };
}

async function obtain(
  base: string,
  checkout: Checkout,
  cache: Cache,
  notBefore: number,
  signal: AbortSignal,
): Promise<Clone> {
  const isFresh = async ({ path }: Clone): Promise<boolean> => (await recordOf(path)).clonedAt >= notBefore;
  let clone = await untouched(base);
  if (await isFresh(clone)) {
    await utimes(recordPath(clone.path), new Date(), new Date());
    return clone;
  }
  const draft = await mkdtemp(join(cache.folder, DRAFT_PREFIX));
  try {
    const bytes = await fill(draft, checkout, cache, signal);
    const record = { clonedAt: Date.now(), bytes, writtenAt: await lastWriteIn(draft) };
    await writeFile(recordPath(draft), JSON.stringify(record));
    // Meanwhile work may have begun in the old clone, or another pi may have finished a new one and be reading it.
    clone = await untouched(base);
    if (await isFresh(clone)) return clone;
    await discard(clone.path, cache);
    await rename(draft, clone.path).catch(async (error: unknown) => {
      if (!(await isFresh(clone))) throw error;
    });
  } finally {
    await remove(draft);
  }
  // Failing to tidy up, as when another pi does it first, does not spoil this clone.
  const overLimit = await evict(cache, clone.path).catch(() => []);
  return { path: clone.path, spared: [...new Set([...clone.spared, ...overLimit])] };
}

/** Makes the cache's folder. */
export async function prepare(cache: Cache): Promise<void> {
  await mkdir(cache.folder, { recursive: true, mode: 0o700 });
}

const turns = new Map<string, Promise<unknown>>();

/**
 * An unchanged clone made in the last hour, or after `forcedAt` if that is given. Calls for one
 * clone take turns, so several URLs in one repository share it.
 */
export async function cloned(checkout: Checkout, cache: Cache, signal: AbortSignal, forcedAt?: number): Promise<Clone> {
  const digest = createHash("sha256").update(`${checkout.remote}\n${checkout.ref}`).digest("hex");
  const path = join(cache.folder, `${checkout.label.slice(0, 60)}-${digest.slice(0, 10)}`);
  const turn = Promise.allSettled([turns.get(path)])
    .then(() => prepare(cache))
    .then(() => obtain(path, checkout, cache, forcedAt ?? Date.now() - FRESH_MS, signal));
  turns.set(path, turn);
  try {
    return await turn;
  } finally {
    if (turns.get(path) === turn) turns.delete(path);
  }
}
