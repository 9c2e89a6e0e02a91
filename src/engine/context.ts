import type { Cache } from "../cache/cache.js";
import type { BackendIndex } from "./backends.js";
import type { Clock } from "./clock.js";
import type { MemberStore } from "./members/member-store.js";
import type { Occupancy } from "./members/occupancy.js";
import type { OwnerIndex } from "./owner-index.js";
import type { Restored } from "./restored.js";
import type { Settings } from "./settings.js";

/** What both reconcilers work with. They read the cache through listers, and write members through the store. */
export interface Context {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly cache: Cache;
  readonly members: MemberStore;
  readonly backends: Pick<BackendIndex, "of" | "isNeeded">;
  readonly occupancy: Pick<Occupancy, "snapshot">;
  readonly owners: Pick<OwnerIndex, "controller" | "workloadOf" | "workloadFor">;
  readonly restored: Restored;
}
