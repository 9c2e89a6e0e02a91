import type { Command } from "commander";
import { within } from "../model/errors.js";
import { carriedLabelName } from "../serve/metrics/labels.js";
import type { ConfigFile } from "./config-file.js";
import { type Flag, FLAG_NAMES, type FlagName, FLAGS, kebabCase } from "./flags.js";

type ValueOf<Spec extends Flag<unknown>> = Spec extends { many: true }
  ? readonly ReturnType<Spec["parse"]>[]
  : ReturnType<Spec["parse"]> | (Spec extends { fallback: string } ? never : undefined);

export type Options = { readonly [Name in FlagName]: ValueOf<(typeof FLAGS)[Name]> } & Omit<ConfigFile, "flags">;

/** A flag that takes no value gives `true`. */
type Given = string | true | readonly string[] | undefined;

const NO_FILE: ConfigFile = { flags: new Map(), stuckAfterBy: new Map(), workloads: [] };

function variableOf(name: FlagName): string {
  return `HOLDUP_${kebabCase(name).replaceAll("-", "_").toUpperCase()}`;
}

function parse({ parse: parseOne, many }: Flag<unknown>, given: Given, source: string): unknown {
  const texts = [given ?? []].flat().map(String);
  return within(source, () => {
    if (many) return [...new Set(texts.flatMap((each) => each.split(",")).map((each) => parseOne(each.trim())))];
    if (texts.length > 1) throw new Error("it takes one value, not a list");
    return texts[0] === undefined ? undefined : parseOne(texts[0]);
  });
}

function checkTogether({ label, tlsCert, tlsKey }: Options): void {
  const twin = label.find((key, index) => label.map(carriedLabelName).indexOf(carriedLabelName(key)) !== index);
  if (twin)
    throw new Error(
      `--label ${twin} and another would both be the metric label ${carriedLabelName(twin)}. Leave one out.`,
    );
  if ((tlsCert === undefined) !== (tlsKey === undefined))
    throw new Error("--tls-cert and --tls-key go together. Give both.");
}

/** A flag wins over its variable, and that over the file. Options that a command does not take keep their defaults. */
export async function resolveOptions(command: Command, env: NodeJS.ProcessEnv = process.env): Promise<Options> {
  const flags = command.opts<Partial<Record<FlagName, Given>>>();
  const taken = new Set(command.options.map((option) => option.attributeName()));
  const fromEnv = (name: FlagName): string | undefined =>
    env[variableOf(name)] === "" ? undefined : env[variableOf(name)];
  const path = (flags.config as string | undefined) ?? fromEnv("config");
  const file = path === undefined ? NO_FILE : await (await import("./config-file.js")).readConfigFile(path);

  const values = FLAG_NAMES.map((name) => {
    const spec: Flag<unknown> = FLAGS[name];
    const sources: readonly (readonly [Given, string])[] = [
      [flags[name], `--${kebabCase(name)}`],
      [fromEnv(name), variableOf(name)],
      [file.flags.get(name), `${path ?? ""}: ${name}`],
    ];
    const [given, source] = (taken.has(name) ? sources : []).find(([each]) => each !== undefined) ?? [
      spec.fallback,
      name,
    ];
    return [name, parse(spec, given, source)];
  });
  const options = {
    ...Object.fromEntries(values),
    stuckAfterBy: file.stuckAfterBy,
    workloads: file.workloads,
  } as Options;
  checkTogether(options);
  return options;
}
