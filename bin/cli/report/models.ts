// The installed pi's entries for models: its catalogue, its later downloads of it, and the user's models.json.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type * as Pi from "@earendil-works/pi-coding-agent";
import type { ModelEntry } from "../../../lib/native.js";
import { findPi } from "../../../lib/programs.ts";
import { hasLongRetention } from "../../../lib/retention.ts";
import { warn } from "../terminal.ts";

const PACKAGE = "@earendil-works/pi-coding-agent";
/** pi's least Node. On an older one, importing it ends the process with an error that cannot be caught. */
const LEAST_NODE = "22.19";

/** The module of the package that the `pi` on the PATH belongs to. A compiled pi has none. */
function piModule(): string | undefined {
  const program = findPi();
  const folders = program ? createRequire(realpathSync(program)).resolve.paths(PACKAGE) : [];
  return folders?.map((folder) => join(folder, PACKAGE, "dist/index.js")).find(existsSync);
}

/** pi itself reports a damaged file, and goes on without it. */
function readJson(path: string) {
  try {
    return JSON.parse(readFileSync(path, "utf8").trim()) ?? {};
  } catch {
    return {};
  }
}

async function entriesOf(pi: typeof Pi): Promise<ModelEntry[]> {
  const downloaded = readJson(join(pi.getAgentDir(), "models-store.json"));
  const nothing = async (): Promise<undefined> => undefined;
  // With these stores pi writes no file, takes no lock and sees no key.
  const runtime = await pi.ModelRuntime.create({
    credentials: { read: nothing, list: async () => [], modify: nothing, delete: nothing },
    modelsStore: { read: async (provider) => downloaded[provider], write: nothing, delete: nothing },
    refreshOnCreate: false,
  });
  await runtime.refresh({ providers: Object.keys(downloaded), allowNetwork: false });
  const { cacheWarming } = readJson(join(pi.getAgentDir(), "settings.json"));
  return runtime.getProviders().flatMap(({ id: provider }) => {
    const credential = pi.readStoredCredential(provider);
    return runtime.getModels(provider).map(({ id, cost, promptCache, contextWindow, compat }) => {
      const longRetention = hasLongRetention({ compat }, credential);
      return { id, provider, cost, promptCache, contextWindow, longRetention, cacheWarming };
    });
  });
}

/** Empty where pi is not installed or cannot run, so that the built-in prices apply. */
export async function installedModels(): Promise<ModelEntry[]> {
  if (process.versions.node.localeCompare(LEAST_NODE, "en", { numeric: true }) < 0) return [];
  const path = piModule();
  try {
    return path ? await entriesOf(await import(pathToFileURL(path).href)) : [];
  } catch (error) {
    warn(`pi's prices could not be read, so the built-in ones apply (${(error as Error).message}).`);
    return [];
  }
}
