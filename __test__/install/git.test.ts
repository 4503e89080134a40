import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { projectRoot, sandbox } from "../support/pi.ts";
import { exec, expectWorkingInPi, freePort, outsideNpm, piInstall, serve, smoke } from "./support.ts";

// npm and cargo use the caches that the project's own set-up filled. The builds skip optimisation, for speed.
const env = {
  ...outsideNpm,
  npm_config_prefer_offline: "true",
  CARGO_TARGET_DIR: join(projectRoot, "target/install-test"),
  CARGO_PROFILE_RELEASE_OPT_LEVEL: "0",
  CARGO_PROFILE_RELEASE_LTO: "off",
};
let repository: string;
let url: string;

beforeAll(async () => {
  const folder = mkdtempSync(join(tmpdir(), "pi-stow-git-"));
  repository = join(folder, "owner/pi-stow.git");
  const files = await exec("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: projectRoot,
  });
  for (const path of files.split("\0").filter((path) => path && existsSync(join(projectRoot, path)))) {
    cpSync(join(projectRoot, path), join(repository, path));
  }
  const git = (...args) =>
    exec("git", ["-c", "user.name=test", "-c", "user.email=test@localhost", ...args], { cwd: repository });
  await git("init", "--quiet");
  await git("add", ".");
  await git("commit", "--quiet", "--no-gpg-sign", "--message", "The working tree");

  const port = await freePort();
  url = `git://127.0.0.1:${port}/owner/pi-stow.git`;
  const daemon = join((await git("--exec-path")).trim(), "git-daemon");
  const args = ["--listen=127.0.0.1", `--port=${port}`, "--export-all", `--base-path=${folder}`];
  const stop = await serve(daemon, args, () => git("ls-remote", url));
  return () => {
    stop();
    rmSync(folder, { recursive: true, force: true });
  };
});

test("pi install git: builds from source with plain cargo", async () => {
  const box = sandbox();
  await piInstall(box, `git:${url}`, { ...env, PI_CODING_AGENT_DIR: box.agentDir, PI_OFFLINE: "1" });
  await expectWorkingInPi(box, {});
});

test("npm install git+file: builds from source", async () => {
  const box = sandbox();
  box.write("package.json", { name: "users-project", private: true });
  await exec("npm", ["install", `git+${pathToFileURL(repository)}`], { cwd: box.cwd, env });
  expect(await exec(process.execPath, [smoke], { cwd: box.cwd, env: box.env })).toContain("works");
  await expectWorkingInPi(box, { extensions: [join(box.cwd, "node_modules/pi-stow")] });
});
