// On Windows pi runs bash, while models tend to write for cmd.exe.

/** Only at the start, where it cannot be quoted text. A bare `cd /d` is Git Bash's way to drive D. */
const CD_WITH_DRIVE =
  /^(\s*)cd[ \t]+\/d[ \t]+(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'&|;<>#][^"'&|;<>\n]*?))(?=[ \t]*(?:$|[&|;\n]|\s\d?>))/i;

/** Python writes to a pipe in the system's code page, and pi reads UTF-8. */
export const windowsEnv = (): NodeJS.ProcessEnv => ({ PYTHONIOENCODING: process.env.PYTHONIOENCODING ?? "utf-8" });

/** Turns cmd.exe's `cd /d C:\path` into what bash understands. */
export function fixForWindows(command: string): string {
  return command.replace(CD_WITH_DRIVE, (_all, indent: string, double?: string, single?: string, bare?: string) => {
    const path = (double ?? single ?? bare ?? "").replaceAll("\\", "/");
    return single === undefined ? `${indent}cd "${path}"` : `${indent}cd '${path}'`;
  });
}
