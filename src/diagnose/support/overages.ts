/** The amounts in a quota's refusal. */

/** One resource of which a request would take more than the quota allows. The amounts are quantities as written. */
export interface Overage {
  readonly resource: string;
  readonly requested: string;
  readonly used: string;
  readonly limited: string;
}

/** Each argument is a list such as `cpu=2,pods=1`, of the resources that are over the quota. */
export function overagesIn(...lists: [requested: string, used: string, limited: string]): Overage[] {
  const [requested, used, limited] = lists.map(
    (text) => new Map(text.split(",").map((pair) => pair.split("=", 2) as [string, string | undefined])),
  );
  return [...(requested ?? [])].map(([resource, amount]) => ({
    resource,
    requested: amount ?? "0",
    used: used?.get(resource) ?? "0",
    limited: limited?.get(resource) ?? "0",
  }));
}

export function describeOverage({ resource, requested, used, limited }: Overage): string {
  return `${resource}: ${requested} more wanted, ${used} of ${limited} in use`;
}
