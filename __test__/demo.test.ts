import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { projectRoot } from "./support/pi.ts";

test("the demo shows the context, a note, a checkpoint, a look-up, compaction beside the original, and the bill", () => {
  const shown = execFileSync(process.execPath, ["scripts/demo/main.ts"], { cwd: projectRoot, encoding: "utf8" });
  expect(shown).toMatch(/Context: about [\d,]+ tokens.*rates-2014\.csv/s);
  expect(shown).toMatch(
    /\[Checkpoint next.*history_note.*Checkpoint: about [\d,]+ → .*never touch rates-2019.*goes on from it.*pass 151/s,
  );
  expect(shown).toMatch(/history_get, for that line.*2014,700,EUR,USD,1\.0022/s);
  expect(shown).toMatch(/Original: [\d,]+ characters +│ The model received: [\d,]+ characters/);
  expect(shown).toMatch(/│ .*ERROR row 212/);
  expect(shown).toMatch(/\/stow stats.*\$\d/s);
});
