let loading: Promise<unknown> = Promise.resolve();

/**
 * Loads a module on first use, to keep pi's start quick. Use this and never a bare `import()`:
 * when two imports overlap, as parallel tool calls make them, pi's loader hands the second a
 * module that has not finished running. So loads take turns.
 */
export function lazy<Module>(load: () => Promise<Module>): () => Promise<Module> {
  let loaded: Promise<Module> | undefined;
  return () => {
    if (!loaded) {
      loaded = loading.then(load);
      loading = loaded.catch(() => undefined);
    }
    return loaded;
  };
}
