import { quoted } from "./choices.js";
import type { Target } from "../model/queries.js";

export function parseTarget(text: string): Target {
  const [kind, name, ...rest] = text.split("/");
  if (!kind || !name || rest.length > 0) throw new Error(`${quoted(text)} is not KIND/NAME, such as deployment/web`);
  return { kind, name };
}
