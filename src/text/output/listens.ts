/** Finds the TCP ports that a program says it listens on. */
import type { Output } from "../../model/output.js";
import { portOf } from "./addresses.js";
import type { Entry } from "./entries.js";

const MAX_PORTS = 8;

const ANNOUNCES =
  /\b(?:listen(?:ing|s)?(?!\()|serving|running (?:on|at|mode)|started|starting (?:\w{1,16} ){0,2}server|ready for connections)\b/i;
/** A failed attempt, another protocol, a debugger, or a peer's address. */
const OTHER =
  /\b(?:fail|error|cannot|can't|could not|unable|not |in use|denied|udp|debugger|dt_socket|connect(?:ing|ed)? to|stopp|upstream|client|another)/i;
const ADDRESS = String.raw`(?<host>\[[\da-f:]{2,45}\]|[\w.*+-]{0,64}|::)`;
const PORT = String.raw`(?<port>\d{2,5})(?![\w:]|\.\d)`;
const WORDINGS = [
  String.raw`address "(?<host>[\da-f.:]{2,45})", port ${PORT}`,
  String.raw`(?:\b(?:on|at|address|addr|listening|Listening)"?:?[ =]{1,2}"?)(?:[a-z]{3,5}:\/\/)?${ADDRESS}:${PORT}`,
  String.raw`\bServer \(http:\/\/${ADDRESS}:${PORT}`,
  String.raw`(?:(?<host>127\.0\.0\.1) )?\b[Pp]ort(?:s|\(s\))?"?[ :=]{1,3}${PORT}`,
  String.raw`\b[Ll]istening (?:on|at) ${PORT}`,
].map((source) => new RegExp(source));

const LOOPBACK = /^(?:127(?:\.\d{1,3}){3}|\[?::1\]?)$/;
/** Servers that print the address they bound. Others print a link for a developer to click, whatever they bound. */
const PRINTS_BOUND = /Now listening on: |Development Server \(/;

export function listensIn(entries: readonly Entry[]): NonNullable<Output["listens"]> {
  const ports = new Map<number, boolean>();
  let isOnAll = false;
  for (const { head, body, form } of entries) {
    if (head.level && head.level !== "info" && head.level !== "warning") continue;
    for (const line of [head.peer ? `${head.text} ${head.peer}` : head.text, ...(form === "line" ? body : [])]) {
      if (!ANNOUNCES.test(line) || OTHER.test(line)) continue;
      isOnAll ||= line.includes("all addresses");
      const { host = "", port: digits } = WORDINGS.map((wording) => wording.exec(line)).find(Boolean)?.groups ?? {};
      const port = portOf(digits);
      if (!port || (ports.size >= MAX_PORTS && !ports.has(port))) continue;
      // A name is a peer's unless the line says that it listens there, and a number is an hour.
      if (/^\d+$/.test(host) || (/^(?!localhost$)[a-z]/i.test(host) && !/listen|serving/i.test(line))) continue;
      const isLoopback = LOOPBACK.test(host) || (host === "localhost" && PRINTS_BOUND.test(line));
      ports.set(port, isLoopback && !isOnAll && (ports.get(port) ?? true));
    }
  }
  return [...ports].map(([port, loopback]) => (loopback ? { port, loopback } : { port }));
}
