/** Kubernetes objects: pods, and whatever holds pod templates. */
import { Field } from "../field.js";
import { either, invalid, type Problem, quote, suspect } from "../finding.js";
import { nearest } from "../../text/nearest.js";
import { required } from "../rules/basics.js";
import { type Context, type Format, nameOf, type PodSite, type Subject } from "../subject.js";
import { build, get, itemsOf, type Key, keysOf, type Node, textOf } from "../tree.js";
import { goYaml } from "../yaml/scalars.js";
import { daskClusterSubjects } from "./dask-gateway.js";
import { looksLikePatch, withoutDirectives } from "./kustomize.js";
import { OPERATOR_TEMPLATES, type Templates } from "./operators.js";

interface BuiltIn {
  readonly apiVersion: string;
  readonly podPath: readonly string[];
}

const TEMPLATE = ["spec", "template"];
const BUILT_IN = new Map<string, BuiltIn>([
  ["Pod", { apiVersion: "v1", podPath: [] }],
  ["PodTemplate", { apiVersion: "v1", podPath: ["template"] }],
  ["ReplicationController", { apiVersion: "v1", podPath: TEMPLATE }],
  ["Deployment", { apiVersion: "apps/v1", podPath: TEMPLATE }],
  ["ReplicaSet", { apiVersion: "apps/v1", podPath: TEMPLATE }],
  ["StatefulSet", { apiVersion: "apps/v1", podPath: TEMPLATE }],
  ["DaemonSet", { apiVersion: "apps/v1", podPath: TEMPLATE }],
  ["Job", { apiVersion: "batch/v1", podPath: TEMPLATE }],
  ["CronJob", { apiVersion: "batch/v1", podPath: ["spec", "jobTemplate", ...TEMPLATE] }],
]);

export const manifests: Format = {
  name: "kubernetes",
  dialect: goYaml,
  // A Chart.yaml has an apiVersion too, but no metadata.
  recognises: (document) =>
    !!(textOf(document, "kind") ?? (textOf(document, "apiVersion") && get(document, "metadata"))),
  subjects: (documents, context) =>
    documents.flatMap((document) =>
      context.partial
        ? subjectsOf(withoutDirectives(document), context)
        : subjectsOf(document, context).map((subject) =>
            looksLikePatch(subject) ? { ...subject, asFragment: withoutDirectives(subject.node) } : subject,
          ),
    ),
};

function subjectsOf(object: Node, context: Context, inList: { kind?: string; apiVersion?: string } = {}): Subject[] {
  const kind = textOf(object, "kind") ?? inList.kind;
  const apiVersion = textOf(object, "apiVersion") ?? inList.apiVersion;
  if (kind?.endsWith("List") && get(object, "items")) {
    // The items of a PodList, unlike a List's, do not say what they are.
    const items = kind === "List" ? {} : { kind: kind.slice(0, -"List".length), apiVersion };
    return itemsOf(object, "items").flatMap((item) => subjectsOf(item, context, items));
  }
  const root = new Field(object, { extent: context.partial ? "partial" : "whole", report: context.report });
  if (!kind) {
    root.get("kind").error("This document does not say what kind of object it is.", "Set kind, or use --partial.");
    return [];
  }
  if (!apiVersion) required(root.get("apiVersion"));
  const group = apiVersion?.includes("/") ? apiVersion.slice(0, apiVersion.indexOf("/")) : "";
  // Every custom resource's group has a dot.
  if (!group.includes(".")) return builtInSubjects(object, kind, context);
  if (`${kind}.${group}` === "DaskCluster.gateway.dask.org") return daskClusterSubjects(object, context);
  const templates = OPERATOR_TEMPLATES.get(`${kind}.${group}`);
  return templates ? operatorSubjects(object, templates, context) : withoutPods(object, context);
}

/** A patch may be meant for it, which is then not left unused. */
function withoutPods(object: Node, { patch }: Context): Subject[] {
  patch.object(object, undefined, () => []);
  return [];
}

/** For an object that holds a pod where a built-in kind would, and is of none. */
function strangeKind(object: Node, kind: string): Problem | undefined {
  const alike = [...BUILT_IN]
    .filter(([, { podPath }]) => get(object, ...podPath, "spec", "containers"))
    .map(([name]) => name);
  if (alike.length === 0) return undefined;
  const meant = nearest(kind, alike);
  if (meant) return invalid(`There is no kind ${quote(kind)}.`, `Write ${meant}.`);
  return suspect(`Kubernetes has no kind ${quote(kind)}, so this pod was not checked.`, `Write ${either(alike)}.`);
}

function builtInSubjects(base: Node, kind: string, context: Context): Subject[] {
  const builtIn = BUILT_IN.get(kind);
  if (!builtIn) {
    const problem = strangeKind(base, kind);
    if (problem) context.report(get(base, "kind")?.origin, problem);
    return withoutPods(base, context);
  }
  const { apiVersion, podPath } = builtIn;
  const node = context.patch.object(base, kind, () => [{ path: podPath }]);
  const written = textOf(node, "apiVersion");
  if (written && written !== apiVersion) {
    const problem = invalid(`${quote(written)} has no ${kind}.`, `Write ${apiVersion}.`);
    context.report(get(node, "apiVersion")?.origin, problem);
  }
  const prefix = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
  const claims = itemsOf(node, "spec", "volumeClaimTemplates");
  return [
    {
      name: nameOf(node, kind),
      origin: node.origin,
      node,
      type: kind,
      podPath,
      extent: context.partial ? "partial" : "whole",
      addedVolumes: claims.flatMap((claim) => textOf(claim, "metadata", "name") ?? []),
      namespace: textOf(node, "metadata", "namespace"),
      resource: kind === "Pod" ? undefined : { prefix, plural: `${kind.toLowerCase()}s` },
    },
  ];
}

/** The paths in `node` that a pattern matches. */
function expand(node: Node | undefined, [step, ...rest]: readonly string[]): Key[][] {
  if (!node) return [];
  if (step === undefined) return [[]];
  const keys: Key[] = step === "*" ? [...keysOf(node), ...itemsOf(node).keys()] : [step];
  return keys.flatMap((key) => expand(get(node, key), rest).map((path) => [key, ...path]));
}

function operatorSubjects(
  base: Node,
  { paths, extent = "whole", addedVolumes }: Templates,
  context: Context,
): Subject[] {
  const podsIn = (object: Node): PodSite[] =>
    paths.flatMap((path) => expand(object, path.split("."))).map((path) => ({ path, bare: path.at(-1) === "spec" }));
  const object = context.patch.object(base, undefined, podsIn);
  return podsIn(object).map(({ path, bare }) => {
    const found = get(object, ...path) ?? object;
    return {
      name: `${nameOf(object)} ${roleAt(object, path)}`,
      origin: found.origin,
      node: bare ? build({ spec: found }) : found,
      extent: context.partial ? "partial" : extent,
      addedVolumes,
      namespace: textOf(object, "metadata", "namespace"),
    };
  });
}

/** The name of the list item that holds a template, or else the last key that says more than "template". */
function roleAt(object: Node, path: readonly Key[]): string {
  const index = path.findLastIndex((key) => typeof key === "number");
  const item = index < 0 ? undefined : get(object, ...path.slice(0, index + 1));
  const key = path.findLast((each) => each !== "spec" && each !== "template") ?? "template";
  return textOf(item, "groupName") ?? textOf(item, "name") ?? String(key).replace(/GroupSpec$|(?:Pod)?Template$/, "");
}
