import type * as native from "./native.js" with { "resolution-mode": "import" };

export type StoreOptions = native.StoreOptions;

/** Replaces keys, tokens and passwords with `[REDACTED]`. */
export declare function redact(text: string): string;
