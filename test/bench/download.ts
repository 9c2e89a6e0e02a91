import { readFileSync } from "node:fs";
import { join } from "node:path";
import { LAB_STATE, run } from "../support/lab.js";

/** Saves the API server's cached list as holdup asks for it, as protobuf over HTTP/1.1. Gives the seconds that it took. */
export async function download(path: string, file = "/dev/null"): Promise<number> {
  const [token] = readFileSync(join(LAB_STATE, "tokens.csv"), "utf8").split(",");
  const headers = ["-H", `Authorization: Bearer ${token}`, "-H", "Accept: application/vnd.kubernetes.protobuf"];
  const flags = ["-sSf", "--http1.1", "--cacert", join(LAB_STATE, "api.crt"), "--retry", "30", "-w", "%{time_total}"];
  return Number(await run("curl", [...flags, ...headers, "-o", file, `https://127.0.0.1${path}?resourceVersion=0`]));
}
