/** Advice for a program that cannot reach something, where no broken Service explains that. */
import { mention } from "../../../text/mentions.js";
import { list } from "../../support/prose.js";
import { refOf } from "../dependencies/blame.js";
import { serviceAt } from "../dependencies/resolve.js";
import type { Advice, Scene, Words } from "./scene.js";

export function isLoopback(host = ""): boolean {
  return /^(?:localhost|127\.[\d.]+|::1|0\.0\.0\.0)$/.test(host);
}

/** A sentence about where the container's settings come from, with a space before it, or nothing. */
export function settingsOf({ details }: Scene): string {
  return details?.envSources.length
    ? ` Its env comes from ${list(details.envSources)}, which holdup does not read.`
    : "";
}

/** The Service that the program's words name, if it is there and has a ready pod. */
export function healthyService({ inquiry }: Scene, { host }: Words): string | undefined {
  const service = host === undefined ? undefined : serviceAt(host, inquiry)?.service;
  const isReady = service && inquiry.lookups.backends(service)?.state === "ready";
  return isReady ? mention(refOf(service)) : undefined;
}

function usesClusterDns({ podDetails }: Scene): boolean {
  const { dnsPolicy = "ClusterFirst", hostNetwork = false } = podDetails ?? {};
  return dnsPolicy === "ClusterFirstWithHostNet" || (dnsPolicy === "ClusterFirst" && !hostNetwork);
}

export function nameNotResolved(scene: Scene, words: Words): Advice {
  const service = healthyService(scene, words);
  if (!service) {
    return {
      says: "A host name that it uses does not resolve.",
      hint: `Check the name in the evidence. A Service of another namespace is written NAME.NAMESPACE. If the name is right, check the pod's DNS.${settingsOf(scene)}`,
    };
  }
  const says = `It cannot resolve the name of ${service}, which exists and has a ready pod, so the fault is in DNS.`;
  if (usesClusterDns(scene)) {
    return {
      says,
      hint: "Check the pod's dnsPolicy and dnsConfig, that no NetworkPolicy blocks port 53, and that the cluster's DNS answers.",
    };
  }
  const { dnsPolicy = "", hostNetwork = false } = scene.podDetails ?? {};
  return {
    says,
    hint: `The pod does not use the cluster's DNS. Set dnsPolicy: ${hostNetwork ? "ClusterFirstWithHostNet" : "ClusterFirst"}.`,
    evidence: `The pod has dnsPolicy: ${dnsPolicy}${hostNetwork ? " and hostNetwork" : ""}.`,
  };
}

export function connectionFailed(scene: Scene, words: Words): Advice {
  const { host, port, connection, server } = words;
  const service = healthyService(scene, words);
  const lead = `It cannot connect to ${service ?? server ?? "a server"}${port === undefined ? "" : ` on port ${port}`}`;
  const settings = settingsOf(scene);
  if (connection === "untrusted") {
    return {
      says: `${lead}: TLS fails.`,
      hint: "Check the server's certificate, its names and its expiry, and that the container trusts its authority.",
    };
  }
  if (isLoopback(host)) {
    return {
      says: `${lead}: it looks for it inside its own pod.`,
      hint: `Either the setting for the server's address is missing or says localhost, or a sidecar that should listen there does not.${settings}`,
    };
  }
  if (service) {
    return {
      says: `${lead}, though that has a ready pod.`,
      hint:
        connection === "refused"
          ? "Check that the Service's targetPort is the port that its pods listen on, and on more than localhost. Then check NetworkPolicies and any mesh."
          : "Check the NetworkPolicies on both sides, and any mesh.",
    };
  }
  if (connection === "refused") {
    return {
      says: `${lead}: nothing listens at the address and port that it uses.`,
      hint: `Check the host and the port in its settings, and that the server is up.${settings}`,
    };
  }
  return {
    says: `${lead}${connection === "timedOut" ? ": there is no answer" : ""}.`,
    hint: `Check the address in its settings, that the server is up, and the NetworkPolicies and firewalls between them.${settings}`,
  };
}
