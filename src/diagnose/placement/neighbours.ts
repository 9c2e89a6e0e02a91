/** Pod affinity and anti-affinity: which pods draw a candidate to a node, and which keep it away. */
import { own } from "../../model/objects.js";
import type { AffinityTerm, NodeRecord, PodRecord } from "../../resources/records.js";
import { matches } from "../support/selectors.js";
import type { Candidate } from "./candidate.js";
import type { Snapshot } from "./snapshot.js";

type Labelled = Pick<PodRecord, "namespace" | "labels">;

/** Every namespace has this label. holdup does not know their others. */
const NAME_LABEL = "kubernetes.io/metadata.name";

/** Pods, by the domain that each is in under some topology key, such as its zone or its node. */
export class Domains {
  private readonly byKey = new Map<string, Map<string, PodRecord[]>>();

  constructor(private readonly snapshot: Snapshot) {}

  get isEmpty(): boolean {
    return this.byKey.size === 0;
  }

  add(key: string, pod: PodRecord): void {
    const domain = own(this.snapshot.info(pod.node)?.node.labels, key);
    if (domain === undefined) return;
    const domains = this.byKey.get(key) ?? new Map<string, PodRecord[]>();
    if (!domains.get(domain)?.push(pod)) this.byKey.set(key, domains.set(domain, [pod]));
  }

  has(node: NodeRecord, key: string): boolean {
    const domain = own(node.labels, key);
    return domain !== undefined && this.byKey.get(key)?.has(domain) === true;
  }

  hasAny(node: NodeRecord): boolean {
    for (const key of this.byKey.keys()) if (this.has(node, key)) return true;
    return false;
  }

  /** The pods that share a domain with the node, each with the key of that domain. */
  near(node: NodeRecord): { readonly key: string; readonly pod: PodRecord }[] {
    return [...this.byKey].flatMap(([key, domains]) =>
      this.has(node, key) ? (domains.get(node.labels[key] ?? "") ?? []).map((pod) => ({ key, pod })) : [],
    );
  }
}

export class Neighbours {
  /** Pods that meet all of the candidate's affinity terms. */
  readonly wanted: Domains;
  /** Pods that the candidate's anti-affinity shuns. */
  readonly shunned: Domains;
  /** Pods whose own anti-affinity shuns the candidate. */
  readonly repelling: Domains;
  /** False if a rule selects namespaces by labels, so that these may lack pods. */
  isKnown = true;
  /** The first of a group of pods that want to be together may go anywhere. */
  private readonly isFirst: boolean;

  constructor(
    private readonly candidate: Candidate,
    private readonly snapshot: Snapshot,
  ) {
    const { namespace, spec } = candidate;
    const { podAffinity = [], podAntiAffinity = [] } = spec;
    this.wanted = new Domains(snapshot);
    this.shunned = new Domains(snapshot);
    this.repelling = new Domains(snapshot);
    const isWanted = (pod: Labelled): boolean => podAffinity.every((term) => this.selects(term, namespace, pod));
    for (const pod of podAffinity[0] ? this.selected(podAffinity[0]).filter(isWanted) : []) {
      for (const { topologyKey } of podAffinity) this.wanted.add(topologyKey, pod);
    }
    this.isFirst = this.wanted.isEmpty && isWanted(candidate);
    for (const term of podAntiAffinity) for (const pod of this.selected(term)) this.shunned.add(term.topologyKey, pod);
    snapshot.source.charge(snapshot.withAntiAffinity().length);
    for (const pod of snapshot.withAntiAffinity()) {
      for (const term of pod.spec.podAntiAffinity ?? []) {
        if (this.selects(term, pod.namespace, candidate)) this.repelling.add(term.topologyKey, pod);
      }
    }
  }

  /** The first of the candidate's affinity terms that the node does not meet. */
  unmetOn(node: NodeRecord): AffinityTerm | undefined {
    return this.candidate.spec.podAffinity?.find(({ topologyKey }) =>
      this.isFirst ? own(node.labels, topologyKey) === undefined : !this.wanted.has(node, topologyKey),
    );
  }

  private selected(term: AffinityTerm): PodRecord[] {
    const { selector } = term;
    return [...this.snapshot.namespaces()].flatMap(([namespace, pods]) => {
      if (!selector || !this.covers(term, this.candidate.namespace, namespace)) return [];
      this.snapshot.source.charge(pods.length);
      return pods.filter(({ labels }) => matches(selector, labels));
    });
  }

  private selects(term: AffinityTerm, ownNamespace: string, { namespace, labels }: Labelled): boolean {
    return term.selector !== undefined && matches(term.selector, labels) && this.covers(term, ownNamespace, namespace);
  }

  private covers({ namespaces, namespaceSelector }: AffinityTerm, ownNamespace: string, namespace: string): boolean {
    if (namespaces.includes(namespace)) return true;
    if (!namespaceSelector) return namespaces.length === 0 && namespace === ownNamespace;
    if (namespaceSelector.some(({ key }) => key !== NAME_LABEL)) this.isKnown = false;
    return matches(namespaceSelector, { [NAME_LABEL]: namespace });
  }
}
