/** One live pipeline, which runs from the command's start to its end and answers every call. */
import { firstValueFrom, race, Subscription, takeWhile, lastValueFrom, timer } from "rxjs";
import { connect, type StreamingClient } from "../../kube/connect.js";
import { messageOf } from "../../model/errors.js";
import type { Pipeline } from "../../pipeline.js";
import type { Options } from "../options.js";
import { warn } from "../terminal.js";
import { contextFallback, openCluster, pipelineOn } from "../wiring.js";
import { answersOf, selectorNotes } from "./local.js";
import type { Source, View } from "./view.js";

const POLL_MS = 25;
/** A busy cluster always has some evidence on its way, and must not make every call slow. */
const EVIDENCE_MS = 5000;

const LOGIN = "The kubeconfig's exec plugin has not finished. It may be waiting for a person to log in.";
const UNSETTLED = "Not all evidence has been read yet, so some root causes may be missing. Ask again shortly.";
const HISTORY =
  "Incidents are known only since this command started watching. For earlier ones, start it with --url and a daemon's address.";

interface Watch {
  readonly client: StreamingClient;
  readonly pipeline: Pipeline;
}

export class ClusterWatcher implements Source {
  private readonly running = new Subscription();
  private watch: Promise<Watch> | undefined;
  private onlyNamespace: string | undefined;
  /** What ended the pipeline. Its last picture must not pass for the present. */
  private failure: string | undefined;

  constructor(
    private readonly options: Options,
    private readonly mayNarrow: boolean,
    private readonly seconds: number,
  ) {
    void this.open();
  }

  async look(): Promise<View> {
    const deadline = performance.now() + this.seconds * 1000;
    const watch = await this.open();
    const { client, pipeline } = watch;
    const { engine } = pipeline;
    await this.firstPicture(watch, deadline);
    await firstValueFrom(race(pipeline.settled$, timer(Math.min(EVIDENCE_MS, deadline - performance.now()))));
    if (this.failure !== undefined) throw new Error(this.failure);
    const { health } = engine.cache;
    const isReading = engine.reads.isBusy || engine.wants.all().some((want) => health.isAwaited(want));
    const trouble = health.podTrouble();
    return {
      ...answersOf(pipeline),
      source: `the cluster at ${client.server}`,
      namespaces: this.namespaces,
      onlyNamespace: this.onlyNamespace,
      notes: [...(trouble ? [trouble] : []), ...(isReading ? [UNSETTLED] : []), ...selectorNotes(this.options)],
      historyNote: HISTORY,
    };
  }

  close(): void {
    this.running.unsubscribe();
  }

  private get namespaces(): readonly string[] {
    return this.onlyNamespace === undefined ? this.options.namespace : [this.onlyNamespace];
  }

  /** A kubeconfig that is missing or broken is tried again at the next call, since someone may have mended it. */
  private open(): Promise<Watch> {
    if (this.watch) return this.watch;
    this.watch = this.start();
    this.watch.catch((error: unknown) => {
      warn(messageOf(error));
      this.watch = undefined;
    });
    return this.watch;
  }

  private async start(): Promise<Watch> {
    const { options, running } = this;
    const client = await connect({ kubeconfig: options.kubeconfig, context: options.context, onWarning: warn });
    const fallback = this.mayNarrow ? contextFallback(client, warn, (only) => (this.onlyNamespace = only)) : undefined;
    const { changes$, ...evidence } = openCluster(client, { ...options, readsOtherPods: true, fallback }, warn);
    const pipeline = pipelineOn(changes$, options, warn, { scheduler: client.clock, ...evidence });
    const error = (cause: unknown): void => {
      this.failure = `holdup has stopped watching the cluster, and must be started again: ${messageOf(cause)}`;
      warn(this.failure);
    };
    running.add(pipeline.transitions$.subscribe({ error }));
    running.add(pipeline.start());
    return { client, pipeline };
  }

  /** It does not wait where the pods of every namespace are already known to be out of reach. */
  private async firstPicture({ client, pipeline: { model, engine } }: Watch, deadline: number): Promise<void> {
    const isRefused = (): boolean =>
      (this.namespaces.length > 0 ? this.namespaces : [""]).every((each) => engine.cache.health.podTrouble(each));
    const isWorthWaiting = (): boolean =>
      model.waitingFor() !== undefined && !isRefused() && this.failure === undefined && performance.now() < deadline;
    await lastValueFrom(timer(0, POLL_MS).pipe(takeWhile(isWorthWaiting, true)));
    const reason = model.waitingFor();
    if (reason === undefined) return;
    throw new Error(
      this.failure ??
        `holdup has no picture of the cluster at ${client.server} yet, and keeps trying. ${client.awaitsLogin() ? LOGIN : reason}`,
    );
  }
}
