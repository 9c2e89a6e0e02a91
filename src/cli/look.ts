/** One look at a cluster, for `holdup status`. */
import { filter, switchMap } from "rxjs";
import { connect, CredentialsError, type StreamingClient } from "../kube/connect.js";
import type { ReadModel, Target } from "../model/queries.js";
import type { Pipeline } from "../pipeline.js";
import { namespacesWith } from "../sources/cluster/locate.js";
import type { SourceOptions } from "../sources/cluster/source.js";
import type { Options } from "./options.js";
import { warn } from "./terminal.js";
import { contextFallback, failingEarly, openCluster, pipelineOn, runUntil, type Warn, warnOfSkew } from "./wiring.js";

/** Somebody is waiting, and the requests end with the command. kubectl allows itself as many to discover the API. */
const EVIDENCE_RATE = { perSecond: 50, burst: 300 };
/** Each namespace takes a dozen lists of its own. */
const MOST_NAMESPACES = 3;

type LookOptions = Options & Pick<SourceOptions, "fallback"> & { readonly focus?: string };

async function look(client: StreamingClient, options: LookOptions, onWarning: Warn): Promise<Pipeline> {
  const source = { ...options, readsOtherPods: true, evidenceRate: EVIDENCE_RATE };
  const { changes$, ...evidence } = openCluster(client, source, onWarning);
  const pipeline = pipelineOn(failingEarly(changes$), options, onWarning, { scheduler: client.clock, ...evidence });
  const explained$ = pipeline.transitions$.pipe(
    filter(({ type }) => type === "ready"),
    switchMap(() => pipeline.settled$),
  );
  await runUntil(pipeline, explained$);
  return pipeline;
}

/** Looks only in the namespaces that have the target. Undefined where a look at all of them might say more. */
async function lookNear(
  client: StreamingClient,
  options: Options,
  target: Target,
  onWarning: Warn,
): Promise<Pipeline | undefined> {
  try {
    warnOfSkew(client, onWarning);
    const namespace = await namespacesWith(target, client);
    if (namespace.length === 0 || namespace.length > MOST_NAMESPACES) return undefined;
    const pipeline = await look(client, { ...options, namespace, focus: target.name }, onWarning);
    if (pipeline.engine.looksAcrossNamespaces) return undefined;
    const named = `${target.kind}/${target.name}`;
    warn(`Looked only where ${named} is: in ${namespace.join(", ")}. -A also finds pods left by one that is gone.`);
    return pipeline;
  } catch (error) {
    // A login is not asked for twice. The whole look has its own words, or a way round, for any other fault.
    if (error instanceof CredentialsError) throw error;
    return undefined;
  }
}

export interface Leeway {
  /** It may look in the context's namespace where all are forbidden, and gives that as `onlyNamespace`. */
  readonly mayFallBack: boolean;
  /** It may leave out the namespaces that lack the target. Only a person reads the note that says so. */
  readonly mayLookNear: boolean;
}

export async function lookAtCluster(
  options: Options,
  target: Target | undefined,
  { mayFallBack, mayLookNear }: Leeway,
): Promise<{ readonly model: ReadModel; readonly onlyNamespace?: string }> {
  const client = await connect({ kubeconfig: options.kubeconfig, context: options.context, onWarning: warn });
  const said = new Set<string>();
  const warnOnce: Warn = (message) => {
    if (!said.has(message)) warn(message);
    said.add(message);
  };
  let onlyNamespace: string | undefined;
  const fallback = mayFallBack ? contextFallback(client, warn, (namespace) => (onlyNamespace = namespace)) : undefined;
  const mayBeNear = target !== undefined && mayLookNear && options.namespace.length === 0;
  const { engine, model } =
    (mayBeNear ? await lookNear(client, options, target, warnOnce) : undefined) ??
    (await look(client, { ...options, fallback, focus: target?.name }, warnOnce));
  if (engine.reads.isBusy)
    warn("Not all evidence could be read in time, so some root causes are missing. Name a workload or a namespace.");
  return { model, onlyNamespace };
}
