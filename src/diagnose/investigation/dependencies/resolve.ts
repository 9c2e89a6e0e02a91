/** From a host name or an IP address to the Service that it means. */
import { isIP } from "node:net";
import type { ServiceRecord } from "../../../resources/records.js";
import { isQualified, mayBeService } from "../../../text/hosts.js";
import type { Inquiry } from "../facts.js";

export interface Target {
  readonly namespace: string;
  readonly name: string;
  /** Absent if there is no such Service. */
  readonly service?: ServiceRecord;
}

/** The name that a StatefulSet gives a pod, which stands before the Service's in the pod's own DNS name. */
export const ORDINAL = /-\d+$/;

function nameOf(host: string, { namespace, lookups }: Inquiry): Omit<Target, "service"> | undefined {
  const labels = host.split(".");
  const own = isQualified(host) ? labels.slice(0, labels.indexOf("svc", 2)) : labels;
  const [last = "", before] = own.toReversed();
  if (before === undefined) return { namespace, name: last };
  // `example.com` has the form of `pg.data`, so such a name counts only where there is that namespace.
  if (isQualified(host) || lookups.hasPods(last)) return { namespace: last, name: before };
  return own.length === 2 && ORDINAL.test(before) ? { namespace, name: last } : undefined;
}

/** Undefined where the host is no Service's, or where holdup cannot see whether it is. */
export function serviceAt(written: string, inquiry: Inquiry): Target | undefined {
  const { lookups, namespace } = inquiry;
  const host = written.replace(/\.$/, "");
  if (isIP(host)) {
    const service = lookups.seesServices(namespace)
      ? lookups.services(namespace).find(({ clusterIP }) => clusterIP === host)
      : undefined;
    return service && { namespace, name: service.name, service };
  }
  const named = mayBeService(host) ? nameOf(host, inquiry) : undefined;
  if (!named || !lookups.seesServices(named.namespace)) return undefined;
  return { ...named, service: lookups.service(named.namespace, named.name) };
}
