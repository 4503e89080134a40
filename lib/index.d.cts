import type * as native from "./native.js" with { "resolution-mode": "import" };

export type StoreOptions = native.StoreOptions;

export type Hit = native.Hit;
export type SearchResult = native.SearchResult;
export type GetResult = native.GetResult;

export interface SearchOptions extends Omit<native.SearchOptions, "since" | "until"> {
  /** Only entries from this time on. */
  since?: string | number | Date;
  /** Only entries before this time. */
  until?: string | number | Date;
  signal?: AbortSignal;
}

export interface GetOptions extends native.GetOptions {
  signal?: AbortSignal;
}

/** Ranks the entries of pi sessions against a query, off the JavaScript thread. */
export declare function searchHistory(options: SearchOptions): Promise<SearchResult>;

/** Fetches an entry or a stowed original, a page at a time. */
export declare function getHistory(options: GetOptions): Promise<GetResult>;

/** Replaces keys, tokens and passwords with `[REDACTED]`. */
export declare function redact(text: string): string;

export type CompactResult = native.CompactResult;
export interface CompactOptions extends Omit<native.CompactRequest, "store"> {
  /** Where the original is kept; by default, pi-stow's own store. `false` is a dry run that writes nothing. */
  store?: StoreOptions | false;
  signal?: AbortSignal;
}

/** Compacts a command's output. `getHistory` returns the original by its `handle`. */
export declare function compact(options: CompactOptions): Promise<CompactResult>;
