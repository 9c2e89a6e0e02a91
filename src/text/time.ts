import type { Seconds } from "../model/values.js";

const UNITS: Readonly<Record<string, number>> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86400 };
const MAX_DURATION_LENGTH = 64;

/** Reads `90s`, `1h30m`, `1.5h` or `0` as seconds. Gives undefined for anything else, a bare number included. */
export function parseDuration(text: string): number | undefined {
  if (text === "0") return 0;
  if (text.length > MAX_DURATION_LENGTH || !/^(?:\d+(?:\.\d+)?(?:ms|[smhd]))+$/.test(text)) return undefined;
  let total = 0;
  for (const [, amount, unit] of text.matchAll(/([\d.]+)([a-z]+)/g)) total += Number(amount) * (UNITS[unit ?? ""] ?? 0);
  return total;
}

/** Reads RFC 3339. A time with no zone could mean any of them, so it gives undefined. */
export function parseInstant(text: string): Seconds | undefined {
  const isWhole = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)$/i.test(text);
  const at = isWhole ? Date.parse(text) : NaN;
  return at >= 0 ? Math.floor(at / 1000) : undefined;
}

/** The two largest units, as kubectl writes ages: `45s`, `7m47s`, `3h5m`, `12d`. */
export function formatDuration(seconds: number): string {
  const whole = Math.max(0, Math.floor(seconds));
  const pair = (large: number, unit: string, small: number, rest: string): string => {
    const remainder = Math.floor((whole % large) / small);
    return `${Math.floor(whole / large)}${unit}${remainder ? `${remainder}${rest}` : ""}`;
  };
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return pair(60, "m", 1, "s");
  return whole < 86400 ? pair(3600, "h", 60, "m") : pair(86400, "d", 3600, "h");
}

export function formatTime(at: Seconds): string {
  return `${new Date(at * 1000).toISOString().slice(0, 19)}Z`;
}

/** `low` wins where the bounds cross. */
export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high));
}
