import type { Command } from "commander";
import { filter, finalize, firstValueFrom, ignoreElements, map, merge, timer } from "rxjs";
import { connect } from "../../kube/connect.js";
import type { ReadModel } from "../../model/queries.js";
import type { WaitFlags } from "../commands/wait.js";
import { resolveOptions } from "../options.js";
import { screen, warn } from "../terminal.js";
import { duration, durationOrNever, named } from "../values.js";
import { type Display, liveDisplay, plainDisplay } from "../wait/display.js";
import { parseFailOn } from "../wait/fail-on.js";
import { EXIT_CODES, referee, type Rules } from "../wait/referee.js";
import { type Ending, jsonReport, textReport } from "../wait/report.js";
import { sight } from "../wait/sighting.js";
import { parseWaitTarget, type Target } from "../wait/target.js";
import { clusterChanges, failingEarly, startTracking } from "../wiring.js";

const LOOK_EVERY_MS = 250;
/** Even `--timeout 0` must first read the cluster. */
const FIRST_LIST_SECONDS = 30;

export async function wait(typed: string, command: Command): Promise<void> {
  const flags = command.opts<WaitFlags>();
  const { kind, name } = parseWaitTarget(typed);
  const rules = rulesOf(flags);
  const options = await resolveOptions(command);
  // The variable and the configuration file may name a daemon's many namespaces.
  if (options.namespace.length > 1) throw new Error("A workload is in one namespace. Choose it with -n.");
  const client = await connect({ kubeconfig: options.kubeconfig, context: options.context });
  const target = { kind, name, namespace: options.namespace[0] ?? client.defaultNamespace };

  const display = displayOf(flags, target, rules);
  const onWarning = (message: string): void => {
    display?.clear();
    warn(message);
  };
  const changes = clusterChanges(client, { ...options, namespace: [target.namespace] }, onWarning);
  const { model, turns } = startTracking(failingEarly(changes), options, onWarning, { scheduler: client.clock });
  const looks = timer(0, LOOK_EVERY_MS).pipe(map(watcher(model, target, rules, display)));
  const ending = await firstValueFrom(
    merge(turns.pipe(ignoreElements()), looks).pipe(
      filter((each) => each !== undefined),
      finalize(() => display?.clear()),
    ),
  );

  process.exitCode = EXIT_CODES[ending.verdict.outcome];
  process.stdout.write(flags.output === "json" ? jsonReport(ending) : textReport(ending, model, screen()));
}

function rulesOf(flags: WaitFlags): Rules {
  return {
    timeout: named("--timeout", flags.timeout, durationOrNever) ?? Infinity,
    settle: named("--settle", flags.settle, duration) ?? 0,
    until: flags.for,
    failOn: named("--fail-on", flags.failOn?.join(), parseFailOn) ?? parseFailOn("default"),
  };
}

function displayOf({ quiet, output }: WaitFlags, target: Target, { timeout }: Rules): Display | undefined {
  if (quiet) return undefined;
  const stream = output === "json" ? process.stderr : process.stdout;
  const canRedraw = stream.isTTY && process.env.TERM !== "dumb";
  return canRedraw ? liveDisplay(stream, target, { timeout, color: screen().color }) : plainDisplay(stream, target);
}

/** Gives a function that takes one look, shows it, and gives the ending once there is one. */
function watcher(model: ReadModel, target: Target, rules: Rules, display?: Display): () => Ending | undefined {
  const judge = referee(rules);
  const startedAt = performance.now();
  return () => {
    const elapsed = (performance.now() - startedAt) / 1000;
    const unread = model.waitingFor();
    if (unread !== undefined) {
      if (elapsed < Math.max(rules.timeout, FIRST_LIST_SECONDS)) return undefined;
      throw new Error(`Time ran out before the cluster could be seen. ${unread}`);
    }
    const sighting = sight(model, target);
    const verdict = judge(sighting, elapsed);
    if (!verdict) display?.show(sighting, elapsed);
    return verdict && { target, verdict, sighting };
  };
}
