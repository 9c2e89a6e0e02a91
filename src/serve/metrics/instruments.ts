/** The histograms and the process's own metrics. The only module that imports prom-client. */
import { monitorEventLoopDelay } from "node:perf_hooks";
import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { kindName } from "../../resources/kind-names.js";
import type { Measures } from "../../model/measures.js";
import { isFinished, STATES } from "../../model/vocabulary.js";

const BUCKETS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600];
/** Anyone who can create a pod can invent a kind. Those past this many share one label. */
const MAX_KINDS = 40;
const OTHER_KINDS = "Other";
/** Each sample wakes the process, so a finer one would cost an idle daemon more than all else. */
const LAG_RESOLUTION_MS = 25;

function measureProcess(registry: Registry): void {
  const registers = [registry];
  const lag = monitorEventLoopDelay({ resolution: LAG_RESOLUTION_MS });
  lag.enable();
  const late = (nanoseconds: number): number => Math.max(0, nanoseconds / 1e6 - LAG_RESOLUTION_MS) / 1000;
  const gauge = (name: string, help: string, read: () => number): Gauge =>
    new Gauge({
      name,
      help,
      registers,
      collect() {
        this.set(read());
      },
    });

  gauge("process_resident_memory_bytes", "Resident memory size in bytes.", () => process.memoryUsage.rss());
  gauge("process_start_time_seconds", "When the process started, in seconds since 1970.", () =>
    Math.round(performance.timeOrigin / 1000),
  );
  gauge("nodejs_heap_size_used_bytes", "JavaScript heap in use.", () => process.memoryUsage().heapUsed);
  gauge("nodejs_eventloop_lag_p99_seconds", "99th percentile of event-loop delay since the last scrape.", () =>
    late(lag.percentile(99)),
  );
  gauge("nodejs_eventloop_lag_max_seconds", "Longest event-loop delay since the last scrape.", () => {
    const longest = late(lag.max);
    lag.reset();
    return longest;
  });
  new Counter({
    name: "process_cpu_seconds_total",
    help: "User and system CPU time spent.",
    registers,
    collect() {
      const { user, system } = process.cpuUsage();
      this.reset();
      this.inc((user + system) / 1e6);
    },
  });
}

export interface Instruments {
  readonly contentType: string;
  text(): Promise<string>;
}

export function createInstruments(measures: Measures): Instruments {
  const registry = new Registry();
  const inState = new Histogram({
    name: "holdup_state_duration_seconds",
    help: "How long members stayed in a state that they have left.",
    labelNames: ["workload_kind", "state"],
    buckets: BUCKETS,
    registers: [registry],
  });
  const toReady = new Histogram({
    name: "holdup_time_to_ready_seconds",
    help: "Time from a pod's creation until it was first ready.",
    labelNames: ["workload_kind"],
    buckets: BUCKETS,
    registers: [registry],
  });
  measureProcess(registry);

  // A kind's series start at zero as soon as it has a workload, so that increase() sees their first step.
  const kinds = new Set<string>();
  function labelOf(kind: string): string {
    const label = kinds.has(kind) || kinds.size < MAX_KINDS ? kind : OTHER_KINDS;
    if (kinds.has(label)) return label;
    kinds.add(label);
    toReady.zero({ workload_kind: label });
    for (const state of STATES) if (!isFinished(state)) inState.zero({ workload_kind: label, state });
    return label;
  }

  measures.onDuration(({ workload, state, seconds }) => {
    const kind = labelOf(kindName(workload));
    if (state) inState.observe({ workload_kind: kind, state }, seconds);
    else toReady.observe({ workload_kind: kind }, seconds);
  });
  return {
    contentType: registry.contentType,
    text() {
      measures.workloadKinds().forEach(labelOf);
      return registry.metrics();
    },
  };
}
