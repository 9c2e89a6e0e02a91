// The fixtures are from the lab and kubectl 1.34: the zoo with its claims, some awkward pods, and objects of other kinds.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { statusCommand } from "../../src/cli/commands/status.js";
import { openFile } from "../../src/cli/from-file.js";
import { resolveOptions } from "../../src/cli/options.js";
import type { Member } from "../../src/model/answers.js";
import { fixture, fixturePath, save } from "./support.js";

export const ZOO = gunzipSync(readFileSync(fixturePath("describe-zoo.txt.gz"))).toString();
export const SHOP = fixture("describe-shop.txt");
export const OTHERS = fixture("describe-others.txt");

const PARTS = [ZOO, SHOP].flatMap((text) => text.split(/(?<=\n)\n\n(?=Name: +\S+\nNamespace: +\S+\n(?:Prio|Stor))/));
/** The fixtures were recorded two minutes after the awkward pods began. */
const options = { ...(await resolveOptions(statusCommand())), slowAfter: 20 };

/** What `kubectl describe pod NAME` printed. */
export const described = (name: string) => PARTS.find((part) => new RegExp(`^Name: +${name}\n`).test(part))!;

export const withEvents = (text: string, ...rows: string[]) =>
  text.replace(
    /^Events:[^]*/m,
    rows.length ? `Events:\n${rows.map((row) => `  ${row}\n`).join("")}` : "Events:  <none>\n",
  );

export const verdictOf = ({ blocker }: Member) => (blocker ? `${blocker.type}/${blocker.cause}` : "none");

/** The answer of `status --from`. `waited` is how long the first member has been blocked. */
export async function look(content: string | Uint8Array, now?: string) {
  const warnings: string[] = [];
  const path = save(content);
  const warn = (warning: string) => warnings.push(warning.replace(`${path}: `, ""));
  const file = await openFile(path, options, warn, now === undefined ? undefined : Date.parse(now) / 1000);
  const running = file.start();
  file.replay.advanceTo(file.newest);
  running.unsubscribe();
  const { members, asOf } = file.model.members({});
  const member = members[0]!;
  const verdicts = Object.fromEntries(members.map((each) => [each.name, verdictOf(each)]));
  const waited = (Date.parse(asOf) - Date.parse(member.blockedSince ?? asOf)) / 1000;
  return { members, member, verdict: verdictOf(member), verdicts, asOf, waited, warnings };
}
