// Every request carries these schemas, so they hold names and types alone.
import { type Static, Type } from "typebox";
import { oneOf } from "../tool-kit.ts";

const { Optional } = Type;
const text = Optional(Type.String());
const texts = Optional(Type.Array(Type.String()));
const integer = Optional(Type.Integer());

export const webSearch = Type.Object({
  query: text,
  queries: texts,
  numResults: integer,
  domainFilter: texts,
  recencyFilter: Optional(oneOf("day", "week", "month", "year")),
});
export const codeSearch = Type.Object({ query: Type.String(), maxTokens: integer });
export const documentationSearch = Type.Object({ library: text, libraryId: text, query: text });
export const fetchContent = Type.Object({
  url: text,
  urls: texts,
  question: text,
  maxCharacters: integer,
  forceClone: Optional(Type.Boolean()),
});
export const getSearchContent = Type.Object({
  responseId: Type.String(),
  sourceIndex: integer,
  urlIndex: integer,
  queryIndex: integer,
  url: text,
  query: text,
  offset: integer,
  section: text,
  textSearch: text,
  occurrence: integer,
  contextCharacters: integer,
  maxCharacters: integer,
});

export type WebSearchArgs = Static<typeof webSearch>;
export type CodeSearchArgs = Static<typeof codeSearch>;
export type DocumentationArgs = Static<typeof documentationSearch>;
export type FetchArgs = Static<typeof fetchContent>;
export type ReadArgs = Static<typeof getSearchContent>;
