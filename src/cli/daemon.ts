/** What `serve` and `demo` share: serve a tracker until a signal comes. */
import type { Logger } from "pino";
import { firstValueFrom, Subject } from "rxjs";
import { type Access, OPEN_ACCESS } from "../serve/access.js";
import { createApp } from "../serve/app.js";
import { listen } from "../serve/listen.js";
import { scrapeHandler } from "../serve/metrics/scrape.js";
import { measuresOf } from "../views/measures.js";
import type { Options } from "./options.js";
import { stopSignal } from "./terminal.js";
import { VERSION } from "./version.js";
import type { Tracking, Warn } from "./wiring.js";

export interface Daemon {
  readonly tracking: Tracking;
  readonly options: Options;
  readonly log: Logger;
  readonly warn: Warn;
  readonly access?: Access;
  readonly notice?: string;
  readonly stateFileErrors?: () => number;
  /** Called once the port is open and the pipeline runs. */
  readonly onStart?: (url: string) => void;
  readonly eachSecond?: () => void;
}

export async function runDaemon(daemon: Daemon): Promise<void> {
  const { tracking, options, log, warn, access = OPEN_ACCESS, notice, stateFileErrors = () => 0, eachSecond } = daemon;
  const { model, tracker, turns } = tracking;
  const { maxMemberSeries, tlsCert: cert, tlsKey: key } = options;
  const stopped = stopSignal();

  const metrics = scrapeHandler({
    model,
    measures: measuresOf(tracker),
    maxMemberSeries,
    version: VERSION,
    stateFileErrors,
  });
  const onBug = (err: unknown): void => {
    log.error({ err }, "A request failed.");
  };
  const app = createApp({ model, metrics, access, version: VERSION, notice, onBug });
  const listener = await listen(app, options.listen, cert && key ? { cert, key } : undefined, warn);
  log.info({ url: listener.url, version: VERSION }, "Listening.");

  let ready = false;
  const broken = new Subject<never>();
  const subscription = turns.subscribe({
    next() {
      if (ready || model.waitingFor() !== undefined) return;
      ready = true;
      log.info({ members: tracker.homes.members.size, seconds: Number(process.uptime().toFixed(2)) }, "Ready.");
    },
    error: (error: unknown) => {
      broken.error(error);
    },
  });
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
