/** Kubernetes' resource quantities, such as `500m`, `1.5Gi` and `1e3`. */

// As lenient as the API server, which reads a bare "Gi" as zero.
const QUANTITY = /^([+-]?)(\d*)(?:\.(\d*))?(?:([numkMGTPE])|([KMGTPE])i|[eE]([+-]?\d+))?$/;
/** The powers of 1000. */
const DECIMAL: Readonly<Record<string, number>> = { n: -3, u: -2, m: -1, k: 1, M: 2, G: 3, T: 4, P: 5, E: 6 };
/** The powers of 1024, from the first. */
const BINARY = "KMGTPE";
const MAX_BINARY = (2n ** 63n - 1n) * 1000n;
/** Far beyond any real amount, and small enough that 1e999999999 costs nothing. */
const MAX_EXPONENT = 400;

/** The amount is `whole.fraction` × 10^exponent × 1000^decimal × 1024^binary. */
interface Quantity {
  readonly negative: boolean;
  readonly whole: string;
  readonly fraction: string;
  readonly exponent: number;
  readonly decimal: number;
  readonly binary: number;
}

function parse(text: string): Quantity | undefined {
  const match = text === "" ? null : QUANTITY.exec(text);
  if (!match) return undefined;
  const [, sign, whole = "", fraction = "", decimal = "", binary, exponent = "0"] = match;
  return {
    negative: sign === "-",
    whole,
    fraction,
    exponent: Number(exponent),
    decimal: DECIMAL[decimal] ?? 0,
    binary: binary ? BINARY.indexOf(binary) + 1 : 0,
  };
}

/**
 * The amount in thousandths, rounded away from zero as the API server rounds it; undefined if it is no quantity.
 * It is exact, since 0.1 + 0.2 must not exceed a limit of 300m.
 */
export function milliValue(value: string | number): bigint | undefined {
  const quantity = parse(String(value).trim());
  if (!quantity) return undefined;
  const { negative, whole, fraction, exponent, decimal, binary } = quantity;
  const power = exponent + 3 * (decimal + 1) - fraction.length;
  const scale = 10n ** BigInt(Math.min(Math.abs(power), MAX_EXPONENT));
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(binary);
  const exact = power >= 0 ? digits * scale : (digits + scale - 1n) / scale;
  const amount = binary && exact > MAX_BINARY ? MAX_BINARY : exact;
  return negative ? -amount : amount;
}

/** How much of a resource, as a float. Undefined also for a quantity that is negative, has no digits or overflows. */
export function approximateValue(text: string): number | undefined {
  const quantity = parse(text);
  if (!quantity || quantity.negative) return undefined;
  const { whole, fraction, exponent, decimal, binary } = quantity;
  const amount = Number(`${whole}.${fraction}e${exponent}`) * 1000 ** decimal * 1024 ** binary;
  return Number.isFinite(amount) ? amount : undefined;
}

/** Writes an amount as people write that resource: `500m`, `4`, `15.6Gi`. */
export function formatQuantity(resource: string, amount: number): string {
  if (/^(?:memory$|ephemeral-storage$|hugepages-)/.test(resource)) {
    const power = [4, 3, 2, 1].find((each) => amount >= 1024 ** each) ?? 0;
    return `${Number((amount / 1024 ** power).toFixed(2))}${power ? `${BINARY.charAt(power - 1)}i` : ""}`;
  }
  const millis = Math.round(amount * 1000);
  return millis % 1000 === 0 ? String(millis / 1000) : `${millis}m`;
}

/** What was probably meant by "4GB", "512 mi" or "2 cores". */
export function repairQuantity(text: string): string | undefined {
  const [, number, unit] = /^(\d+(?:\.\d+)?) *(?:([kmgtp])i?b?|cores?|v?cpus?)$/i.exec(text.trim()) ?? [];
  return number && (unit ? `${number}${unit.toUpperCase()}i` : number);
}
