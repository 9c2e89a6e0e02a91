/** Reads a program's own words: lines become entries, one entry is decisive, and its class and peer are looked up. */
import type { Output } from "../../model/output.js";
import { addressAmong, takenPortAmong } from "./addresses.js";
import { isRemote } from "./classes.js";
import { cleanOutputLine, redacted } from "./clean.js";
import { decide } from "./decide.js";
import { type Entry, toEntries } from "./entries.js";
import { type Finding, wholeText } from "./findings.js";
import { readLine } from "./formats.js";
import { listensIn } from "./listens.js";
import { serverAmong } from "./servers.js";
import { splitLines } from "./split.js";

export { cleanOutputLine };

/** Where a line with no class may still name what the program needs. */
const ABOUT_A_PEER = /\b(?:connect|dial|reach|wait|unavailable|not (?:ready|available)|timed? ?out|link failure)/i;
/** Go names the socket's own end, whose port is new on each attempt. */
const SOURCE_ADDRESS = /(?<=(?:tcp|udp) )[\da-f.:[\]]{1,64}->/g;
/** Redis spreads this over four lines. The third repeats the setting, and the fourth says what is wrong with it. */
const REDIS_CONFIG_ERROR =
  /\*{3} FATAL CONFIG FILE ERROR[^\n]{0,40}\n[^\n]{0,40}(at line \d{1,9})\r?\n>>> [^\n]{0,4096}\n/;
/** Redacting is the dearest step, and the peer is named near the cause. */
const MAX_RELATED = 6;

function peerOf({ role, line, wording, related, entry }: Finding, next = ""): Pick<Output, "host" | "port" | "server"> {
  const reason = wording?.reason;
  // PostgreSQL names the port only in the hint that follows.
  if (reason === "PortInUse") return { port: takenPortAmong([line, ...related, next.startsWith("HINT:") ? next : ""]) };
  if (wording?.server) return { server: wording.server };
  if (reason ? !isRemote(reason) : role !== "wait" && !ABOUT_A_PEER.test(line)) return {};
  // Hosts are read from redacted text, so that no part of a secret can become one.
  const address = addressAmong([...new Set([line, ...related])].filter(Boolean).slice(0, MAX_RELATED).map(redacted));
  return { ...address, server: serverAmong([line, related.join("\n"), wholeText(entry)]) };
}

function describe(finding: Finding, entries: readonly Entry[]): Output {
  const { role, line, wording, entry } = finding;
  return {
    line: cleanOutputLine(line.replace(SOURCE_ADDRESS, "")),
    tone: role === "wait" ? "wait" : "failure",
    reason: wording?.reason,
    connection: wording?.connection,
    ...peerOf(finding, entries[entries.indexOf(entry) + 1]?.head.text),
  };
}

function withoutUndefined(output: Output): Output {
  const fields = Object.entries<unknown>({ ...output }).filter(([, value]) => value !== undefined);
  return { line: output.line, tone: output.tone, ...Object.fromEntries(fields) };
}

/** Reads a termination message, the end of a log or a probe's output. Blank text gives nothing. */
export function readOutput(text: string): Output | undefined {
  const lines = splitLines(text.replace(REDIS_CONFIG_ERROR, "FATAL: Redis cannot read its configuration $1: "));
  const last = lines.at(-1);
  if (last === undefined) return undefined;
  const entries = toEntries(lines);
  const finding = decide(entries);
  const output: Output = finding
    ? describe(finding, entries)
    : { line: cleanOutputLine(readLine(last).text || last), tone: "neutral" };
  // Many programs announce a port before they bind it.
  const listens = listensIn(entries).filter(
    ({ port }) => output.reason !== "PortInUse" || port !== (output.port ?? port),
  );
  return withoutUndefined({ ...output, listens: listens.length > 0 ? listens : undefined });
}
