// What all clusters share. It is made before the scheduler and holdup start, so neither can be behind on it.
import { create, patch } from "../../support/lab-api.js";

export const ZONE = "topology.kubernetes.io/zone";
export const HOSTNAME = "kubernetes.io/hostname";
export const ZONES = ["eu-1a", "eu-1b", "eu-1c"];

/** The namespace of the pod under test. */
export const HOME = "shop";
export const TEAMS = [HOME, "data", "ml"];
/** For the pods that tell when the scheduler has caught up. */
export const BARRIER = "barrier";

export const SANDBOX = { name: "sandbox", millicores: 250, mebibytes: 120 };

const within = (key: string, ...terms: string[][]) => ({
  nodeAffinity: {
    required: { nodeSelectorTerms: terms.map((values) => ({ matchExpressions: [{ key, operator: "In", values }] })) },
  },
});

/** Bound claims by name, with what ties each one's volume to nodes. */
export const PINNED_CLAIMS: Record<string, { labels?: object; nodeAffinity?: object }> = {
  ...Object.fromEntries(ZONES.map((zone) => [`disk-${zone}`, within(ZONE, [zone])])),
  ...Object.fromEntries(ZONES.map((zone) => [`labelled-${zone}`, { labels: { [ZONE]: zone } }])),
  regional: within(ZONE, ["eu-1b"], ["eu-1c"]),
  "labelled-regional": { labels: { [ZONE]: "eu-1b__eu-1c" } },
  "labelled-beta": { labels: { "failure-domain.beta.kubernetes.io/zone": "eu-1c" } },
  "local-1": within(HOSTNAME, ["general-1"]),
  "local-2": within(HOSTNAME, ["general-2"]),
};
/** Equal to those, and usable on any node. */
export const FREE_CLAIMS = ["anywhere-0", "anywhere-1"];

async function createBoundClaim(name: string) {
  const { labels, nodeAffinity } = PINNED_CLAIMS[name] ?? {};
  const [size, accessModes] = [{ storage: "10Gi" }, ["ReadWriteOnce"]];
  const claims = `/api/v1/namespaces/${HOME}/persistentvolumeclaims`;
  const claim = await create(claims, {
    metadata: { name, annotations: { "pv.kubernetes.io/bind-completed": "yes" } },
    spec: { accessModes, resources: { requests: size }, storageClassName: "", volumeName: `pv-${name}` },
  });
  await create("/api/v1/persistentvolumes", {
    metadata: { name: `pv-${name}`, labels },
    spec: {
      accessModes,
      capacity: size,
      csi: { driver: "disk.example.com", volumeHandle: name },
      claimRef: { namespace: HOME, name, uid: claim.metadata.uid },
      nodeAffinity,
    },
  });
  await patch(`/api/v1/persistentvolumes/pv-${name}/status`, { status: { phase: "Bound" } });
  await patch(`${claims}/${name}/status`, { status: { phase: "Bound", accessModes, capacity: size } });
}

/** No controller manager runs, so this also does its part: service accounts, and binding claims. */
export async function createFixtures() {
  for (const name of [...TEAMS, BARRIER]) {
    await create("/api/v1/namespaces", { metadata: { name, labels: { team: name } } });
    await create(`/api/v1/namespaces/${name}/serviceaccounts`, { metadata: { name: "default" } });
  }
  await create("/apis/node.k8s.io/v1/runtimeclasses", {
    metadata: { name: SANDBOX.name },
    handler: "kata",
    overhead: { podFixed: { cpu: `${SANDBOX.millicores}m`, memory: `${SANDBOX.mebibytes}Mi` } },
  });
  await Promise.all([...Object.keys(PINNED_CLAIMS), ...FREE_CLAIMS].map(createBoundClaim));
}
