import type { Api, Credential, Model } from "@earendil-works/pi-ai";

/** Whether pi asks this model to keep its cache for long. A provider's `env` in auth.json comes before the process's. */
export function hasLongRetention(model: Pick<Model<Api>, "compat">, credential: Credential | undefined): boolean {
  const stored = credential?.type === "api_key" ? credential.env?.PI_CACHE_RETENTION : undefined;
  const isSupported = Reflect.get(model.compat ?? {}, "supportsLongCacheRetention") !== false;
  return isSupported && (stored || process.env.PI_CACHE_RETENTION) === "long";
}
