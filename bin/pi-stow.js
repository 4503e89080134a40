#!/usr/bin/env node
// The CLI shares TypeScript modules with the extension, so it loads them as pi does: Node 20 cannot.
import { createJiti } from "jiti";

await createJiti(import.meta.url).import("./cli/main.ts");
