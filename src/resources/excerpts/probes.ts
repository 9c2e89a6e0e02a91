/** A container's probes, in full but for commands, headers and queries. */
import { isObject } from "../../model/objects.js";
import { isPlain } from "../../text/secrets/rule.js";
import { type Infer, schema } from "../shared/schema.js";
import { count, object, type Raw, text } from "../shared/values.js";

const TYPES = ["startup", "liveness", "readiness"] as const;

export const probeSchema = schema((kit) =>
  kit.object({
    type: kit.literal(...TYPES),
    action: kit.literal("HTTP", "HTTPS", "TCP", "gRPC", "exec"),
    /** Absent for a command, for another host, and for a name that none of the container's ports has. */
    port: kit.count.optional(),
    portName: kit.name.optional(),
    /** Absent unless it is plain words. */
    path: kit.name.optional(),
    /** A mesh's proxy makes the request, and answers 500 for any failure to connect. */
    proxied: kit.flag.optional(),
    delay: kit.count,
    period: kit.count,
    timeout: kit.count,
    failures: kit.count,
  }),
);
export type Probe = Infer<typeof probeSchema>;

/** The probes as they were before Istio pointed them at its proxy, by the path that it gave each. */
export function originalProbes(istioProbers: string | undefined): Raw {
  try {
    return object(JSON.parse(istioProbers ?? "{}"));
  } catch {
    return {};
  }
}

function actionOf({ httpGet, tcpSocket, grpc }: Raw): Probe["action"] {
  if (isObject(httpGet)) return httpGet.scheme === "HTTPS" ? "HTTPS" : "HTTP";
  if (isObject(tcpSocket)) return "TCP";
  return isObject(grpc) ? "gRPC" : "exec";
}

export function probesOf(container: Raw, ports: readonly { port: number; name?: string }[], originals: Raw): Probe[] {
  return TYPES.flatMap((type) => {
    const probe = container[`${type}Probe`];
    if (!isObject(probe)) return [];
    const asked = text(object(probe.httpGet).path) ?? "";
    const proxied = asked.startsWith("/app-health/");
    const handler = proxied ? object(originals[asked]) : probe;
    const target = object(handler.httpGet ?? handler.tcpSocket ?? handler.grpc);
    const portName = text(target.host) ? undefined : text(target.port);
    const [path = ""] = (text(target.path) ?? "").split("?", 1);
    return {
      type,
      action: proxied && Object.keys(handler).length === 0 ? "HTTP" : actionOf(handler),
      port: text(target.host)
        ? undefined
        : (count(target.port) ?? ports.find(({ name }) => name && name === portName)?.port),
      portName,
      path: path && isPlain(path) ? path : undefined,
      proxied: proxied || undefined,
      delay: count(probe.initialDelaySeconds) ?? 0,
      period: count(probe.periodSeconds) || 10,
      timeout: count(probe.timeoutSeconds) || 1,
      failures: count(probe.failureThreshold) || 3,
    };
  });
}
