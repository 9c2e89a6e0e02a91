import { LRUCache } from "lru-cache";
import { type Logger, pino } from "pino";
import type { Change } from "../resources/changes.js";
import { ON_DEMAND } from "../resources/index.js";
import type { IncidentNews } from "../sinks/incidents/tracker.js";
import { describeIncident } from "../views/incidents.js";
import type { Warn } from "./wiring.js";

const REPEAT_AFTER_MS = 300_000;
const MAX_WARNINGS = 500;
/** A message that holds a port or a version would be new at every retry. */
const MAX_REASONS = 5;

/** One JSON object a line, on standard error. */
export function createLogger(level: string): Logger {
  const format = {
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label: string) => ({ level: label }) },
  };
  return pino({ level, ...format }, process.stderr);
}

/** Says the same thing at most once in five minutes. */
export function warnerOf(log: Logger): Warn {
  const said = new LRUCache<string, true>({ max: MAX_WARNINGS, ttl: REPEAT_AFTER_MS });
  return (message) => {
    if (said.has(message)) return;
    said.set(message, true);
    log.warn(message);
  };
}

/** Logs a source when its status changes or it fails for a new reason, not at each retry. */
export function sourceLogger(log: Logger): (change: Change) => void {
  const statuses = new Map<string, { status: string; reasons: Set<string | undefined> }>();
  const missed = new Set<string>();
  return (change) => {
    if (change.type !== "source") return;
    const { resource, namespace, status, message } = change;
    const fields = { resource, namespace: namespace || undefined, status };
    if (ON_DEMAND.has(resource)) {
      // These watches come and go, in any number of namespaces, so only a resource's first failure is news.
      if (message === undefined || missed.has(resource)) log.debug(fields, message ?? `Watching ${resource}.`);
      else log.info(fields, `Doing without ${resource}, so some root causes are not found. ${message}`);
      if (message !== undefined) missed.add(resource);
      return;
    }
    const key = `${resource} ${namespace}`;
    const before = statuses.get(key);
    const reasons = before?.status === status ? before.reasons : new Set<string | undefined>();
    statuses.set(key, { status, reasons });
    const said = reasons.has(message) || reasons.size >= MAX_REASONS;
    if (!said) reasons.add(message);
    if (said) log.debug(fields, message);
    else if (status === "down" || status === "forbidden") log[resource === "pods" ? "error" : "warn"](fields, message);
    else if (message !== undefined) log.info(fields, `Doing without ${resource}. ${message}`);
    else
      log[before ? "info" : "debug"](
        fields,
        status === "up" ? `Watching ${resource}.` : `${resource} is not installed.`,
      );
  };
}

/** The line has the incident as `/incidents` gives it, so a log store can keep the history for longer than holdup does. */
export function incidentLogger(log: Logger): (news: IncidentNews) => void {
  return ({ what, record }) => {
    log.info({ incident: describeIncident(record) }, `Incident ${what}.`);
  };
}
