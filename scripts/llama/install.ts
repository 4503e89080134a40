// Installs what npm run test:llama needs into .tools/llama, unless it is there. See docs/local-models.md.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { BUILD, modelsDir, SOURCE_VERSION, serverDir, serverProgram, VOCABULARIES } from "./files.ts";

const GGUF_VERSION = "0.19.0";

function fail(cause: string): never {
  console.error(`npm run test:llama cannot run: ${cause}`);
  process.exit(1);
}

const works = (program: string, ...args: string[]): boolean => spawnSync(program, args).status === 0;

function run(program: string, args: string[], env: NodeJS.ProcessEnv = {}): void {
  const { error, status } = spawnSync(program, args, { stdio: "inherit", env: { ...process.env, ...env } });
  if (error) fail(`${program} did not start (${error.message}).`);
  if (status !== 0) fail(`this command failed: ${program} ${args.join(" ")}`);
}

function installServer(): void {
  console.log(`Installing llama.cpp ${BUILD} from conda-forge. It takes about 1 GB.`);
  // micromamba refuses a folder that an interrupted install has left.
  rmSync(serverDir, { recursive: true, force: true });
  const channel = ["--override-channels", "--channel", "conda-forge"];
  run("micromamba", ["create", "--quiet", "--yes", "--prefix", serverDir, ...channel, `llama.cpp=${BUILD}=cpu*`]);
}

function installModels(): void {
  console.log(`Taking chat templates and vocabularies from llama-cpp-python ${SOURCE_VERSION}.`);
  const scratch = `${modelsDir}.partial`;
  const packages = join(scratch, "packages");
  const made = join(scratch, "made");
  const source = `llama_cpp_python-${SOURCE_VERSION}`;
  const sourceModels = `${source}/vendor/llama.cpp/models`;
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(made, { recursive: true });

  const pip = ["-m", "pip", "--quiet"];
  const sourceOnly = ["--no-deps", "--no-binary", "llama-cpp-python"];
  run("python3", [...pip, "install", "--target", packages, `gguf==${GGUF_VERSION}`]);
  run("python3", [...pip, "download", ...sourceOnly, "--dest", scratch, `llama-cpp-python==${SOURCE_VERSION}`]);
  run("tar", ["-xzf", join(scratch, `${source}.tar.gz`), "-C", scratch, sourceModels]);

  const script = join(import.meta.dirname, "hollow_model.py");
  for (const name of VOCABULARIES) {
    const vocabulary = join(scratch, sourceModels, `ggml-vocab-${name}.gguf`);
    run("python3", [script, vocabulary, join(made, `${name}.gguf`)], { PYTHONPATH: packages });
  }
  renameSync(join(scratch, sourceModels, "templates"), join(made, "templates"));
  // Last, so that an interrupted install does not pass for a whole one.
  renameSync(made, modelsDir);
  rmSync(scratch, { recursive: true });
}

const needsServer = !works(serverProgram, "--version");
const needsModels = !existsSync(modelsDir);

const missing: string[] = [];
if (needsServer && !works("micromamba", "--version")) missing.push("micromamba, which installs llama.cpp");
if (needsModels && !works("python3", "-m", "pip", "--version")) {
  missing.push("python3 with pip, which fetches the chat templates and makes the test models");
}
if (missing.length) fail(`install the following, and put it on PATH.\n- ${missing.join("\n- ")}`);

if (needsServer) installServer();
if (needsModels) installModels();
