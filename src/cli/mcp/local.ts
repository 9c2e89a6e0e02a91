/** The HTTP API's answers, from a pipeline in this process. */
import type { Reach } from "../../model/queries.js";
import type { Pipeline } from "../../pipeline.js";
import { requirePicture } from "../../serve/problem.js";
import type { Query } from "../../text/query-string.js";
import type { Answers, DaemonClient } from "../daemon-client.js";
import type { Options } from "../options.js";
import { parseFilters } from "./arguments.js";

type Lists = { readonly [Route in keyof Answers]: (query: Query) => Answers[Route] };

export function answersOf({ model, history }: Pick<Pipeline, "model" | "history">): DaemonClient {
  function seen<Asked extends Reach>(asked: Asked): Asked {
    requirePicture(model, asked);
    return asked;
  }
  const lists: Lists = {
    members(query) {
      const asked = seen(parseFilters("members", query));
      return { ...model.members(asked), ...model.halted(asked) };
    },
    workloads: (query) => model.workloads(seen(parseFilters("workloads", query))),
    culprits: (query) => model.culprits(seen(parseFilters("culprits", query))),
    incidents: (query) => history.incidents(seen(parseFilters("incidents", query))),
  };
  return {
    list: (route, query) => Promise.resolve(lists[route](query)),
    member(namespace, name) {
      const freshness = model.freshness(seen({ namespace: [namespace] }));
      const member = model.member(namespace, name);
      return Promise.resolve(member && { ...freshness, ...member });
    },
    workload(namespace, kind, name) {
      const freshness = model.freshness(seen({ namespace: [namespace] }));
      const workload = model.workload(namespace, kind, name);
      return Promise.resolve(workload && { ...freshness, ...workload, startup: history.startup(namespace, workload) });
    },
  };
}

export function selectorNotes({ selector }: Options): string[] {
  return selector ? [`holdup was started to show only members whose labels match ${selector.text}.`] : [];
}
