// Finds programs without starting one.
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The first of these file names in `ownFolder` or on the PATH. */
export function findProgram(names: string[], ownFolder = ""): string | undefined {
  // A relative entry would let a project supply the program.
  const folders = [ownFolder, ...(process.env.PATH ?? "").split(delimiter)].filter(isAbsolute);
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find(isProgram);
}

/** pi puts its own bin folder on the shell's PATH. */
export const findRtk = (agentDir: string): string | undefined =>
  findProgram([process.platform === "win32" ? "rtk.exe" : "rtk"], join(agentDir, "bin"));

/** On Windows, npm installs pi as a batch file. */
export const findPi = (): string | undefined =>
  findProgram(process.platform === "win32" ? ["pi.exe", "pi.cmd"] : ["pi"]);
