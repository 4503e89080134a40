import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { TARGETS } from "../lib/platform.cjs";
import { projectRoot, sandbox } from "./support/pi.ts";
import { assistant, sessionText, user } from "./support/sessions.ts";

const read = (path) => readFileSync(join(projectRoot, path), "utf8");
const examples = [...read("docs/api.md").matchAll(/```(js|cjs|sh)\n(.*?)```\n\n```text\n(.*?)\n```/gs)]
  .map(([, language, code, printed]) => ({ language, code, printed }))
  .filter(({ language }) => language !== "sh" || process.platform !== "win32");

test.each(examples)("the manual's $language example prints $printed", ({ language, code, printed }) => {
  const box = sandbox();
  box.write("sessions/one.jsonl", sessionText([user("One rule: round money half to even."), assistant("Noted.")]));
  box.write(
    "test.log",
    `running 300 tests\n${Array.from({ length: 300 }, (_, n) => `test case_${n} ... ok\n`).join("")}`,
  );
  box.write("kiln.html", "<main><h1>Kiln</h1><p>Open the damper below 180 degrees.</p></main>");
  mkdirSync(join(box.cwd, "node_modules"));
  symlinkSync(projectRoot, join(box.cwd, "node_modules/pi-stow"), "junction");
  const env = { ...box.env, PI_STOW_ADDON: process.env.PI_STOW_ADDON };
  const cli = `pi-stow() { "${process.execPath}" node_modules/pi-stow/bin/pi-stow.js "$@"; }\n`;
  const [program, script] =
    language === "sh"
      ? ["bash", box.write("example.sh", cli + code)]
      : [process.execPath, box.write(language === "js" ? "example.mjs" : "example.cjs", code)];
  expect(execFileSync(program, [script], { cwd: box.cwd, env, encoding: "utf8" })).toContain(printed);
});

test("every example in the API page says what it prints", () => {
  expect(read("docs/api.md").match(/```(js|cjs|sh)\n/g)).toHaveLength(read("docs/api.md").match(/```text\n/g).length);
});

test("the README lists every page, and no link between pages is broken", () => {
  const pages = readdirSync(join(projectRoot, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`);
  expect(pages.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
  const links = ["README.md", ...pages].flatMap((page) =>
    [...read(page).matchAll(/\]\(([^):#]+)(?:#[^)]*)?\)/g)].map(([, target]) =>
      join(projectRoot, dirname(page), target),
    ),
  );
  expect(links.filter((path) => !existsSync(path))).toEqual([]);
});

test("the crate and the platform packages have the package's version", () => {
  const { version } = JSON.parse(read("package.json"));
  expect(read("Cargo.toml")).toContain(`\nversion = "${version}"`);
  for (const platform of Object.keys(TARGETS)) {
    expect(JSON.parse(read(`npm/${platform}/package.json`))).toMatchObject({ name: `pi-stow-${platform}`, version });
  }
});
