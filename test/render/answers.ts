// Answers for rendering tests.
import type { Member, MembersAnswer } from "../../src/model/answers.js";
import type { Blocker } from "../../src/model/blocker.js";

export const AS_OF = "2026-03-09T00:35:00Z";

export const blocker = (overrides: Partial<Blocker> = {}): Blocker => ({
  type: "PVInUse",
  cause: "MultiAttach",
  container: null,
  message: 'Multi-Attach error for volume "pvc-1"',
  hint: "If node-2 is gone for good, taint it to free the volume.",
  command: "kubectl describe node node-2",
  blockedBy: [],
  facts: { claim: "data-db" },
  details: [],
  rootCause: null,
  fix: null,
  ...overrides,
});

export const member = (overrides: Partial<Member> = {}): Member => ({
  namespace: "shop",
  name: "db-1",
  uid: "u-1",
  count: 1,
  node: "node-1",
  role: null,
  labels: {},
  workload: { group: "apps", kind: "StatefulSet", name: "db" },
  owner: null,
  outdated: false,
  summary: "Volume data-db is in use by pod db-old on node-2, which is not ready.",
  state: "Creating",
  stateSince: "2026-03-09T00:27:13Z",
  secondsInState: { Scheduling: 2, Creating: 467 },
  estimated: false,
  blocked: true,
  stuck: true,
  blockedSince: "2026-03-09T00:27:13Z",
  blocker: blocker(),
  lastKnownContainerState: "waiting",
  schedulingErrorMessage: null,
  link: null,
  departedAt: null,
  ...overrides,
});

export const healthy = (overrides: Partial<Member> = {}) =>
  member({
    state: "Ready",
    summary: "Ready.",
    blocked: false,
    stuck: false,
    blockedSince: null,
    blocker: null,
    ...overrides,
  });

export const answer = (members: Member[], overrides: Partial<MembersAnswer> = {}): MembersAnswer => ({
  asOf: AS_OF,
  stale: false,
  unavailableSources: [],
  total: members.length,
  continue: null,
  members,
  ...overrides,
});
