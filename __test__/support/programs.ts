import { spawnSync } from "node:child_process";

export const isInstalled = (program, versionFlag = "--version") => spawnSync(program, [versionFlag]).status === 0;
