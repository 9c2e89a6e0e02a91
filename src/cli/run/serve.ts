import type { Command } from "commander";
import { connect, NoKubeconfigError } from "../../kube/connect.js";
import type { KubeClient } from "../../kube/http/client.js";
import { messageOf } from "../../model/errors.js";
import type { Pipeline } from "../../pipeline.js";
import { cleanPluginOutput } from "../../text/redact.js";
import { formatTime } from "../../text/time.js";
import { kubernetesAccess } from "../../serve/access.js";
import { Reviews } from "../../serve/reviews.js";
import { isolate } from "../../sinks/sink.js";
import { StateSaver } from "../../sinks/state/saver.js";
import { type Daemon, runDaemon } from "../daemon.js";
import { growWithLoad } from "../heap.js";
import { createLogger, sourceLogger, warnerOf } from "../log.js";
import { type Options, resolveOptions } from "../options.js";
import { openCluster, pipelineOn, type Warn } from "../wiring.js";

type Basics = Pick<Daemon, "options" | "log" | "warn">;

/** Call before the pipeline starts, so that the sink hears of what the first list finds. */
async function emitEvents(
  { engine, transitions$ }: Pipeline,
  client: KubeClient,
  { externalUrl }: Options,
  warn: Warn,
): Promise<{ readonly errors: () => number; readonly stop: () => void }> {
  const { EventSink } = await import("../../sinks/events/sink.js");
  const events = new EventSink({ engine, client, externalUrl, warn });
  const running = isolate(events.sink, transitions$, (error) => {
    warn(`An Event could not be prepared: ${messageOf(error)}`);
  }).subscribe();
  return { errors: () => events.errors, stop: running.unsubscribe.bind(running) };
}

async function serveCluster({ options, log, warn }: Basics): Promise<void> {
  const { kubeconfig, context } = options;
  // Passed on as it is, it would break the log's one object a line.
  const onPluginOutput = (text: string): void => {
    if (text.trim()) warn(`The kubeconfig's exec plugin says: ${cleanPluginOutput(text.trim())}`);
  };
  const client = await connect({ kubeconfig, context, onPluginOutput, onWarning: warn }).catch((cause: unknown) => {
    if (!(cause instanceof NoKubeconfigError)) throw cause;
    throw new Error(`${cause.message} To look around without a cluster, run holdup demo.`, { cause });
  });
  log.info({ server: client.server, namespaces: options.namespace }, "Watching the cluster.");
  const saver = options.stateFile === undefined ? undefined : new StateSaver(options.stateFile, client.identity, warn);
  const { changes$, ...evidence } = openCluster(client, options, warn);
  const saved = await saver?.load();
  const [logSource, countChange] = [sourceLogger(log), growWithLoad()];
  const pipeline: Pipeline = pipelineOn(changes$, options, warn, {
    scheduler: client.clock,
    ...evidence,
    saver,
    saved,
    onChange(change) {
      logSource(change);
      countChange(change, pipeline.incidents.size);
    },
  });

  const guarded = options.auth === "kubernetes";
  if (guarded && !options.tlsCert)
    warn("Readers' tokens arrive unencrypted. Add --tls-cert and --tls-key, unless a proxy does TLS.");
  const events = options.emitEvents ? await emitEvents(pipeline, client, options, warn) : undefined;
  await runDaemon({
    pipeline,
    options,
    log,
    warn,
    access: guarded ? kubernetesAccess(new Reviews(client), pipeline.model, warn) : undefined,
    stateFileErrors: () => saver?.errors ?? 0,
    eventErrors: events?.errors,
  }).finally(() => events?.stop());
  await saver?.save(pipeline);
}

/** A file says nothing of what came after it, so the clock stands at its end. */
async function serveFile(path: string, basics: Basics): Promise<void> {
  const { options, warn } = basics;
  if (options.auth !== "none" || options.stateFile !== undefined)
    throw new Error("--auth and --state-file need a cluster. Leave them out with --from.");
  if (options.emitEvents) throw new Error("--emit-events needs a cluster to write to. Leave it out with --from.");
  const pipeline = await (await import("../from-file.js")).openFile(path, options, warn);
  await runDaemon({
    ...basics,
    pipeline,
    notice: `This is a saved ${pipeline.kind} as of ${formatTime(pipeline.newest)}, not a live cluster.`,
    onStart: () => {
      pipeline.replay.advanceTo(pipeline.newest);
    },
  });
}

export async function serve(command: Command): Promise<void> {
  const options = await resolveOptions(command);
  const log = createLogger(options.logLevel);
  const basics = { options, log, warn: warnerOf(log) };
  await (options.from === undefined ? serveCluster(basics) : serveFile(options.from, basics));
}
