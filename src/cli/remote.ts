/** What `status --url` asks a daemon. */
import type { Member, StatusAnswer } from "../model/answers.js";
import type { MemberQuery, Target } from "../model/queries.js";
import { openDaemon, type RemoteFlags } from "./daemon-client.js";
import type { Options } from "./options.js";

const PAGE = 2000;

export type Narrowing = Pick<MemberQuery, "target" | "reason">;

export interface Remote {
  members(query: Narrowing): Promise<StatusAnswer>;
  has(target: Target): Promise<boolean>;
}

export async function openRemote(flags: RemoteFlags, scope: Pick<Options, "namespace" | "selector">): Promise<Remote> {
  const daemon = await openDaemon(flags);
  const namespace = scope.namespace.join();
  return {
    /** Every page. A member that moves down the order between two pages would come twice, and is taken once. */
    async members({ target, reason }) {
      const query = {
        namespace,
        selector: scope.selector?.text,
        target: target && `${target.kind}/${target.name}`,
        reason: reason?.join(),
      };
      const members = new Map<string, Member>();
      let first: StatusAnswer | undefined;
      for (let after: string | undefined; ;) {
        const page = await daemon.list("members", { ...query, limit: String(PAGE), continue: after });
        first ??= page;
        const { haltedWorkloads, haltedTotal } = first;
        for (const each of page.members)
          members.set(each.uid ?? `${each.namespace}/${each.workload.kind}/${each.name}`, each);
        if (!page.continue)
          return { ...page, haltedWorkloads, haltedTotal, total: members.size, members: [...members.values()] };
        after = page.continue;
      }
    },
    async has({ kind, name }) {
      return (await daemon.list("workloads", { namespace, kind, workload: name, limit: "1" })).total > 0;
    },
  };
}
