/** Runs `work` with a signal that also aborts after `ms`, and rejects as soon as either happens. */
export async function withDeadline<T>(
  outer: AbortSignal,
  ms: number,
  what: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  outer.throwIfAborted();
  const inner = new AbortController();
  const { signal } = inner;
  const forward = (): void => inner.abort(outer.reason);
  const timer = setTimeout(() => inner.abort(new Error(`Timed out: ${what} is limited to ${ms / 1000} s.`)), ms);
  outer.addEventListener("abort", forward);
  try {
    // A DNS look-up cannot be aborted, so do not wait for it.
    const aborted = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    return await Promise.race([aborted, work(signal)]);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener("abort", forward);
  }
}
