// `holdup status` beside `kubectl get pods`, from the start of each process until its end.
import { MAIN } from "../support/daemon.js";
import { run } from "../support/lab.js";
import { type Figures, quantile } from "./subject.js";

const RUNS = 5;
const STATUS = [process.execPath, MAIN, "status"];
const WHOLE_CLUSTER = { allSeconds: STATUS, kubectlAllSeconds: ["kubectl", "get", "pods", "-A"] };
/** The first workload has a blocked pod. */
const ONE_NAMESPACE = {
  namespaceSeconds: [...STATUS, "-n", "team-0"],
  kubectlNamespaceSeconds: ["kubectl", "get", "pods", "-n", "team-0"],
  targetSeconds: [...STATUS, "deployment/app-0"],
};
/** Beyond this, a look at everything takes as long as holdup will wait for evidence. */
const SMALL = 5000;

export async function commands(pods: unknown[]): Promise<Figures> {
  const chosen = Object.entries(pods.length <= SMALL ? { ...WHOLE_CLUSTER, ...ONE_NAMESPACE } : ONE_NAMESPACE);
  const times = chosen.map((): number[] => []);
  for (let round = 0; round < RUNS; round++) {
    for (const [index, [, [program, ...args]]] of chosen.entries()) {
      const began = performance.now();
      await run(program!, args);
      times[index]!.push((performance.now() - began) / 1000);
    }
  }
  return Object.fromEntries(chosen.map(([name], index) => [name, quantile(times[index]!, 0.5)]));
}
