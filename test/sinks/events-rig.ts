// Replicas of the pipeline with the Event sink, in virtual time, that write to one store of Events.
import { setImmediate as settle } from "node:timers/promises";
import type { VirtualTimeScheduler } from "rxjs";
import { ApiError } from "../../src/kube/errors.js";
import type { EventClient } from "../../src/sinks/events/api.js";
import { EventSink } from "../../src/sinks/events/sink.js";
import { answerForEvents } from "../support/api-events.js";
import { Store } from "../support/api-store.js";
import { type ApiObject, controller, newPod, T0 } from "../support/objects.js";
import { type Rig, rig, type RigOptions } from "../support/rig.js";

export interface Written extends ApiObject {
  involvedObject: { apiVersion: string; kind: string; namespace: string; name: string; uid: string };
  reason: string;
  message: string;
  count: number;
  lastTimestamp: string;
}

export interface Sent {
  at: number;
  method: string;
  path: string;
}

interface ReplicaOptions extends RigOptions {
  externalUrl?: string;
  /** By how many seconds its clock is ahead. */
  skew?: number;
}

/** Its status says that it is whole, so that its pod alone decides. */
export const db = controller(
  "StatefulSet",
  "db",
  { replicas: 1 },
  { replicas: 1, readyReplicas: 1, updatedReplicas: 1 },
);
export const pod = newPod("db-0", { owner: db });

export const refusal = (status: number, message = "refused", details = {}) =>
  new ApiError(status, "", message, details);

export class World {
  readonly store = new Store();
  readonly sent: Sent[] = [];
  readonly warnings: string[] = [];
  /** `before` fails a request that has not arrived, and `after` one that has. */
  fault: { before?: (sent: Sent) => Error | false; after?: (sent: Sent) => Error | false } = {};
  private now = 0;
  private readonly replicas = new Map<Rig, number>();
  private readonly bugs: unknown[] = [];

  start(objects: ApiObject[], { externalUrl, skew = 0, ...options }: ReplicaOptions = {}) {
    let sink!: EventSink;
    let stop!: () => void;
    const replica = rig(objects, {
      ...options,
      start: this.now + skew,
      beforeStart: ({ engine, transitions$ }) => {
        sink = new EventSink({ engine, client: this.client, externalUrl, warn: (text) => this.warnings.push(text) });
        const running = sink.sink(transitions$).subscribe({ error: (error) => this.bugs.push(error) });
        stop = () => (running.unsubscribe(), void this.replicas.delete(replica));
      },
    });
    this.replicas.set(replica, skew);
    return { ...replica, sink, stop };
  }

  put(...objects: ApiObject[]): void {
    for (const replica of this.replicas.keys()) replica.put(...objects);
  }

  delete(...objects: ApiObject[]): void {
    for (const replica of this.replicas.keys()) replica.delete(...objects);
  }

  /** Goes from timer to timer, and lets each request be answered before the next. */
  async until(seconds: number): Promise<void> {
    for (;;) {
      await settle();
      if (this.bugs.length > 0) throw this.bugs[0];
      const timers = [...this.replicas].map(([{ engine }, skew]) => {
        const [next] = (engine.clock.scheduler as VirtualTimeScheduler).actions;
        return (next?.delay ?? Infinity) / 1000 - T0 - skew;
      });
      const next = Math.min(...timers);
      // Half a millisecond makes up for rounding.
      this.now = Math.max(this.now, Math.min(next + 0.0005, seconds));
      for (const [replica, skew] of this.replicas) replica.at(this.now + skew);
      if (next >= seconds) return settle();
    }
  }

  /** In the order of `kubectl describe`. */
  get events(): Written[] {
    return (this.store.list("events") as Written[]).sort((a, b) => a.lastTimestamp.localeCompare(b.lastTimestamp));
  }

  get told(): string[] {
    return this.events.map(({ reason, count }) => (count === 1 ? reason : `${reason} x${count}`));
  }

  get writes(): Sent[] {
    return this.sent.filter(({ method }) => method !== "GET");
  }

  private readonly client: EventClient = {
    json: async ({ method, path: whole, body }) => {
      const { pathname: path, searchParams } = new URL(whole, "http://127.0.0.1");
      const sent = { at: Math.round(this.now * 10) / 10, method, path };
      this.sent.push(sent);
      const early = this.fault.before?.(sent);
      if (early) throw early;
      const query = Object.fromEntries(searchParams);
      const answer = answerForEvents(this.store, { method, path, query, body: JSON.stringify(body) })!;
      const late = answer.status >= 400 ? refusal(answer.status) : this.fault.after?.(sent);
      if (late) throw late;
      return answer.body;
    },
  };
}
