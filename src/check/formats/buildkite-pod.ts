/** The pod that agent-stack-k8s builds for a job: its own containers and volumes, then the patches. */
import { invalid, type Report } from "../finding.js";
import { mergeValues } from "../merge/maps.js";
import { imageFault, quoteImage } from "../rules/image.js";
import { build, get, itemsOf, type Key, type Literal, mapChildren, type Node, textOf, update } from "../tree.js";
import { valueOf, withKeys } from "../tree.js";
import { validateTypes } from "../validate.js";
import { applyPatch, BOOTSTRAP, isCommandContainer } from "./buildkite-patch.js";

export interface Job {
  /** The controller's configuration, if it was given. */
  readonly config?: Node;
  readonly step?: Node;
  /** The settings of the step's kubernetes plugin. */
  readonly plugin?: Node;
  readonly image?: Node;
}

const DEFAULT_IMAGE = "ghcr.io/buildkite/agent";
const AGENT_VOLUMES = ["hooksVolume", "pluginsVolume", "signingJWKSVolume", "verificationJWKSVolume"];
/** Where each kind of container's parameters stand: in the controller's configuration, and in the plugin. */
const PARAMETERS = {
  checkout: ["default-checkout-params", "checkout"],
  command: ["default-command-params", "commandParams"],
  sidecar: ["default-sidecar-params", "sidecarParams"],
} as const;
type Role = keyof typeof PARAMETERS;

export function podForJob(job: Job, report: Report): Node {
  const { config, plugin, image } = job;
  checkInputs(job, report);
  const patched = applyPatch(baseSpec(job), get(config, "pod-spec-patch"), config, report);
  const imaged = eachContainer(patched, "containers", (each) =>
    image && isCommandContainer(each) ? withKeys(each, { image }) : each,
  );
  const spec = applyPatch(imaged, get(plugin, "podSpecPatch"), config, report);
  const skipsCheckout = valueOf(parameter(job, "checkout", "skip").at(-1)) === true;
  const kept = eachContainer(spec, "containers", (each) =>
    skipsCheckout && textOf(each, "name") === "checkout" ? undefined : firstMountOfEachPath(each),
  );
  const metadata = [get(config, "default-metadata"), get(plugin, "metadata")].flatMap((each) => each ?? []);
  return build({
    metadata: metadata.reduce(mergeValues, build({})),
    spec: eachContainer(kept, "initContainers", firstMountOfEachPath),
  });
}

/** The controller decodes these and parses their images before any patch could mend them. */
function checkInputs({ plugin }: Job, report: Report): void {
  const scope = { extent: "partial", report } as const;
  for (const [key, type] of [
    ["podSpec", { type: "PodSpec" }],
    ["sidecars", { type: "Container", of: "list" }],
    ["extraVolumeMounts", { type: "VolumeMount", of: "list" }],
    ["gitEnvFrom", { type: "EnvFromSource", of: "list" }],
  ] as const) {
    const value = get(plugin, key);
    if (value) validateTypes(value, type, scope);
  }
  for (const image of itemsOf(plugin, "podSpec", "containers").map((container) => get(container, "image"))) {
    if (image?.kind !== "scalar" || image.opaque || typeof image.value !== "string" || image.value === "") continue;
    const [fault, fix] = imageFault(image.value) ?? [];
    if (fault && fix)
      report(image.origin, invalid(`The controller refuses the image ${quoteImage(image.value)}: ${fault}.`, fix));
  }
}

/** The controller's value, then the step's. */
function parameter({ config, plugin }: Job, role: Role, ...path: Key[]): Node[] {
  const [inConfig, inPlugin] = PARAMETERS[role];
  return [get(config, inConfig, ...path), get(plugin, inPlugin, ...path)].flatMap((node) => node ?? []);
}

function eachContainer(spec: Node, list: string, change: (container: Node) => Node | undefined): Node {
  return update(spec, [list], (containers) => mapChildren(containers, change));
}

function firstMountOfEachPath(container: Node): Node {
  const seen = new Set<unknown>();
  return update(container, ["volumeMounts"], (mounts) =>
    mapChildren(mounts, (mount) => {
      const path = valueOf(mount, "mountPath");
      return seen.size < seen.add(path).size ? mount : undefined;
    }),
  );
}

function baseSpec(job: Job): Node {
  const { config, plugin } = job;
  const given = get(plugin, "podSpec");
  const image = get(config, "image") ?? DEFAULT_IMAGE;
  const workspace = get(config, "workspace-volume") ?? build({ name: "workspace", emptyDir: {} });
  const workspaceMount = { name: textOf(workspace, "name") ?? "workspace", mountPath: "/workspace" };
  const mounts = [workspaceMount, ...itemsOf(plugin, "extraVolumeMounts")];

  const complete = (container: Node, role: Role, name: string, own: Record<string, Literal> = {}): Node => {
    const listed = (key: string): Node[] => parameter(job, role, key).flatMap((list) => itemsOf(list));
    const envFrom = [...itemsOf(container, "envFrom"), ...listed("envFrom"), ...itemsOf(plugin, "gitEnvFrom")];
    return withKeys(container, {
      name: valueOf(container, "name") === "" ? name : (get(container, "name") ?? name),
      volumeMounts: [...itemsOf(container, "volumeMounts"), ...listed("extraVolumeMounts"), ...mounts],
      envFrom: envFrom.length > 0 ? envFrom : undefined,
      ...own,
    });
  };
  const commands = itemsOf(given, "containers").length > 0 ? itemsOf(given, "containers") : [build({ image })];
  const sidecars = itemsOf(plugin, "sidecars");
  return withKeys(given?.kind === "map" ? given : build({}), {
    restartPolicy: "Never",
    initContainers: [
      { name: "copy-agent", image, volumeMounts: [workspaceMount] },
      ...itemsOf(given, "initContainers"),
      ...sidecars.map((each, index) => complete(each, "sidecar", `sidecar-${index}`, { restartPolicy: "Always" })),
    ],
    containers: [
      ...commands.map((each, index) => complete(each, "command", `container-${index}`, BOOTSTRAP)),
      { name: "agent", image, args: ["start"], volumeMounts: mounts },
      complete(build({ image }), "checkout", "checkout"),
    ],
    volumes: [...itemsOf(given, "volumes"), workspace, ...configuredVolumes(job)],
  });
}

function configuredVolumes(job: Job): Literal[] {
  const agent = get(job.config, "agent-config");
  const hooks = itemsOf(agent, "additional-hooks").map((hook) => get(hook, "volume"));
  const mirrors = parameter(job, "checkout", "gitMirrors", "volume").at(-1);
  const secret = parameter(job, "checkout", "gitCredentialsSecret").at(-1);
  return [
    ...[...AGENT_VOLUMES.map((key) => get(agent, key)), ...hooks, mirrors].flatMap((volume) => volume ?? []),
    ...(secret
      ? [
          { name: "git-credentials-ro", secret },
          { name: "git-credentials", emptyDir: {} },
        ]
      : []),
  ];
}
