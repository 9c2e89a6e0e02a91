import type { Command } from "commander";
import { tap } from "rxjs";
import { connect, NoKubeconfigError } from "../../kube/connect.js";
import { formatTime } from "../../text/time.js";
import { kubernetesAccess } from "../../serve/access.js";
import { Reviews } from "../../serve/reviews.js";
import { StateKeeper } from "../../sinks/state/saver.js";
import { type Daemon, runDaemon } from "../daemon.js";
import { keepHeapSmall } from "../heap.js";
import { createLogger, sourceLogger, warnerOf } from "../log.js";
import { resolveOptions } from "../options.js";
import { clusterChanges, startTracking } from "../wiring.js";

type Basics = Pick<Daemon, "options" | "log" | "warn">;

async function serveCluster({ options, log, warn }: Basics): Promise<void> {
  const client = await connect({ kubeconfig: options.kubeconfig, context: options.context }).catch((cause: unknown) => {
    if (!(cause instanceof NoKubeconfigError)) throw cause;
    throw new Error(`${cause.message} To look around without a cluster, run holdup demo.`, { cause });
  });
  log.info({ server: client.server, namespaces: options.namespace }, "Watching the cluster.");
  const keeper =
    options.stateFile === undefined ? undefined : new StateKeeper(options.stateFile, client.identity, warn);
  const changes = clusterChanges(client, options, warn).pipe(tap(sourceLogger(log)));
  const tracking = startTracking(changes, options, warn, { scheduler: client.clock, saved: await keeper?.load() });

  const guarded = options.auth === "kubernetes";
  if (guarded && !options.tlsCert)
    warn("Readers' tokens arrive unencrypted. Add --tls-cert and --tls-key, unless a proxy does TLS.");
  await runDaemon({
    tracking,
    options,
    log,
    warn,
    access: guarded ? kubernetesAccess(new Reviews(client), tracking.model, warn) : undefined,
    stateFileErrors: () => keeper?.errors ?? 0,
    eachSecond: keeper && (() => void keeper.tick(tracking.tracker)),
  });
  await keeper?.save(tracking.tracker);
}

/** A file says nothing of what came after it, so the clock stands at its end. */
async function serveFile(path: string, basics: Basics): Promise<void> {
  const { options, warn } = basics;
  if (options.auth !== "none" || options.stateFile !== undefined)
    throw new Error("--auth and --state-file need a cluster. Leave them out with --from.");
  const tracking = await (await import("../from-file.js")).openFile(path, options, warn);
  await runDaemon({
    ...basics,
    tracking,
    notice: `This is a saved ${tracking.kind} as of ${formatTime(tracking.newest)}, not a live cluster.`,
    onStart: () => {
      tracking.replay.advanceTo(tracking.newest);
    },
  });
}

export async function serve(command: Command): Promise<void> {
  keepHeapSmall();
  const options = await resolveOptions(command);
  const log = createLogger(options.logLevel);
  const basics = { options, log, warn: warnerOf(log) };
  await (options.from === undefined ? serveCluster(basics) : serveFile(options.from, basics));
}
