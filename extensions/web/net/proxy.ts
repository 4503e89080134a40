// undici applies the proxy variables. It knows no ALL_PROXY, and none of curl's shorter spellings.

export type Env = Record<string, string | undefined>;

/** Each is empty if it is not set. */
export interface Route {
  proxy: string;
  noProxy: string;
}

/** The proxy for this URL's scheme, and the hosts that are reached without it. */
export function routeFor(url: URL, env: Env = process.env): Route {
  const variable = (name: string): string => (env[name.toLowerCase()] || env[name] || "").trim();
  const noProxy = variable("NO_PROXY");
  const name = [url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY", "ALL_PROXY"].find(variable);
  if (!name) return { proxy: "", noProxy };
  const proxy = variable(name)
    .replace(/^socks5h:/i, "socks5:")
    .replace(/^(?!.*:\/\/)/, "http://");
  if (/^(https?|socks5?):/i.test(proxy) && URL.canParse(proxy)) return { proxy, noProxy };
  // The value may hold a password, so the message leaves it out.
  throw new Error(`${name} is not an http, https or socks5 URL.`);
}
