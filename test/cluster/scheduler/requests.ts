// The many ways in which a pod's spec can add up to one request.
import type { V1Container, V1PodSpec } from "@kubernetes/client-node";
import { IMAGE } from "../../support/lab.js";
import { SANDBOX } from "./fixtures.js";
import type { Random } from "./random.js";

export const GPU = "nvidia.com/gpu";

/** By resource: millicores, mebibytes, or a count. */
export type Amounts = Record<string, number>;

const mapAmounts = <T>(amounts: Amounts, change: (amount: number, resource: string) => T) =>
  Object.fromEntries(Object.entries(amounts).map(([resource, amount]) => [resource, change(amount, resource)]));

const UNITS: Record<string, string> = { cpu: "m", memory: "Mi", "ephemeral-storage": "Mi" };
export const quantities = (amounts: Amounts) =>
  mapAmounts(amounts, (amount, resource) => `${amount}${UNITS[resource] ?? ""}`);

const minus = (all: Amounts, part: Amounts) => mapAmounts(all, (amount, resource) => amount - (part[resource] ?? 0));

function container(name: string, amounts: Amounts): V1Container {
  const requests = quantities(amounts);
  // The API server wants a limit for an extended resource.
  return { name, image: IMAGE, resources: { requests, limits: requests[GPU] ? { [GPU]: requests[GPU] } : {} } };
}

export const sidecar = (name: string, amounts: Amounts = {}): V1Container => ({
  ...container(name, amounts),
  restartPolicy: "Always",
});

export const plainSpec = (amounts: Amounts = {}): V1PodSpec => ({ containers: [container("app", amounts)] });

/** A spec for which the scheduler reserves just `total`. */
export function specRequesting(random: Random, total: Amounts): V1PodSpec {
  const third = mapAmounts(total, (amount) => Math.floor(amount / 3));
  const rest = minus(total, third);
  const { cpu = 0, memory = 0 } = total;
  const shapes: V1PodSpec[] = [
    plainSpec(total),
    { containers: [{ name: "app", image: IMAGE, resources: { limits: quantities(total) } }] },
    { containers: [container("app", rest), container("agent", third)] },
    { ...plainSpec(third), initContainers: [container("fetch", rest), container("migrate", total)] },
    { ...plainSpec(rest), initContainers: [sidecar("proxy", third)] },
    // An init container runs beside the sidecars before it, and not beside those after it.
    { ...plainSpec(third), initContainers: [sidecar("proxy", third), container("migrate", rest)] },
    { ...plainSpec(third), initContainers: [container("migrate", total), sidecar("proxy", third)] },
  ];
  if (cpu > SANDBOX.millicores && memory > SANDBOX.mebibytes) {
    const overhead = { cpu: SANDBOX.millicores, memory: SANDBOX.mebibytes };
    shapes.push(
      { ...plainSpec(minus(total, overhead)), runtimeClassName: SANDBOX.name },
      { ...plainSpec({ ...total, cpu: third.cpu!, memory: 0 }), resources: { requests: quantities({ cpu, memory }) } },
    );
  }
  return random.pick(shapes);
}
