import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import type { StatusAnswer } from "../../model/answers.js";
import type { ReadModel } from "../../model/queries.js";
import { parseTarget } from "../../text/target.js";
import { type Target } from "../../model/queries.js";
import { ALL_REASONS, needsAttention } from "../../model/vocabulary.js";
import { renderMembers } from "../../render/table.js";
import type { RemoteFlags } from "../daemon-client.js";
import { refuseDaemonFlags } from "../flags.js";
import { type Options, resolveOptions } from "../options.js";
import { type Narrowing, openRemote } from "../remote.js";
import { screen, warn } from "../terminal.js";
import { momentOf, namedWords } from "../values.js";

interface StatusFlags extends Partial<RemoteFlags> {
  readonly now?: string;
  readonly output: "table" | "wide" | "json";
  readonly reason?: readonly string[];
  readonly all?: boolean;
  readonly allNamespaces?: boolean;
  readonly failIfStuck?: boolean;
}

/** A cluster, a file or a daemon, narrowed to the namespaces and labels asked for. */
interface View {
  members(query: Narrowing): Answer | Promise<Answer>;
  /** A workload can exist and have no members. */
  has(target: Target): boolean | Promise<boolean>;
}

interface Picture extends Pick<Answer, "onlyNamespace" | "fromDescribe"> {
  readonly model: ReadModel;
}

interface Answer extends StatusAnswer {
  /** The one namespace that was looked in, where all were wanted and are forbidden. Scripts that read JSON need it too. */
  readonly onlyNamespace?: string;
  /** The source was `kubectl describe` text, which shows only part of what a dump does. */
  readonly fromDescribe?: true;
}

async function lookAtFile(path: string, options: Options, now: number | undefined): Promise<Picture> {
  const { playFile } = await import("../from-file.js");
  const { model, kind } = await playFile(path, options, warn, now);
  return { model, fromDescribe: kind === "description" || undefined };
}

async function openView(command: Command, options: Options, target: Target | undefined): Promise<View> {
  const flags = command.opts<StatusFlags>();
  if (flags.url !== undefined) return openRemote({ ...flags, url: flags.url }, options);
  refuseDaemonFlags(command);
  const now = momentOf(flags.now, options.from);
  const mayFallBack = !flags.allNamespaces;
  const leeway = { mayFallBack, mayLookNear: mayFallBack && flags.output !== "json" && !flags.failIfStuck };
  const { model, ...limits } = await (options.from === undefined
    ? (await import("../look.js")).lookAtCluster(options, target, leeway)
    : lookAtFile(options.from, options, now));
  return {
    members: (query) => ({ ...model.members(query), ...model.halted(query), ...limits }),
    has: ({ kind, name }) => model.namespaces().some((namespace) => model.workload(namespace, kind, name)),
  };
}

/** A misspelt target is an error, since "no members" would pass for an all-clear. */
async function look(typed: string | undefined, command: Command): Promise<Answer> {
  const target = typed === undefined ? undefined : parseTarget(typed);
  const reason = namedWords("--reason", command.opts<StatusFlags>().reason?.join(), ALL_REASONS);
  const options = await resolveOptions(command);
  const view = await openView(command, options, target);
  const answer = await view.members({ target, reason });
  if (target && answer.total === 0 && !(await view.has(target))) {
    const narrowing = options.selector ? "name, namespace and labels" : "name and namespace";
    throw new Error(`There is no ${target.kind}/${target.name}. Check its kind, ${narrowing}.`);
  }
  return answer;
}

/** One member a line: the whole of a large cluster would not fit one string. */
function* jsonPieces({ members, ...head }: Answer): Generator<string> {
  yield `${JSON.stringify(head).slice(0, -1)},"members":[`;
  for (const [index, member] of members.entries()) yield `${index > 0 ? "," : ""}\n${JSON.stringify(member)}`;
  yield "\n]}\n";
}

export async function status(target: string | undefined, command: Command): Promise<void> {
  const flags = command.opts<StatusFlags>();
  const answer = await look(target, command);
  if (flags.failIfStuck && answer.members.some(({ stuck }) => stuck)) process.exitCode = 1;
  if (flags.output === "json") {
    await pipeline(Readable.from(jsonPieces(answer)), process.stdout, { end: false });
  } else {
    const members = answer.members.filter(
      (member) => flags.all === true || needsAttention(member.state, member.blocked),
    );
    const options = { ...screen(), wide: flags.output === "wide", hidden: answer.total - members.length };
    process.stdout.write(renderMembers({ ...answer, members, total: members.length }, options));
  }
  // An all-clear from old data is none.
  if (!flags.failIfStuck || process.exitCode) return;
  if (answer.stale) throw new Error("The picture is stale, so it cannot be said that nothing is stuck.");
  if (answer.fromDescribe)
    throw new Error("Describe text shows only part of the picture, so it cannot be said that nothing is stuck.");
  if (answer.onlyNamespace !== undefined && target === undefined)
    throw new Error(
      `Only ${answer.onlyNamespace} could be seen, so it cannot be said that nothing is stuck. Name it with -n.`,
    );
  if (answer.accessIncomplete)
    throw new Error(
      "Your access is still being checked, so it cannot be said that nothing is stuck. Name namespaces with -n.",
    );
}
