/** Which namespaces the answer to a request can mention. No other needs a review. */
import type { Request } from "express";
import type { MemberQuery, NamespaceScope } from "../model/queries.js";
import { MEMBER_PARAMETERS, parseQuery, searchOf, WORKLOAD_PARAMETERS } from "./query.js";

const MAX_NAMED = 100;
/** Such as `/page.css`. */
const ASSET = /^\/\w+\.(css|js|svg)$/;

/** Those named in the path or the query, so that one which is empty or not there is still judged by the cluster. */
function namedNamespaces(request: Request): string[] | undefined {
  const [, , inPath] = request.path.split("/");
  const given = inPath
    ? [decodeURIComponent(inPath)]
    : searchOf(request)
        .getAll("namespace")
        .flatMap((value) => value.split(","));
  const named = given.map((name) => name.trim()).filter(Boolean);
  return named.length > 0 ? named.slice(0, MAX_NAMED) : undefined;
}

function narrowedBy({
  departed,
  stuck,
  blocked,
  attention,
  blocker,
  cause,
  reason,
}: MemberQuery): NamespaceScope["of"] {
  if (departed) return "departed";
  return [stuck, blocked, attention, blocker, cause, reason].some(Boolean) ? "troubled" : "current";
}

/** A route that is not known here gets the widest scope, which costs reviews and hides nothing. */
export function scopeOf(request: Request): NamespaceScope {
  if (ASSET.test(request.path)) return { of: "current", namespace: [] };
  const namespace = namedNamespaces(request);
  // Express matches a route in any case, and with a slash at its end.
  switch (request.path.toLowerCase().replace(/\/$/, "")) {
    case "/members":
      return { namespace, of: narrowedBy(parseQuery(request, MEMBER_PARAMETERS)) };
    case "/workloads":
      return { namespace, of: narrowedBy(parseQuery(request, WORKLOAD_PARAMETERS)) };
    case "/culprits":
      return { namespace, of: "troubled" };
    case "/incidents":
      return { namespace, of: "history" };
    default:
      return { namespace, of: "current" };
  }
}
