/** What `serve` and `demo` share: serve a pipeline's answers until a signal comes. */
import type { Logger } from "pino";
import { filter, firstValueFrom, Subject } from "rxjs";
import { type Access, OPEN_ACCESS } from "../serve/access.js";
import { createApp } from "../serve/app.js";
import { listen } from "../serve/listen.js";
import { scrapeHandler } from "../serve/metrics/scrape.js";
import type { Pipeline } from "../pipeline.js";
import { incidentLogger } from "./log.js";
import type { Options } from "./options.js";
import { stopSignal } from "./terminal.js";
import { VERSION } from "./version.js";
import type { Warn } from "./wiring.js";

export interface Daemon {
  readonly pipeline: Pipeline;
  readonly options: Options;
  readonly log: Logger;
  readonly warn: Warn;
  readonly access?: Access;
  readonly notice?: string;
  readonly stateFileErrors?: () => number;
  readonly eventErrors?: () => number;
  /** Called once the port is open and the pipeline runs. */
  readonly onStart?: (url: string) => void;
  readonly eachSecond?: () => void;
}

export async function runDaemon(daemon: Daemon): Promise<void> {
  const { pipeline, options, log, warn, access = OPEN_ACCESS, notice, stateFileErrors = () => 0, eachSecond } = daemon;
  const { model, history, incidents, measures, engine, transitions$ } = pipeline;
  const { maxMemberSeries, externalUrl, tlsCert: cert, tlsKey: key } = options;
  const stopped = stopSignal();

  const metrics = scrapeHandler({
    model,
    history,
    measures,
    maxMemberSeries,
    version: VERSION,
    externalUrl,
    stateFileErrors,
    eventErrors: daemon.eventErrors,
  });
  const onBug = (err: unknown): void => {
    log.error({ err }, "A request failed.");
  };
  const app = createApp({ model, history, metrics, access, version: VERSION, notice, onBug });
  const listener = await listen(app, options.listen, cert && key ? { cert, key } : undefined, warn);
  log.info({ url: listener.url, version: VERSION }, "Listening.");

  const broken = new Subject<never>();
  const subscription = transitions$.pipe(filter(({ type }) => type === "ready")).subscribe({
    next() {
      log.info({ members: engine.members.size, seconds: Number(process.uptime().toFixed(2)) }, "Ready.");
    },
    error: (error: unknown) => {
      broken.error(error);
    },
  });
  subscription.add(incidents.news$.subscribe(incidentLogger(log)));
  subscription.add(pipeline.start());
  const ticker = eachSecond && setInterval(eachSecond, 1000);
  try {
    daemon.onStart?.(listener.url);
    log.info({ signal: await Promise.race([stopped, firstValueFrom(broken)]) }, "Stopping.");
  } finally {
    clearInterval(ticker);
    subscription.unsubscribe();
    listener.close();
  }
}
