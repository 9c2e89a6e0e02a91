/** Requests and limits, of containers and of the pod as a whole. */
import { conflict, type Field, type Rule, type Rules } from "../field.js";
import { quote } from "../finding.js";
import { nearest } from "../../text/nearest.js";
import { milliValue } from "../../text/quantity.js";
import { isNull } from "../tree.js";
import { at, each, forbidden, repeats, when } from "./basics.js";
import { isSidecar } from "./container.js";
import { dnsLabel, isQualifiedName, qualifiedName } from "./names.js";

const STANDARD = ["cpu", "memory", "ephemeral-storage"];
const isHugePages = (name: string): boolean => name.startsWith("hugepages-");
const isExtended = (name: string): boolean => name.includes("/") && !name.includes("kubernetes.io/");
const shown = (amount: Field): string => String(amount.value ?? 0);
const amounts = (resources: Field): Field[] => ["requests", "limits"].flatMap((side) => resources.get(side).entries);

const resourceName: Rule = (amount) => {
  const { name } = amount;
  if (!name.includes("/") && !STANDARD.includes(name) && !isHugePages(name)) {
    const near = /gpu/i.test(name) ? "nvidia.com/gpu" : name === "mem" ? "memory" : nearest(name, STANDARD);
    const fix = near ? `Did you mean ${quote(near)}?` : `Use ${STANDARD.join(", ")}, hugepages-SIZE or DOMAIN/NAME.`;
    amount.error(`${quote(name)} is not a resource of a container.`, fix);
  } else if (!isQualifiedName(name)) qualifiedName(amount, name);
  else if (isExtended(name) && name.startsWith("requests.")) {
    amount.error(`${quote(name)} is a quota's name for a resource.`, 'Remove "requests.".');
  }
};

export const nonNegativeQuantity: Rule = (amount) => {
  if ((amount.quantity ?? 0n) < 0n) amount.error(`${shown(amount)} is negative.`, "Use 0 or more.");
};

const resourceAmount: Rule = (amount) => {
  const { name, quantity, text = "" } = amount;
  if (quantity === undefined) return;
  if (isExtended(name) && quantity % 1000n !== 0n) {
    amount.error(`${name} cannot be split, so ${shown(amount)} is not allowed.`, "Use a whole number.");
  }
  if (isHugePages(name)) {
    const page = milliValue(name.slice("hugepages-".length)) ?? 0n;
    if (page <= 0n || page % 1000n !== 0n || ((quantity + 999n) / 1000n) % (page / 1000n) !== 0n) {
      amount.error(`${shown(amount)} is not a whole number of ${name}.`, "Use a multiple of the page size.");
    }
  }
  if ((name === "memory" || name === "ephemeral-storage") && /^\d{1,6}m$/.test(text)) {
    amount.warn(`${text} means thousandths of a byte.`, `Write ${text.slice(0, -1)}Mi.`);
  }
};

const requestsWithinLimits: Rule = (resources) => {
  for (const request of resources.get("requests").entries) {
    const { name, quantity } = request;
    const limit = resources.get("limits", name);
    const exact = isExtended(name) || isHugePages(name);
    // An empty `limits:` may have wiped out a launcher's own limit, so it is the one to blame.
    const blamed = isNull(resources.get("limits").node) ? resources.get("limits") : request;
    if (exact && !limit.node) blamed.lacks(`A request for ${name} needs a limit.`, "Set an equal limit.");
    if (quantity === undefined || limit.quantity === undefined) continue;
    const start = `The request for ${name}, ${shown(request)},`;
    if (exact && quantity !== limit.quantity) {
      conflict(request, limit, `${start} differs from its limit, ${shown(limit)}.`, "Make them equal.");
    } else if (quantity > limit.quantity) {
      conflict(
        request,
        limit,
        `${start} is above its limit, ${shown(limit)}.`,
        "Lower the request or raise the limit.",
      );
    }
  }
};

const hugePagesNeedCompany: Rule = (resources) => {
  const all = amounts(resources);
  if (all.some(({ name }) => name === "cpu" || name === "memory")) return;
  all.find(({ name }) => isHugePages(name))?.lacks("Huge pages need cpu or memory beside them.", "Set one of them.");
};

const uniqueClaims: Rule = (claims) => {
  repeats(
    claims.items,
    (claim, earlier) => {
      conflict(claim, earlier, "This claim is listed twice.", "Keep one.");
    },
    (claim) => claim.get("name").text && `${claim.get("name").text ?? ""}/${claim.get("request").text ?? ""}`,
  );
};

/** The most that the containers request at any moment. A request defaults to its limit. */
function peakRequest(spec: Field, name: string): bigint {
  const request = (container: Field): bigint =>
    container.get("resources", "requests", name).quantity ?? container.get("resources", "limits", name).quantity ?? 0n;
  let [sidecars, peak] = [0n, 0n];
  for (const container of spec.get("initContainers").items) {
    const during = sidecars + request(container);
    if (isSidecar(container)) sidecars = during;
    if (during > peak) peak = during;
  }
  const running = spec.get("containers").items.reduce((sum, container) => sum + request(container), sidecars);
  return running > peak ? running : peak;
}

const podResources: Rule = (spec) => {
  for (const amount of amounts(spec.get("resources"))) {
    const { name, quantity } = amount;
    if (name !== "cpu" && name !== "memory" && !isHugePages(name)) {
      amount.error(`${name} cannot be set for the pod as a whole.`, "Set it on a container.");
    } else if (quantity !== undefined && quantity < peakRequest(spec, name)) {
      amount.error(`The containers together request more ${name} than the pod's ${shown(amount)}.`, "Raise it.");
    }
  }
  for (const container of spec.get("containers").items) {
    for (const limit of container.get("resources", "limits").entries) {
      const podLimit = spec.get("resources", "limits", limit.name);
      if (podLimit.quantity === undefined || (limit.quantity ?? 0n) <= podLimit.quantity) continue;
      conflict(
        limit,
        podLimit,
        `A container's ${limit.name} limit is above the pod's.`,
        "Lower it, or raise the pod's.",
      );
    }
  }
};

const resourceList = each(resourceName, nonNegativeQuantity, resourceAmount);
const ofContainer = (resources: Field): boolean => !resources.parent?.get("containers").exists;

export const RESOURCE_RULES: Rules = {
  ResourceRequirements: [
    at("requests", resourceList),
    at("limits", resourceList),
    at("claims", uniqueClaims),
    requestsWithinLimits,
    when(ofContainer, hugePagesNeedCompany),
  ],
  ResourceClaim: [at("request", dnsLabel)],
  PodSpec: [podResources, at("resources.claims", forbidden("for the pod as a whole")), at("overhead", resourceList)],
};
