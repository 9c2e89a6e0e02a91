/** Reads JSON and logfmt lines, and joins the message and the error into one sentence. */
import { capped, type Level, levelNamed, type Line } from "./line.js";

type Fields = Readonly<Record<string, unknown>>;

const LEVEL_KEYS = [
  "level",
  "severity",
  "lvl",
  "log.level",
  "levelname",
  "level_name",
  "LogLevel",
  "@level",
  "@l",
  "s",
];
const MESSAGE_KEYS = ["msg", "message", "Message", "@message", "@m", "@mt", "event", "log"];
const ERROR_KEYS = ["error", "err", "error.message", "errmsg", "exception", "Exception", "@x", "cause", "reason"];
const TRACE_KEYS = ["stack_trace", "stackTrace", "error.stack_trace", "exc_info", "stack", "stacktrace"];
/** Not `hostname`, which pino and bunyan set to the pod's own name. */
const PEER_KEYS = ["host", "port", "addr", "address", "endpoint", "target", "url"];

const PAIR = /(?:^| )([\w.@-]{1,64})=(?:"((?:[^"\\]|\\.)*)"?|(\S*))/g;
const LOGFMT = /^(?:time|ts|t|timestamp|level|lvl|severity|msg)=/;

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function jsonFields(line: string): Fields | undefined {
  try {
    const fields: unknown = JSON.parse(line);
    if (!isFields(fields)) return undefined;
    // MongoDB keeps the details in `attr`, and Rust's tracing keeps the message in `fields`.
    const nested = fields.attr ?? fields.fields;
    return isFields(nested) ? { ...nested, ...fields } : fields;
  } catch {
    return undefined;
  }
}

function logfmtFields(line: string): Fields {
  const fields = new Map<string, string>();
  for (const [, key = "", quoted, bare = ""] of line.matchAll(PAIR)) {
    fields.set(key, quoted?.replace(/\\(.)/g, (_, char: string) => ({ n: "\n", t: "\t" })[char] ?? char) ?? bare);
  }
  return Object.fromEntries(fields);
}

/** The first of `keys` that holds text. An error may be an object, with its text one level down. */
function textOf(fields: Fields, keys: readonly string[], inner: readonly string[] = []): string {
  for (const key of keys) {
    const value = fields[key];
    const text = isFields(value) ? textOf(value, inner) : value;
    if (typeof text === "string" && !/^(?:|<nil>|nil|null|None)$/.test(text)) return text;
  }
  return "";
}

function levelOf(fields: Fields): Level | undefined {
  const { level } = fields;
  // pino and bunyan count from 10 to 60. Monolog counts in hundreds, and has a name beside the number.
  if (typeof level !== "number" || level > 60) return levelNamed(textOf(fields, LEVEL_KEYS, ["level"]));
  if (level >= 50) return level === 60 ? "fatal" : "error";
  return level >= 40 ? "warning" : "info";
}

function peerOf(fields: Fields): string {
  return PEER_KEYS.flatMap((key) => {
    const value = fields[key];
    return typeof value === "string" || typeof value === "number" ? [`${key}=${value}`] : [];
  }).join(" ");
}

export function readStructured(line: string): Line | undefined {
  const isJson = line.startsWith('{"') || line.startsWith('{ "');
  const fields = isJson ? jsonFields(line) : LOGFMT.test(line) ? logfmtFields(capped(line)) : undefined;
  if (!fields) return undefined;
  const [message = "", ...more] = textOf(fields, MESSAGE_KEYS).trim().split("\n");
  const error = textOf(fields, ERROR_KEYS, ["message", "errmsg", "msg", "what", "code"]).trim().split("\n");
  const stack =
    textOf(fields, TRACE_KEYS) ||
    textOf(
      fields,
      ["err", "error"].filter((key) => isFields(fields[key])),
      TRACE_KEYS,
    );
  const [cause = ""] = error[0]?.startsWith("Traceback") ? [] : error;
  const text = message.includes(cause) ? message : [message.replace(/[.:] ?$/, ""), cause].filter(Boolean).join(": ");
  const trace = [...more, ...(error.length > 1 ? error : []), ...(stack ? stack.split("\n") : [])];
  return {
    text: capped(text || line),
    // With neither a level nor a message, the line is data, and a key named "error" in it means nothing.
    level: levelOf(fields) ?? (cause ? "error" : text ? undefined : "info"),
    logged: true,
    trace: trace.map(capped),
    peer: capped(peerOf(fields)),
  };
}
