/** The pod's own fields, and what its containers must agree on with it and with each other. */
import { conflict, type Field, type Rule, type Rules } from "../field.js";
import { either, quote } from "../finding.js";
import { nearest } from "../../text/nearest.js";
import { at, atMostItems, between, duplicate, each, exactlyOne, forbidden, MAX_INT32, notEmpty } from "./basics.js";
import { repeats, required, unique, when } from "./basics.js";
import { dnsLabel, form, ipAddress, listOf, qualifiedName, subdomain } from "./names.js";

const DEFAULT_GRACE_SECONDS = 30;

export function allContainers(spec: Field): Field[] {
  return [...spec.get("containers").items, ...spec.get("initContainers").items];
}

const inContainers = (spec: Field, ...path: string[]): Field[] =>
  allContainers(spec).flatMap((container) => container.get(...path).items);

const containerNames: Rule = (spec) => {
  repeats(
    allContainers(spec).map((container) => container.get("name")),
    duplicate,
  );
};

/** Reports each of `users` whose name is none of `defined`'s. */
function resolve(users: readonly Field[], defined: Field, noun: string, added: readonly string[] = []): void {
  const names = defined.items.map((item) => item.get("name"));
  // A name that is mistyped, or filled in later, could be any.
  if (names.some(({ isSet, text }) => isSet && !text) || (defined.isSet && names.length === 0)) return;
  const known = new Set([...names.flatMap(({ text }) => text ?? []), ...added]);
  const some = [...known].slice(0, 200);
  for (const name of users.map((user) => user.get("name"))) {
    if (!name.text || known.has(name.text)) continue;
    const near = nearest(name.text, some);
    const choice = known.size > 0 && known.size < 6 ? `, or use ${either(some)}` : "";
    const fix = near ? `Did you mean ${quote(near)}?` : `Add it to the pod's ${defined.name}${choice}.`;
    name.lacksHere(`No ${noun} is named ${quote(name.text)}.`, fix);
  }
}

const references: Rule = (spec) => {
  const users = [...inContainers(spec, "volumeMounts"), ...inContainers(spec, "volumeDevices")];
  resolve(users, spec.get("volumes"), "volume", spec.scope.addedVolumes);
  resolve(inContainers(spec, "resources", "claims"), spec.get("resourceClaims"), "resource claim");
};

const blockDevices: Rule = (spec) => {
  for (const name of inContainers(spec, "volumeDevices").map((device) => device.get("name"))) {
    const volume = spec.get("volumes").items.find((each) => name.text && each.get("name").text === name.text);
    if (!volume || volume.get("persistentVolumeClaim").exists || volume.get("ephemeral").exists) continue;
    if (spec.scope.addedVolumes?.includes(name.text ?? "")) continue;
    name.lacks("Only a claim can be a block device.", "Use a persistentVolumeClaim or ephemeral volume.");
  }
};

const hostPorts: Rule = (spec) => {
  const hostNetwork = spec.get("hostNetwork").value === true;
  const onHost = (port: Field): Field =>
    port.get(hostNetwork && !port.get("hostPort").integer ? "containerPort" : "hostPort");
  const address = ({ integer, parent }: Field): string | undefined =>
    integer ? [parent?.get("protocol").text || "TCP", parent?.get("hostIP").text, integer].join("/") : undefined;
  const portsOf = (container: Field): Field[] => container.get("ports").items;
  const ports = spec.get("containers").items.flatMap(portsOf);
  // Init containers run one at a time, so each can clash only with itself.
  for (const together of [ports, ...spec.get("initContainers").items.map(portsOf)]) {
    repeats(together.map(onHost), duplicate, address);
  }
  for (const port of hostNetwork ? ports : []) {
    const [host, own] = [port.get("hostPort"), port.get("containerPort")];
    if (!host.integer || !own.integer || host.integer === own.integer) continue;
    conflict(host, own, "With hostNetwork, hostPort must equal containerPort.", "Remove hostPort.");
  }
};

const sleepWithinGrace: Rule = (spec) => {
  const grace = spec.get("terminationGracePeriodSeconds");
  if (grace.integer === undefined && (grace.exists || spec.isPartial)) return;
  const written = grace.integer ?? DEFAULT_GRACE_SECONDS;
  const allowed = written < 0 ? 1 : written;
  for (const hook of allContainers(spec).flatMap((container) => container.get("lifecycle").entries)) {
    const seconds = hook.get("sleep", "seconds");
    if ((seconds.integer ?? 0) <= allowed) continue;
    const message = `The hook sleeps longer than the pod's grace period of ${allowed} seconds.`;
    conflict(seconds, grace, message, "Shorten it, or raise terminationGracePeriodSeconds.");
  }
};

const resizeWithoutRestart: Rule = (spec) => {
  const restart = spec.get("restartPolicy");
  for (const policy of restart.text === "Never" ? inContainers(spec, "resizePolicy") : []) {
    const action = policy.get("restartPolicy");
    if (action.text !== "RestartContainer") continue;
    conflict(action, restart, "A pod that never restarts cannot restart to resize.", "Use NotRequired.");
  }
};

const searchDomain = form({
  name: "search domain",
  accepts: (text) =>
    text === "." ||
    (text.length <= 254 &&
      text
        .replace(/\.$/, "")
        .split(".")
        .every((part) => /^_?[a-z\d](?:[-_a-z\d]*[a-z\d])?$/.test(part))),
  advice: "Use lower-case letters, digits, '-', '_' and '.'",
});

export const POD_RULES: Rules = {
  PodSpec: [
    containerNames,
    references,
    blockDevices,
    hostPorts,
    sleepWithinGrace,
    resizeWithoutRestart,
    at("volumes", unique("name")),
    at("resourceClaims", unique("name")),
    at("ephemeralContainers", forbidden("when a pod is created")),
    at("activeDeadlineSeconds", between(1, MAX_INT32)),
    at("hostname", dnsLabel),
    at("subdomain", dnsLabel),
    at("runtimeClassName", notEmpty, subdomain),
    at("serviceAccountName", subdomain),
    when((spec) => !spec.get("serviceAccountName").isSet, at("serviceAccount", subdomain)),
    when((spec) => spec.get("dnsPolicy").text === "None", at("dnsConfig.nameservers", required)),
  ],
  PodDNSConfig: [
    at("nameservers", atMostItems(3), listOf(ipAddress)),
    at("searches", atMostItems(32), listOf(searchDomain)),
    at("options", each(at("name", required))),
  ],
  HostAlias: [at("ip", ipAddress), at("hostnames", listOf(subdomain))],
  PodReadinessGate: [at("conditionType", qualifiedName)],
  PodResourceClaim: [
    at("name", dnsLabel),
    exactlyOne("resourceClaimName", "resourceClaimTemplateName"),
    at("resourceClaimName", notEmpty, subdomain),
    at("resourceClaimTemplateName", notEmpty, subdomain),
  ],
};
