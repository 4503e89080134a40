export const noticesOf = (pi, from = 0) =>
  pi.events.slice(from).flatMap((event) => (event.method === "notify" ? [event.message] : []));

export const footerOf = (pi) => pi.events.findLast((event) => event.statusKey === "stow")?.statusText;

/** Runs a slash command in RPC mode, and returns what it told the user. */
export async function slash(pi, message) {
  const from = pi.events.length;
  await pi.send({ type: "prompt", message });
  await pi.waitFor((event) => event.method === "notify", from);
  return noticesOf(pi, from).join("\n");
}
