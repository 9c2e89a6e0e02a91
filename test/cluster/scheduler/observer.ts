// holdup as `serve` wires it. It runs in this process because no route says which change to a node it saw last.
import { Command } from "commander";
import { firstValueFrom, tap } from "rxjs";
import { vi } from "vitest";
import { resolveOptions } from "../../../src/cli/options.js";
import { openCluster, pipelineOn } from "../../../src/cli/wiring.js";
import { connect } from "../../../src/kube/connect.js";
import type { Member } from "../../../src/model/answers.js";
import type { Change } from "../../../src/resources/changes.js";

const until = <T>(check: () => T) => vi.waitUntil(check, { timeout: 60_000, interval: 5 });

export async function startObserver() {
  const warnings: string[] = [];
  const warn = (message: string) => void warnings.push(message);
  const [client, options] = await Promise.all([connect(), resolveOptions(new Command())]);
  let barrier: string | undefined;
  const { changes$, ...evidence } = openCluster(client, options, warn);
  const noteBarrier = tap((change: Change) => {
    if (change.type === "put" && change.record.type === "node") barrier = change.record.labels.barrier ?? barrier;
  });
  const { model, start, settled$ } = pipelineOn(changes$.pipe(noteBarrier), options, warn, {
    ...evidence,
    scheduler: client.clock,
    fetchEvidence: (want, released$) => evidence.fetchEvidence(want, released$).pipe(noteBarrier),
  });
  const running = start();
  await until(() => model.waitingFor() === undefined);
  return {
    warnings,
    stop: () => running.unsubscribe(),
    caughtUp: (value: string) => until(() => barrier === value),
    /** Its answer about a pod, once it has seen the scheduler refuse it and has the volumes that it wants. */
    async answer(namespace: string, name: string): Promise<Member> {
      await until(() => model.member(namespace, name)?.schedulingErrorMessage);
      await firstValueFrom(settled$);
      return JSON.parse(JSON.stringify(model.member(namespace, name)));
    },
  };
}

export type Observer = Awaited<ReturnType<typeof startObserver>>;
