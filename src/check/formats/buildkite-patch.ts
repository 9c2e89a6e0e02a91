/** How agent-stack-k8s applies a pod spec patch, and what it forbids in one. */
import { invalid, type Report, suspect } from "../finding.js";
import { isDirective, strategicMerge } from "../merge/strategic.js";
import { quoteImage } from "../rules/image.js";
import { get, isNull, itemsOf, mapChildren, type Node, textOf, update, valueOf, withKeys } from "../tree.js";
import { validateTypes } from "../validate.js";

const UNSAFE = "allow-pod-spec-patch-unsafe-command-modification";
const IMAGE_CHECK = "imagecheck-";
/** What the controller runs in a command container, whatever its command was. */
export const BOOTSTRAP = {
  command: ["/workspace/tini-static"],
  args: ["--", "/workspace/buildkite-agent", "kubernetes-bootstrap"],
};
/** Go leaves these out when they are false, so false cannot undo an earlier true. */
const PLAIN_BOOLEANS = ["hostNetwork", "hostPID", "hostIPC", "stdin", "stdinOnce", "tty", "readOnly"];

const words = (container: Node | undefined, key: string): string =>
  itemsOf(container, key)
    .map((word) => valueOf(word))
    .join(" ");

export const isCommandContainer = (container: Node | undefined): boolean =>
  words(container, "args") === BOOTSTRAP.args.join(" ");

const commandOf = (container: Node): Node | undefined =>
  [get(container, "command"), get(container, "args")].find((list) => itemsOf(list).length > 0);

const allowsCommands = (config: Node | undefined): boolean => valueOf(config, UNSAFE) === true;

/** What stops the controller from starting. */
export function checkControllerPatch(config: Node, report: Report): void {
  for (const container of itemsOf(config, "pod-spec-patch", "containers")) {
    const image = textOf(container, "image");
    if (image && image !== image.toLowerCase()) {
      const message = `The controller does not start with upper-case letters in the image ${quoteImage(image)}.`;
      report(
        get(container, "image")?.origin,
        invalid(message, "Use a lower-case name and tag, or set it in the step."),
      );
    }
    const command = commandOf(container);
    if (!command || allowsCommands(config)) continue;
    const fix = `Use the step's command, or an agent hook. For a sidecar, use initContainers. ${UNSAFE} lifts the ban.`;
    report(
      command.origin,
      invalid("The controller does not start if pod-spec-patch sets a container's command or args.", fix),
    );
  }
}

export function applyPatch(spec: Node, written: Node | undefined, config: Node | undefined, report: Report): Node {
  if (!written) return spec;
  const isController = written === get(config, "pod-spec-patch");
  const decoded = decode(written, (directive) => {
    const fix = "Remove it: a patch can add and change, but not delete.";
    if (isController)
      report(directive.origin, invalid("The controller does not start with a directive in its patch.", fix));
    else report(directive.origin, suspect("The controller drops patch directives, so this has no effect.", fix));
  });
  validateTypes(decoded, { type: "PodSpec" }, { extent: "partial", report });
  if (decoded.kind !== "map") return spec;
  const patch = ["initContainers", "containers"].reduce<Node>(
    (patch, list) =>
      update(patch, [list], (containers) =>
        mapChildren(containers, (container) => {
          const original = itemsOf(spec, list).find((each) => textOf(each, "name") === textOf(container, "name"));
          if (!allowsCommands(config)) forbidCommand(container, original, list, report);
          // These are made for whichever images need checking, so there is none here to merge into.
          if (!original && textOf(container, "name")?.startsWith(IMAGE_CHECK)) return undefined;
          return isCommandContainer(original) ? commandAsVariable(container) : container;
        }),
      ),
    decoded,
  );
  return strategicMerge(spec, patch, "PodSpec", report);
}

/** The patch passes through Go's PodSpec, which keeps neither directives nor empty values. */
function decode(node: Node, dropped: (directive: Node) => void): Node {
  return mapChildren(node, (value, key) => {
    if (typeof key === "number") return decode(value, dropped);
    if (isDirective(key)) dropped(value);
    const isEmpty =
      isNull(value) ||
      (value.kind === "list" && value.items.length === 0) ||
      (valueOf(value) === false && PLAIN_BOOLEANS.includes(key)) ||
      (valueOf(value) === "" && (key === "image" || key === "value"));
    return isDirective(key) || isEmpty ? undefined : decode(value, dropped);
  });
}

function forbidCommand(container: Node, original: Node | undefined, list: string, report: Report): void {
  const name = textOf(container, "name") ?? "";
  const command = commandOf(container);
  const isOwn =
    list === "containers"
      ? name === "agent" || name === "checkout"
      : name === "copy-agent" || name.startsWith(IMAGE_CHECK);
  if (!command || !isOwn || ["command", "args"].every((key) => words(container, key) === words(original, key))) return;
  const instead =
    name === "checkout"
      ? "Use a checkout hook, or skip the checkout with checkout: {skip: true}."
      : "Use the step's command, an agent hook or agent-config.";
  const message = `The controller forbids changing the command or args of its ${name} container.`;
  report(command.origin, invalid(message, `${instead} The controller's ${UNSAFE} lifts the ban.`));
}

function commandAsVariable(container: Node): Node {
  if (!commandOf(container) || isCommandContainer(container)) return container;
  const value = `${words(container, "command")} ${words(container, "args")}`.trim();
  const env = [...itemsOf(container, "env"), { name: "BUILDKITE_COMMAND", value }];
  return withKeys(container, { command: undefined, args: undefined, env });
}
