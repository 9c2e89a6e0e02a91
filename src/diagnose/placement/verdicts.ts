/** A verdict for each node. The scheduler stops at a node's first obstacle; this finds all of them. */
import type { HostPort, NodeRecord, PodRecord, PodSpec } from "../../resources/records.js";
import { selects } from "../support/selectors.js";
import { type Candidate, reaches } from "./candidate.js";
import { Neighbours } from "./neighbours.js";
import { type Requests, requestsOf } from "./requests.js";
import { hostPortsOf, type NodeInfo, type Snapshot } from "./snapshot.js";
import { isBrokenOn, type Spread, spreadsOf } from "./spread.js";
import { CORDON, meansDown, repels, type Taint } from "./taints.js";

/** Bits, in the order in which the scheduler's filters run. */
export const Obstacle = {
  Cordon: 1 << 0,
  Down: 1 << 1,
  Taint: 1 << 2,
  Label: 1 << 3,
  Port: 1 << 4,
  /** The pod would not fit if the node were empty. */
  TooLarge: 1 << 5,
  /** It would. A node never has both this and `TooLarge`. */
  Full: 1 << 6,
  Volume: 1 << 7,
  Spread: 1 << 8,
  Affinity: 1 << 9,
  /** The pod's own rule, or that of a pod which is there. */
  AntiAffinity: 1 << 10,
} as const;
export type ObstacleName = keyof typeof Obstacle;
export const OBSTACLES = Object.keys(Obstacle) as readonly ObstacleName[];

export interface Verdict {
  readonly info: NodeInfo;
  /** A sum of `Obstacle` bits. 0 if the node would take the pod. */
  readonly obstacles: number;
}

/** Holds one candidate against the nodes of one snapshot. */
export class Filters {
  readonly requests: Requests;
  readonly ports: readonly HostPort[];
  readonly spreads: readonly Spread[];
  readonly neighbours: Neighbours;
  private readonly resources: readonly string[];
  /** The nodes of a pool share one array of taints. */
  private readonly repellingTaints = new Map<readonly Taint[], readonly Taint[]>();

  constructor(
    readonly candidate: Candidate,
    readonly snapshot: Snapshot,
  ) {
    this.requests = requestsOf(candidate.spec);
    this.resources = [...this.requests.keys()];
    this.ports = hostPortsOf(candidate.spec);
    this.spreads = spreadsOf(candidate, snapshot);
    this.neighbours = new Neighbours(candidate, snapshot);
  }

  /** Like the scheduler, it leaves out all other nodes for a pod that names its own, as a DaemonSet's does. */
  verdicts(): Verdict[] {
    const { snapshot } = this;
    const names = namedNodes(this.candidate.spec);
    const infos = names ? names.flatMap((name) => snapshot.info(name) ?? []) : snapshot.infos;
    snapshot.source.charge(2 * infos.length);
    return infos.map((info) => ({ info, obstacles: this.obstaclesOn(info) }));
  }

  obstaclesOn(info: NodeInfo): number {
    const { node } = info;
    const { spec, volumes } = this.candidate;
    const { shunned, repelling } = this.neighbours;
    let found = 0;
    if (node.cordoned && repels(CORDON, spec.tolerations)) found |= Obstacle.Cordon;
    for (const taint of this.untolerated(node)) {
      // The cordon's taint comes and goes with it.
      if (taint.key === CORDON.key && found & Obstacle.Cordon) continue;
      found |= meansDown(taint) ? Obstacle.Down : Obstacle.Taint;
    }
    if (!selects(spec, node)) found |= Obstacle.Label;
    if (this.ports.length > 0 && this.portHolders(info).length > 0) found |= Obstacle.Port;
    for (const resource of this.resources) {
      if (this.lacks(info, resource)) found |= this.exceeds(info, resource) ? Obstacle.TooLarge : Obstacle.Full;
    }
    if (found & Obstacle.TooLarge) found &= ~Obstacle.Full;
    for (const volume of volumes) if (!reaches(node, volume)) found |= Obstacle.Volume;
    for (const spread of this.spreads) if (isBrokenOn(node, spread)) found |= Obstacle.Spread;
    if (spec.podAffinity && this.neighbours.unmetOn(node)) found |= Obstacle.Affinity;
    if ((!shunned.isEmpty && shunned.hasAny(node)) || (!repelling.isEmpty && repelling.hasAny(node))) {
      found |= Obstacle.AntiAffinity;
    }
    return found;
  }

  untolerated({ taints }: NodeRecord): readonly Taint[] {
    if (taints.length === 0) return taints;
    let found = this.repellingTaints.get(taints);
    if (!found) {
      found = taints.filter((taint) => repels(taint, this.candidate.spec.tolerations));
      this.repellingTaints.set(taints, found);
    }
    return found;
  }

  portHolders(info: NodeInfo): { readonly port: HostPort; readonly pod: PodRecord }[] {
    return [...info.withHostPorts, ...this.rivalsOn(info)].flatMap((pod) => {
      const held = hostPortsOf(pod.spec);
      return this.ports.flatMap((port) => (held.some((each) => collide(each, port)) ? { port, pod } : []));
    });
  }

  /** What is left of a resource for this pod. */
  free(info: NodeInfo, resource: string): number {
    const { free } = info.capacity(resource);
    if (info.nominees.length === 0) return free;
    return this.rivalsOn(info).reduce((left, { spec }) => left - (requestsOf(spec).get(resource) ?? 0), free);
  }

  lacking(info: NodeInfo): string[] {
    return this.resources.filter((resource) => this.lacks(info, resource));
  }

  exceeds(info: NodeInfo, resource: string): boolean {
    return this.request(resource) > info.capacity(resource).allocatable;
  }

  request(resource: string): number {
    return this.requests.get(resource) ?? 0;
  }

  /** Room that is being made for another pod is taken, unless this pod outranks it. */
  rivalsOn({ nominees }: NodeInfo): readonly PodRecord[] {
    const { spec, nomineeUid } = this.candidate;
    return nominees.filter((pod) => pod.uid !== nomineeUid && priorityOf(pod.spec) >= priorityOf(spec));
  }

  private lacks(info: NodeInfo, resource: string): boolean {
    return this.request(resource) > this.free(info, resource);
  }
}

export function priorityOf({ priority = 0 }: PodSpec): number {
  return priority;
}

function collide(a: HostPort, b: HostPort): boolean {
  return a.port === b.port && a.protocol === b.protocol && (!a.address || !b.address || a.address === b.address);
}

/** Undefined unless each term of the node affinity names its nodes. */
function namedNodes({ nodeAffinity }: PodSpec): string[] | undefined {
  const names = new Set<string>();
  for (const term of nodeAffinity) {
    const [first, ...rest] = term.filter(({ key, operator }) => key === "metadata.name" && operator === "In");
    if (!first) return undefined;
    for (const name of first.values) if (rest.every(({ values }) => values.includes(name))) names.add(name);
  }
  return nodeAffinity.length > 0 ? [...names].sort() : undefined;
}
