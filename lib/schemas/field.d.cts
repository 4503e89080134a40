/** A setting, an argument or a group of them, as the build compiles it from its TypeBox schema. */
export interface Field {
  /** For a group, only the forms that it may take in place of an object. */
  accepts(value: unknown): boolean;
  /** Completes "must be ...". */
  expects: string;
  /** A group's members. */
  fields?: Record<string, Field>;
  required?: string[];
}
