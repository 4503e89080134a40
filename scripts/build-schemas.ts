// Writes what comes from the TypeBox schemas in lib/schemas. The checks are compiled ahead of time because TypeBox
// takes longer to load than the CLI takes to run, and is there only inside pi. The results are committed, since an
// install from git has no devDependencies.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { type TSchema, Type } from "typebox";
import { Build } from "typebox/schema";
import { Value } from "typebox/value";
import { ARGUMENTS, FUNCTIONS, RESULTS } from "../lib/schemas/api.ts";
import { settings } from "../lib/schemas/settings.ts";

/** The keywords that the generators read. lib/schemas/kinds.ts explains our own. */
interface Schema {
  type?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: boolean;
  anyOf?: Schema[];
  items?: Schema;
  enum?: string[];
  const?: unknown;
  title?: string;
  description?: string;
  default?: unknown;
  name?: string;
  expects?: string;
  tsType?: string;
}

const HEADER = `// Generated from lib/schemas by npm run build. Do not edit.
// biome-ignore-all format: generated
// biome-ignore-all lint: generated`;

const isGroup = (schema: Schema): boolean => schema.additionalProperties === false;
const fieldsOf = (schema: Schema): [string, Schema][] => Object.entries(schema.properties ?? {});
const block = (lines: string[]): string => `{\n${lines.join("\n").replace(/^/gm, "  ")}\n}`;

/** TypeBox's code for a check, with its patterns written in. */
function checkOf(schema: TSchema): string {
  const built = Build(schema);
  const [check = ""] = built.Functions();
  if (/\b(Guard|Hashing)\./.test(check)) throw new Error(`This check would need TypeBox at run time: ${check}`);
  return check
    .replace(/^const \w+ = /, "")
    .replace(/External\[(\d+)\]/g, (_, index) => String(built.External().variables[index]));
}

/** A `Field` of lib/schemas/field.d.cts. A group's keys are checked one by one, so that an error can name its key. */
function compiled(schema: Schema, keywords: (keyof Schema)[]): string {
  const forms = schema.anyOf ?? [schema];
  const group = forms.find(isGroup);
  const check = checkOf(group ? Type.Union(forms.filter((form) => form !== group)) : schema);
  const facts = keywords
    .filter((key) => schema[key] !== undefined)
    .map((key) => `${key}: ${JSON.stringify(schema[key])}`);
  const fields = group && fieldsOf(group).map(([name, field]) => `${name}: ${compiled(field, keywords)},`);
  const members = fields ? [`required: ${JSON.stringify(group.required ?? [])}`, `fields: ${block(fields)}`] : [];
  return `{ ${[...facts, `accepts: ${check}`, ...members].join(", ")} }`;
}

function compiledModule(): string {
  const checks = Object.entries(ARGUMENTS).map(([name, schema]) => `${name}: ${compiled(schema, ["expects"])},`);
  return `// @ts-nocheck
${HEADER}
"use strict";

/** @type {import("./field.d.cts").Field} */
exports.SETTINGS = ${compiled(settings, ["title", "description", "default", "type", "enum", "expects"])};

/** @type {Record<${Object.keys(ARGUMENTS)
    .map((name) => `"${name}"`)
    .join(" | ")}, import("./field.d.cts").Field>} */
exports.ARGUMENTS = ${block(checks)};
`;
}

function typeOf(schema: Schema): string {
  const known = schema.tsType ?? schema.name;
  if (known) return known;
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.map((choice) => JSON.stringify(choice)).join(" | ");
  if (schema.items) return `${typeOf(schema.items)}[]`;
  if (schema.properties) return membersOf(schema);
  if ("const" in schema) return JSON.stringify(schema.const);
  return schema.type === "integer" ? "number" : String(schema.type);
}

function membersOf(group: Schema): string {
  const members = fieldsOf(group).flatMap(([name, field]) => [
    ...(field.description ? [`/** ${field.description} */`] : []),
    `${name}${group.required?.includes(name) ? "" : "?"}: ${typeOf(field)};`,
  ]);
  return block(members);
}

function declarations(): string {
  const groups = Object.values<Schema>(ARGUMENTS).filter(isGroup);
  const parts = [
    `${HEADER}\nimport type * as native from "./native.js" with { "resolution-mode": "import" };`,
    RESULTS.map((name) => `export type ${name} = native.${name};`).join("\n"),
    ...groups.map((group) => `export interface ${group.name} ${membersOf(group)}`),
    ...Object.entries(FUNCTIONS).map(([signature, about]) => `/** ${about} */\nexport declare function ${signature};`),
  ];
  return `${parts.join("\n\n")}\n`;
}

/** A settings file may leave any key out, and hold keys of another release. */
function jsonSchema(): string {
  const schema = { $schema: "http://json-schema.org/draft-07/schema#", title: "pi-stow settings", ...settings };
  const leftOut = ["required", "additionalProperties", "expects"];
  return `${JSON.stringify(schema, (key, value) => (leftOut.includes(key) ? undefined : value), 2)}\n`;
}

const example = (): string =>
  `${JSON.stringify({ $schema: "./config.schema.json", ...Value.Create(settings) }, null, 2)}\n`;

const FILES = {
  "config/config.schema.json": jsonSchema(),
  "config/config.example.json": example(),
  "lib/schemas/compiled.cjs": compiledModule(),
  "lib/index.d.cts": declarations(),
};

for (const [name, text] of Object.entries(FILES)) {
  const path = new URL(`../${name}`, import.meta.url);
  // The core crate includes the JSON Schema, and cargo would compile it again for a new time alone.
  if (!existsSync(path) || readFileSync(path, "utf8") !== text) writeFileSync(path, text);
}
