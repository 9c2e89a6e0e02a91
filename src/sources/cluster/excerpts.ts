/** Reads single objects and logs, and cuts them down to excerpts. */
import { Observable, type SchedulerLike } from "rxjs";
import { hasStatus, isForbidden } from "../../kube/errors.js";
import { withChildSignal } from "../../kube/http/abort.js";
import type { StreamingClient } from "../../kube/http/client.js";
import type { RateLimiter } from "../../kube/reflector/rate-limiter.js";
import type { ExcerptRecord, Read } from "../../resources/excerpts/index.js";
import { logOf, TAIL, Tail } from "../../resources/excerpts/logs.js";
import { detailsOf } from "../../resources/excerpts/pod-details.js";
import { templateOf } from "../../resources/excerpts/templates.js";
import { BUILT_IN_RESOURCES } from "../../resources/index.js";
import { object } from "../../resources/shared/values.js";
import { ON_DEMAND_FORBIDDEN_WAIT_MS } from "./feeds.js";

const TIMEOUT_MS = 10_000;
/** The server counts these from the first line that it sends, so a log that reaches the limit has lost its end. */
const MOST_LOG_BYTES = 4 << 20;
/** Asked for where a thousand lines are past that limit. */
const FEW_LINES = 50;

function pathOf({ namespace, from }: Read): string {
  const { group = "", plural = "" } = BUILT_IN_RESOURCES.find(({ kind }) => kind === from.kind) ?? {};
  const base = group ? `/apis/${group}/v1` : "/api/v1";
  return `${base}/namespaces/${encodeURIComponent(namespace)}/${plural}/${encodeURIComponent(from.name)}`;
}

async function tailOf(body: AsyncIterable<Buffer>): Promise<string | undefined> {
  const [tail, decoder] = [new Tail(), new TextDecoder()];
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes >= MOST_LOG_BYTES) return undefined;
    tail.add(decoder.decode(chunk, { stream: true }));
  }
  return tail.end();
}

export class ExcerptReader {
  /** By permission and namespace: when it may be asked for again. */
  private readonly forbiddenUntil = new Map<string, number>();
  private readonly warnedOf = new Set<string>();

  constructor(
    private readonly client: StreamingClient,
    private readonly limiter: RateLimiter,
    private readonly scheduler: SchedulerLike,
    private readonly onWarning?: (message: string) => void,
  ) {}

  read(read: Read): Observable<ExcerptRecord> {
    return new Observable((subscriber) => {
      const stop = new AbortController();
      void this.attempt(read, stop.signal).then((record) => {
        if (record) subscriber.next(record);
        subscriber.complete();
      });
      return () => {
        stop.abort();
      };
    });
  }

  /** Any failure only leaves a root cause unknown. A missing permission is the one that the user can mend. */
  private async attempt(read: Read, signal: AbortSignal): Promise<ExcerptRecord | undefined> {
    const resource = read.type === "log" ? "pods/log" : `${read.from.kind.toLowerCase()}s`;
    const key = `${resource} ${read.namespace}`;
    if (this.scheduler.now() < (this.forbiddenUntil.get(key) ?? 0)) return undefined;
    try {
      return await (read.type === "log" ? this.log(read, signal) : this.object(read, signal));
    } catch (error) {
      if (!isForbidden(error)) return undefined;
      this.forbiddenUntil.set(key, this.scheduler.now() + ON_DEMAND_FORBIDDEN_WAIT_MS);
      if (!this.warnedOf.has(resource))
        this.onWarning?.(
          `Some root causes are not found. Grant get on ${resource} in the namespace ${read.namespace}.`,
        );
      this.warnedOf.add(resource);
      return undefined;
    }
  }

  private async object(read: Read, signal: AbortSignal): Promise<ExcerptRecord | undefined> {
    const { type, namespace, name } = read;
    await this.limiter.take(signal);
    const raw = object(await this.client.json({ method: "GET", path: pathOf(read), signal, timeoutMs: TIMEOUT_MS }));
    return type === "details" ? detailsOf(raw, namespace, name) : templateOf(raw, namespace, name);
  }

  /** Between two runs the kubelet may have no previous log, and then gives the run that ended as the current one. */
  private async log(read: Read, signal: AbortSignal): Promise<ExcerptRecord | undefined> {
    const { namespace, name, from, run } = read;
    const attempt = async (previous: boolean): Promise<ExcerptRecord | undefined> => {
      const tail =
        (await this.tail(read, previous, TAIL.lines, signal)) ?? (await this.tail(read, previous, FEW_LINES, signal));
      return tail === undefined ? undefined : logOf(tail, namespace, name, from.name);
    };
    if (run !== "previous" && run !== "between") return attempt(false);
    const previous = await attempt(true).catch((error: unknown) => {
      if (hasStatus(error, 400)) return undefined;
      throw error;
    });
    return previous ?? (run === "between" ? attempt(false) : undefined);
  }

  private async tail(read: Read, previous: boolean, lines: number, signal: AbortSignal): Promise<string | undefined> {
    const query = new URLSearchParams({
      container: read.container ?? "",
      previous: String(previous),
      tailLines: String(lines),
      limitBytes: String(MOST_LOG_BYTES),
    });
    await this.limiter.take(signal);
    return withChildSignal(signal, async (controller) => {
      const deadline = this.scheduler.schedule(() => {
        controller.abort();
      }, TIMEOUT_MS);
      try {
        const { body } = await this.client.stream(`${pathOf(read)}/log?${query.toString()}`, "*/*", controller.signal);
        return await tailOf(body);
      } finally {
        deadline.unsubscribe();
      }
    });
  }
}
