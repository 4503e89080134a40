/** First path segments that are GitHub's own pages, not owners. */
const SITE_PAGES = new Set(
  `about account advisories apps codespaces collections contact customer-stories enterprise enterprises events explore
  features issues login marketplace notifications orgs organizations pricing pulls readme resources search security
  settings site solutions sponsors stars topics trending user-attachments users`.split(/\s+/),
);

export interface Target {
  owner: string;
  repo: string;
  /** A ref, then a path. A ref may hold slashes, so only the repository can tell where it ends. */
  rest: string[];
}

function decoded(segment: string): string[] {
  let parts: string[];
  try {
    parts = decodeURIComponent(segment).split("/");
  } catch {
    throw new Error("The GitHub URL has a malformed % escape.");
  }
  if (parts.some((part) => /^\.{0,2}$|[\\\p{Cc}]/u.test(part))) {
    throw new Error("The GitHub URL has a path that leads outside the repository.");
  }
  return parts;
}

/** `undefined` unless this is a repository, tree or blob URL. */
export function githubTarget(url: URL): Target | undefined {
  if (!/^(www\.)?github\.com$/.test(url.host)) return undefined;
  const segments = url.pathname.split("/").filter(Boolean).flatMap(decoded);
  const [owner = "", name = "", view, ...rest] = segments;
  const repo = name.replace(/\.git$/, "");
  const isRepository = /^\w[\w-]*$/.test(owner) && /^(?!\.+$)[\w.-]+$/.test(repo) && !SITE_PAGES.has(owner);
  return isRepository && [undefined, "tree", "blob"].includes(view) ? { owner, repo, rest } : undefined;
}
