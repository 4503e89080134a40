// What the two schemas are made of. Only the build loads this folder's TypeScript: see scripts/build-schemas.ts.
import { type TObject, type TProperties, type TSchema, Type } from "typebox";

/** A kind of value. `expects` completes "must be ..." in an error, and `tsType` overrules the type in index.d.cts. */
export const kind = <Schema extends TSchema>(schema: Schema, expects: string, tsType?: string): Schema =>
  described(schema, { expects, tsType });

/** The schema with further keywords, such as `description`. */
export const described = <Schema extends TSchema>(schema: Schema, keywords: object): Schema =>
  Type.With(schema, keywords) as TSchema as Schema;

/** An object that has these keys and no others. With a name, it is an interface of the API. */
export const group = <Properties extends TProperties>(properties: Properties, name?: string): TObject<Properties> =>
  kind(Type.Object(properties, { additionalProperties: false, name }), "an object");

export const flag = kind(Type.Boolean(), "true or false");
export const text = kind(Type.String(), "a string");
export const texts = kind(Type.Array(Type.String()), "a list of strings");

export const between = (minimum: number, maximum: number): Type.TInteger =>
  kind(Type.Integer({ minimum, maximum }), `a whole number from ${minimum} to ${maximum}`);

export const oneOf = <const Choices extends string[]>(...choices: Choices): Type.TEnum<Choices> =>
  kind(Type.Enum<Choices>(choices), `one of ${choices.join(", ")}`);
