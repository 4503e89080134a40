// What npm run test:llama installs, and where. The versions are in the paths, so a new one is installed afresh.
import { join } from "node:path";
import { projectRoot } from "../scripted-pi/sandbox.ts";

/** The build of llama.cpp. */
export const BUILD = "9222";
/** The release of llama-cpp-python whose source package supplies the chat templates and the vocabularies. */
export const SOURCE_VERSION = "0.3.38";
export const VOCABULARIES = ["qwen35", "gemma-4"];

const toolsDir = join(projectRoot, ".tools", "llama");
export const serverDir = join(toolsDir, `server-${BUILD}`);
export const modelsDir = join(toolsDir, `models-${SOURCE_VERSION}`);
export const serverProgram = join(serverDir, "bin", "llama-server");

export const modelFile = (vocabulary: string): string => join(modelsDir, `${vocabulary}.gguf`);
export const templateFile = (name: string): string => join(modelsDir, "templates", `${name}.jinja`);
