/** Finds the controller's configuration and the pipelines' steps for Buildkite's agent-stack-k8s. */
import { invalid, quote, type Report, suspect } from "../finding.js";
import { nearest } from "../../text/nearest.js";
import type { Context, Format, Subject } from "../subject.js";
import { asLayer, entriesOf, get, itemsOf, keysOf, mapChildren, type Node, textOf, valueOf } from "../tree.js";
import { goYaml } from "../yaml/scalars.js";
import { checkControllerPatch } from "./buildkite-patch.js";
import { type Job, podForJob } from "./buildkite-pod.js";
import { chartValues, mergedValues } from "./values.js";

const PLUGIN = /^(?:(?:https:\/\/)?github\.com\/)?(?:buildkite-plugins\/)?kubernetes(?:-buildkite-plugin)?(?:#.*)?$/;
const PLUGIN_KEYS = [
  ...["podSpec", "podSpecPatch", "podTemplate", "gitEnvFrom", "sidecars", "metadata", "extraVolumeMounts"],
  ...["checkout", "commandParams", "sidecarParams", "jobActiveDeadlineSeconds"],
];
const CONFIG_KEYS = [
  ...["pod-spec-patch", "allow-pod-spec-patch-unsafe-command-modification", "prohibit-kubernetes-plugin"],
  ...["agent-config", "workspace-volume", "default-metadata", "default-checkout-params", "default-command-params"],
  ...["agent-token-secret", "resource-classes", "max-in-flight"],
];
/** What the agent or Buildkite fills in when a pipeline is uploaded. */
const VARIABLE = /\$[{a-z_]|\{\{\s*matrix/i;
/** Above any values file. */
const STEP_LAYER = 10_000;

const isConfig = (node: Node | undefined): boolean => keysOf(node).some((key) => CONFIG_KEYS.includes(key));
const isChart = (values: Node): boolean =>
  isConfig(get(values, "config")) || !!(get(values, "agentToken") ?? get(values, "agentStackSecret"));
const looksLikeStep = (node: Node): boolean => !!(get(node, "plugins") ?? get(node, "label") ?? get(node, "commands"));
const isPipeline = (document: Node): boolean => !!get(document, "steps") || itemsOf(document).some(looksLikeStep);

export const buildkite: Format = {
  name: "buildkite",
  dialect: goYaml,
  recognises: (document) => isPipeline(document) || isConfig(document) || !!chartValues(document, isChart),
  expects: "steps or config.pod-spec-patch",
  isLayer: (document) => !isPipeline(document),
  subjects(documents, context) {
    const files = documents.filter((document) => !isPipeline(document));
    const config = mergedValues(files.map((file) => get(chartValues(file, isChart) ?? file, "config") ?? file));
    if (config) checkController(config, context.report);
    const steps = documents
      .filter(isPipeline)
      .flatMap((pipeline) => stepsOf(asLayer(markVariables(pipeline), STEP_LAYER)));
    const own = steps.filter(({ plugin, image }) => plugin ?? image);
    const subjects = own.map((job) => subjectFor({ ...job, config }, context));
    // Steps that ask for nothing all get the same pod.
    const hasPlainSteps = steps.length === 0 || own.length < steps.length;
    return config && hasPlainSteps ? [subjectFor({ config }, context), ...subjects] : subjects;
  },
};

function markVariables(node: Node): Node {
  if (node.kind !== "scalar") return mapChildren(node, markVariables);
  return VARIABLE.test(textOf(node)?.replaceAll(/[$\\]\$/g, "") ?? "") ? { ...node, opaque: true } : node;
}

function stepsOf(holder: Node, image = get(holder, "image")): Job[] {
  return itemsOf(get(holder, "steps") ?? holder).flatMap((step) => {
    if (get(step, "steps")) return stepsOf(step, image);
    if (!(get(step, "command") ?? get(step, "commands") ?? get(step, "plugins"))) return [];
    const plugins = [...entriesOf(step, "plugins"), ...itemsOf(step, "plugins").flatMap((item) => entriesOf(item))];
    const [, plugin] = plugins.findLast(([name, value]) => PLUGIN.test(name) && get(value)) ?? [];
    return [{ step, plugin, image: get(step, "image") ?? image }];
  });
}

function checkController(config: Node, report: Report): void {
  for (const [key, value] of entriesOf(config)) {
    if (key !== "pod-spec-patch" && nearest(key, ["pod-spec-patch"])) {
      report(value.origin, invalid(`The controller has no setting ${quote(key)}.`, 'Did you mean "pod-spec-patch"?'));
    }
  }
  checkControllerPatch(config, report);
}

function checkPlugin(plugin: Node, config: Node | undefined, report: Report): void {
  if (valueOf(config, "prohibit-kubernetes-plugin") === true) {
    const fix = "Remove the plugin, or unset the controller's prohibit-kubernetes-plugin.";
    report(plugin.origin, invalid("The controller fails jobs that use the kubernetes plugin.", fix));
  }
  if (plugin.kind !== "map") report(plugin.origin, invalid("The plugin's settings must be a map.", 'Remove the "- ".'));
  for (const [key, value] of entriesOf(plugin)) {
    if (PLUGIN_KEYS.includes(key)) continue;
    const near = nearest(key, PLUGIN_KEYS);
    const fix = near ? `Did you mean ${quote(near)}?` : "A pod's fields go under podSpecPatch.";
    report(value.origin, suspect(`The kubernetes plugin has no setting ${quote(key)}.`, fix));
  }
}

function subjectFor(job: Job, { patch, partial, report }: Context): Subject {
  const { step, plugin, config } = job;
  if (plugin) checkPlugin(plugin, config, report);
  const label = textOf(step, "label") ?? textOf(step, "name") ?? textOf(step, "key");
  const name = label ? quote(label) : `at line ${step?.origin?.line ?? 0}`;
  const seesAll = config && (get(plugin, "podSpec") ?? !get(plugin, "podTemplate"));
  return {
    name: step ? `Buildkite step ${name}` : "Buildkite default pod",
    origin: (plugin ?? step ?? get(config, "pod-spec-patch") ?? config)?.origin,
    node: patch.pod(podForJob(job, report)),
    extent: partial ? "partial" : seesAll ? "whole" : "open",
    namespace: textOf(config, "namespace"),
  };
}
