// Kubernetes' own account of a namespace's pods, from one watch, so that waiting costs the lab nothing.
import { CoreV1Api, KubeConfig, makeInformer, type V1Pod } from "@kubernetes/client-node";

export const conditionOf = (pod: V1Pod, type: string) =>
  pod.status?.conditions?.find((condition) => condition.type === type && condition.status === "True");

export async function watchPods(namespace: string) {
  const config = new KubeConfig();
  config.loadFromDefault();
  const api = config.makeApiClient(CoreV1Api);
  const informer = makeInformer(config, `/api/v1/namespaces/${namespace}/pods`, () =>
    api.listNamespacedPod({ namespace }),
  );
  const disruptions = new Map<string, string | undefined>();
  const note = (pod: V1Pod) => {
    const disruption = conditionOf(pod, "DisruptionTarget");
    if (disruption) disruptions.set(pod.metadata!.uid!, disruption.reason);
  };
  informer.on("update", note);
  informer.on("delete", note);
  let stopped = false;
  const resume = () => void (stopped || informer.start().catch(resumeSoon));
  const resumeSoon = () => void setTimeout(resume, 1000);
  informer.on("error", resumeSoon);
  await informer.start();
  const unfinished = () => informer.list().filter((pod) => !/Succeeded|Failed/.test(pod.status?.phase ?? ""));
  return {
    /** A workload's pods that have not finished, those being deleted included. */
    of: (app: string) => unfinished().filter((pod) => pod.metadata?.labels?.app === app),
    /** How many the node is starting or stopping. */
    changing: () =>
      unfinished().filter((pod) => pod.metadata?.deletionTimestamp || pod.status?.phase !== "Running").length,
    /** The reason of a pod's `DisruptionTarget` condition, also once it is gone. */
    disruptionOf: (pod: V1Pod) => disruptions.get(pod.metadata!.uid!),
    stop: () => ((stopped = true), informer.stop()),
  };
}

export type Pods = Awaited<ReturnType<typeof watchPods>>;
