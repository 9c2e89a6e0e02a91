import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, lstatSync, readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { saveTokens } from "../../src/kube/auth/save-tokens.js";
import { setup } from "./setup.js";

const RENEWED = { "id-token": "new-id", "refresh-token": "new-refresh" };
const save = (file: string) =>
  saveTokens({ name: "jo", file, authProvider: { config: { "refresh-token": "old-refresh" } } }, RENEWED);

const user = (name: string, config: string) => `  - name: ${name}
    user:
      auth-provider:
        name: oidc
        config:${config}
`;
const TOKENS = `
          id-token: "old-id" # mine
          refresh-token: "old-refresh"`;
const YAML = `users:\n${user("jo", TOKENS)}`;
const CONFIG = { "id-token": "old-id", "refresh-token": "old-refresh" };
const USERS = [{ name: "jo", user: { "auth-provider": { config: CONFIG } } }];
const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

test.each<[string, string, ((text: string) => Buffer)?]>([
  ["a byte order mark", `\ufeff${YAML}`],
  ["CRLF", YAML.replaceAll("\n", "\r\n")],
  ["UTF-16", `# é\n${YAML}`, utf16],
  ["big-endian UTF-16", YAML, (text) => utf16(text).swap16()],
  ["a second document", `---\n${YAML}---\nkind: Other\n`],
  ["a repeated key", `users: []\n${YAML}`],
  ["JSON", JSON.stringify({ big: 0, users: USERS }, undefined, "\t").replace("0", "12345678901234567891")],
  ["a login that another user shares", `users:\n${user("al", ` &login${TOKENS}`)}${user("jo", " *login")}`],
  ["a merged login", `users:\n${user("al", ` &login${TOKENS}`)}${user("jo", " { <<: *login, client-id: b }")}`],
  ["an anchor on a token", YAML.replace('"old-r', '&token "old-r') + user("al", " { refresh-token: *token }")],
])("in a kubeconfig with %s, no byte changes but the tokens", async (_, text, encode = (each) => Buffer.from(each)) => {
  const path = (await setup()).write("k", encode(text));
  await save(path);
  expect(readFileSync(path, "latin1")).toBe(encode(text.replaceAll("old-", "new-")).toString("latin1"));
});

test.each([
  [" { refresh-token: old-refresh }", ' { "id-token": "new-id", refresh-token: "new-refresh" }'],
  [
    "\n          refresh-token: >-\n            old-refresh\n          client-id: a",
    '\n          "id-token": "new-id"\n          refresh-token: "new-refresh"\n          client-id: a',
  ],
  [
    `\n          id-token:\n          refresh-token: old-refresh`,
    `\n          id-token: "new-id"\n          refresh-token: "new-refresh"`,
  ],
  [
    ` { id-token: ${"long".repeat(20)}, refresh-token: old-refresh }`,
    ' { id-token: "new-id", refresh-token: "new-refresh" }',
  ],
])("the tokens in %j are replaced, and another user's are not", async (before, after) => {
  const other = `users:\n${user("al", TOKENS)}`;
  const path = (await setup()).write("k", other + user("jo", before));
  await save(path);
  expect(readFileSync(path, "utf8")).toBe(other + user("jo", after));
});

test.each([
  ["now holds another login under the same name", YAML.replace("old-refresh", "theirs")],
  [
    "would hand the ID token to another user",
    `users:\n${user("jo", " &a { refresh-token: old-refresh }")}${user("al", " { <<: *a, refresh-token: theirs }")}`,
  ],
])("a kubeconfig that %s is left alone", async (_, text) => {
  const path = (await setup()).write("k", text);
  await expect(save(path)).rejects.toThrow(/the user "jo"/);
  expect([readFileSync(path, "utf8"), existsSync(`${path}.lock`)]).toEqual([text, false]);
});

test("a symbolic link stays one", async () => {
  const path = (await setup()).write("k", YAML);
  symlinkSync(path, `${path}-link`);
  await save(`${path}-link`);
  expect(lstatSync(`${path}-link`).isSymbolicLink()).toBe(true);
  expect(readFileSync(path, "utf8")).toContain("new-refresh");
});

/** Saves in a process of its own, which `limit` has restricted, and gives its standard error. */
function saveLimited(file: string, limit: string): string {
  const user = { name: "jo", file, authProvider: { config: CONFIG } };
  const script = `import { saveTokens } from "./src/kube/auth/save-tokens.ts";
    import "./src/kube/auth/edit-tokens.ts";
    ${limit};
    await saveTokens(${JSON.stringify(user)}, ${JSON.stringify(RENEWED)});`;
  return spawnSync(process.execPath, ["--import=tsx", "--input-type=module", "-e", script], { encoding: "utf8" })
    .stderr;
}

test("a read-only kubeconfig is left alone, and unlocked", async () => {
  const { api, write } = await setup();
  const path = write("k", YAML);
  chmodSync(api.folder, 0o777);
  chmodSync(path, 0o444);
  // Root may write to any file.
  expect(saveLimited(path, "if (process.getuid() === 0) process.setuid(65534)")).toMatch(/EACCES.*\/k'/);
  expect([readFileSync(path, "utf8"), existsSync(`${path}.lock`)]).toEqual([YAML, false]);
});

test.runIf(process.platform === "linux")("a kubeconfig that has no room to grow is not cut short", async () => {
  const text = `${YAML.replace('"old-id"', "a")}current-context: last\n`;
  const path = (await setup()).write("k", text);
  // A limit on the size of files fails a write as a full disk does.
  const limit = `(await import("node:child_process")).execSync("prlimit --fsize=${text.length + 2} --pid " + process.pid)`;
  expect(saveLimited(path, limit)).toContain("EFBIG");
  expect(readFileSync(path, "utf8")).toBe(text);
});
