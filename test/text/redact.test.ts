import fc from "fast-check";
import { expect, test } from "vitest";
import { cleanImage, cleanMessage, MAX_MESSAGE_LENGTH } from "../../src/text/redact.js";

const quote = JSON.stringify;

/** Each row has SECRET where its secret is, and must come out with only that replaced. */
const UNQUOTED = [
  'Get "https://bob:SECRET@registry.example/v2/": EOF',
  "dial redis://:SECRET@cache:6379 failed",
  "open app:SECRET@tcp(db:3306)/shop",
  'GET "https://s3.example/blob?X-Amz-Date=20260309T000000Z&X-Amz-Credential=SECRET&X-Amz-Signature=SECRET": 403',
  "https://blob.example/x?se=2026-03-09&sig=SECRET&sp=r: 403 Forbidden",
  String.raw`{"url":"https://cdn.example/x?a=1\u0026token=SECRET"}`,
  "sent Authorization: Bearer SECRET to the host",
];
const QUOTED = [
  'Pod "p" is invalid: spec.containers[0].env[0].value: Invalid value: "SECRET": must be shorter',
  'spec.template.spec.initContainers[1].env[12].value: Invalid value: "SECRET", spec.x: Required value',
  'Invalid value: core.EnvVar{Name:"A", Value:"SECRET", ValueFrom:(*core.EnvVarSource)(nil)}: no',
  'pod updates may not change fields\n  Env: []core.EnvVar{\n   {\n    Name:  "A",\n-   Value: "SECRET",\n+   Value: "SECRET",',
  '@@ -14,7 +14,7 @@\n     "Name": "A",\n-    "Value": "SECRET",\n+    "Value": "SECRET",\n     "ValueFrom": null',
  'patch: Invalid value: {"env":[{"name":"A","value":"SECRET"},{"value":"SECRET","name":"B"}]}: no',
];
const DUMPED = [
  "&Container{Env:[]EnvVar{EnvVar{Name:A,Value:SECRET,ValueFrom:nil,},},} start failed",
  "[{Name:A Value:SECRET ValueFrom:<nil>} {Name:B Value:SECRET ValueFrom:<nil>}]",
  "map[env:[map[name:A value:SECRET] map[name:B value:SECRET]] name:c]: no",
  '.env[name="A"].value: expected string, got &value.valueUnstructured{Value:SECRET}',
  "error found in #10 byte of ...|SECRET|..., bigger context ...|SECRET|...",
  'invalid environment variable "A=SECRET": contains nul byte',
];
/** What runtimes quote with Go's %q. */
const RUNTIME_QUOTED = [
  'error during container init: environment variable value can\'t contain null(\\x00): "PW=SECRET": unknown',
  'environment variable name can\'t be empty: "=SECRET"',
  'invalid environment variable: "PW=SECRET"',
  'unable to start container process: exec: "myapp SECRET": executable file not found in $PATH: unknown',
  'exec: "/app/run SECRET": permission denied',
  'error finding executable "myapp SECRET" in PATH [/bin]: no such file or directory',
  'Readiness probe failed: command timed out: "SECRET" timed out after 1s',
  'Liveness probe failed: command "SECRET" timed out',
  'Failed to apply default image tag "bob:SECRET@r.example/x:1": couldn\'t parse image name "bob:SECRET@r.example/x:1"',
  'Back-off pulling image "bob:SECRET@nginx"',
  'Error parsing reference: "docker://bob:SECRET@r.example/x@sha256:0123" is not a valid repository/tag',
  'spec.containers[0].image: Invalid value: "bob:SECRET@r.example/x ": must not have trailing whitespace',
  'net/http: invalid header field value "SECRET" for key X-Key',
  'failed to ensure image subpath "SECRET": only directory subpath is supported',
  'ImageVolumeMountFailed: sub path "SECRET" does not exist in image volume "r.example/x:1"',
];
/** What they write with no escapes. */
const RUNTIME_RAW = [
  "error SubPath `SECRET` must not be an absolute path",
  "unable to provision SubPath `SECRET`: must not contain '..'",
  "ImageVolumeMountFailed: SECRET: not a directory",
  "executable file `myapp SECRET` not found in $PATH: No such file or directory",
  "the path `/app/run SECRET` exists but it is not executable: Operation not permitted",
  "exec container process (missing dynamic library?) `/app/run SECRET`: No such file or directory",
  "putenv `PW=SECRET`: Invalid argument",
  "failed to create shim task: the file /app/run SECRET was not found: unknown",
  "starting container: starting root container: failed to load /app/run SECRET: no such file or directory",
  "Error response from daemon: invalid environment variable: =SECRET",
  'Exec lifecycle hook (SECRET) for Container "c" in Pod "p_n(1)" failed - error: command \'SECRET\' exited with 1',
  "command 'SECRET' exited with 126: no",
  "ExecSync 0123abcd 'SECRET' from runtime service failed: rpc error",
  "Readiness probe failed: sh: can't open SECRET: No such file or directory",
  "Readiness probe warning: Probe terminated redirects, Response body: SECRET",
];
const ONE_LINE = [
  "lstat /var/lib/kubelet/pods/1/volumes/kubernetes.io~empty-dir/data/SECRET: not a directory",
  'error mounting "/var/lib/kubelet/pods/1/volumes/kubernetes.io~csi/pvc-1/mount/SECRET" to rootfs at "/m"',
  "Readiness probe failed: + SECRET\n++ SECRET\nrefused",
  "Readiness probe failed: sh: cli SECRET: not found",
  "Liveness probe failed: /bin/bash: line 1: cli SECRET: command not found",
  'Readiness probe failed: Get "http://10.0.0.1:81/healthz?SECRET": dial tcp 10.0.0.1:81: connect: connection refused',
  "Readiness probe failed: Get http://10.0.0.1:81/healthz?SECRET: EOF",
  'HTTP lifecycle hook (/up?SECRET) for Container "c" in Pod "p" failed - error: Get "http://10.0.0.1/up?SECRET": EOF',
  "container <c> has an invalid image repo <bob:SECRET@r.example:5000/x>",
  "Get http://docker/images/bob%3ASECRET%40r.example%2Fx/json: EOF",
  "Mounting arguments: -t cifs -o username=bob,password=SECRET,vers=3.0",
  "&Container{Name:c,Command:[SECRET],Args:[SECRET],WorkingDir:,}",
  'Invalid value: {"exec":{"command":["SECRET"]}}: no',
  'Invalid value: core.ExecAction{Command:[]string{"SECRET"}}: no',
];

test.each([...RUNTIME_QUOTED, ...RUNTIME_RAW, ...ONE_LINE, ...UNQUOTED, ...QUOTED, ...DUMPED])(
  "redacts %j",
  (template) => {
    const clean = cleanMessage(template.replaceAll("SECRET", "hunter2"));
    expect(clean).toBe(template.replaceAll("SECRET", "[redacted]"));
    expect(cleanMessage(clean)).toBe(clean);
  },
);

test.each([
  ['exec: "Zq81x": executable file not found', 'exec: "[redacted]": executable file not found'],
  ["exec /m/Zq81x: exec format error", "exec [redacted]: exec format error"],
  [
    'exec: "/run -p \\"a: b\\"": stat /run -p "a: b": no such file or directory: unknown',
    'exec: "/run [redacted]": stat /run [redacted]: no such file or directory: unknown',
  ],
  ['exec: "/run -p hunter2": stat /run -p hunt', 'exec: "/run [redacted]": stat /run [redacted]'],
  [
    'Exec lifecycle hook ([a b]) for Container "c" in Pod "p" failed - error: command \'a b\' exited with 1: b\n, message: "b"',
    'Exec lifecycle hook ([redacted]) for Container "c" in Pod "p" failed - error: command \'[redacted]\' exited with 1',
  ],
  [
    'Startup probe failed: Get "http://10.0.0.1/hook/Zq81x": EOF',
    'Startup probe failed: Get "http://10.0.0.1/[redacted]": EOF',
  ],
  [
    'image name "bob:a/Hun:ter2@r.example/x": invalid reference format: repository name (Hun) must be lowercase',
    'image name "bob:[redacted]@r.example/x": invalid reference format: repository name ([redacted]) must be lowercase',
  ],
  [
    'CreateProcess: failure (0x2) extra info: {"CommandLine":"a hunter2"}',
    "CreateProcess: failure (0x2) extra info: [redacted]",
  ],
  ["https://bob:hun@ter2@host/", "https://bob:[redacted]@host/"],
  ["https://bob:hun/ter2@host/", "https://bob:[redacted]@host/"],
  ["https://bob:hun\u0000ter2@host/", "https://bob:[redacted]@host/"],
  ["https://0123456789abcdefghij@git.example/repo", "https://[redacted]@git.example/repo"],
  ["https://acr.example/?t=0123456789abcdefghij&d=1", "https://acr.example/?t=[redacted]&d=1"],
  [
    "env[0].value: Invalid value: 1234: must be a string",
    'env[0].value: Invalid value: "[redacted]": must be a string',
  ],
  ['env[0].value: Invalid value: "cut in the midd', 'env[0].value: Invalid value: "[redacted]"'],
  [
    '  Value: strings.Join({\n   "hun",\n-  "ter2",\n  }, ""),\n  ValueFrom: nil',
    '  Value: "[redacted]",\n  ValueFrom: nil',
  ],
  ['  Value: (\n  """\n- hunter2\n  """\n  ),\n  ValueFrom: nil', '  Value: "[redacted]",\n  ValueFrom: nil'],
  ['-\t\tValue:\u00a0`say "hunter2"`,', '-  Value: "[redacted]",'],
  ["\u001b[31mred\u001b[0m\r\nnext\tcell\u0007\u009b \u202eleft\u2066", "red\nnext cell left"],
])("turns %j into %j", (text, expected) => {
  expect(cleanMessage(text)).toBe(expected);
});

test.each([
  'failed to pull "docker://nginx:1.27@sha256:0123abcd": not found',
  "http://127.0.0.1:5000/v2/app@sha256:0123 and http://host:8080/users/bob@example.com",
  'Get "https://auth.example/token?scope=repository%3Alibrary%2Fnginx%3Apull&service=registry.example": EOF',
  'Post "https://hook.svc:443/validate?timeout=10s": context deadline exceeded',
  'metadata.name: Invalid value: "My_Pod": a lowercase RFC 1123 subdomain must consist of',
  'spec.containers[0].env[0].name: Invalid value: "1A": a valid environment variable name',
  'spec.containers[0].env[0].valueFrom.fieldRef.fieldPath: Invalid value: "spec.nope": not supported',
  "0/3 nodes are available: 1 node(s) had untolerated taint {key: value}, 2 Insufficient cpu.",
  'exec: "/app/server": stat /app/server: no such file or directory: unknown',
  String.raw`caused "exec: \"python3.11\": executable file not found in $PATH": unknown`,
  "executable file `grpc_health_probe` not found in $PATH",
  'invalid environment variable "PW": value contains nul byte (\\x00)',
  'failed to prepare subPath for volumeMount "data" of container "app"',
  "mkdir /var/lib/kubelet/pods/1/volumes/kubernetes.io~csi/pvc-1/mount: file exists",
  'Readiness probe failed: Get "http://10.0.0.1:8080/api/v1/ready": EOF',
  "Readiness probe failed: sh: 1: curl: not found",
  'User "oidc:alice@example.com" cannot pull image "r.example:5000/app:1@sha256:0123" or image "nginx@1.27"',
  "mount -t lustre 10.0.0.1@tcp:/fsx failed",
  "Größe 日本語 😀",
])("leaves %j alone", (text) => {
  expect(cleanMessage(text)).toBe(text);
});

test("a long message keeps its head and tail, and no half of a character or a secret", () => {
  const emoji = cleanMessage(`head${"😀".repeat(500_000)}tail.`);
  expect(emoji).toMatch(/^head😀+ \[\.\.\.\] 😀+tail\.$/u);
  expect(emoji.length).toBeLessThanOrEqual(MAX_MESSAGE_LENGTH);
  const secret = `env[0].value: Invalid value: "${"hunter2".repeat(150_000)}": too long`;
  expect(cleanMessage(secret)).toBe('env[0].value: Invalid value: "[redacted]": too long');
});

test.each([
  ['bad Value:"', "\\a ", 'bad Value:"[redacted]"'],
  ['bad Value:\\"', "\\a ", 'bad Value:\\"[redacted]\\"'],
  ["bad https://bob:", "hunter2", "bad [...]"],
])("%j and then 15 MB of %j is cut before it is read, and shows no secret", (lead, unit, expected) => {
  expect(cleanMessage(`${lead}${unit.repeat(15e6 / unit.length)}@host"`)).toBe(expected);
});

// Quadratic matching would take minutes on each of these.
test.each([
  ...["://", "://a:", "://a:b/", "a:", "?a=", "?a=.", "&", ".", "env[", "Value: ", 'Value:\\"', "\\", '"value":', " "],
  ...["Value: (\n", "\n ", "Value: strings.Join({", "Name:a Value:", "name:a value:", "byte of ...|", "\u001b[", "a"],
])("250 kB of %j are cleaned", (unit) => {
  for (const lead of ["", "://a:", "?k=", "Value: (\n", 'Value:"', 'Value:\\"', "env[0].value: Invalid value: "]) {
    expect(cleanMessage(lead + unit.repeat(250_000 / unit.length)).length).toBeLessThanOrEqual(MAX_MESSAGE_LENGTH);
  }
});

test("fuzz: no quoted env value survives, whatever is in it, even when the message is quoted again", () => {
  const awkward = fc.string({ unit: fc.constantFrom(..."\"\\ \n:,{}]'@/?=&é", "Value:", "://", "?token=") });
  fc.assert(
    fc.property(fc.constantFrom(...QUOTED), awkward, awkward, fc.boolean(), (template, before, after, twice) => {
      const text = template.replaceAll('"SECRET"', () => quote(`${before}hunter2${after}hunter2`));
      expect(cleanMessage(twice ? `failed: ${quote(text)}` : text)).not.toContain("hunter2");
    }),
  );
});

test.each([
  ...['exec: "', 'exec: "a": stat ', "exec /", "executable file `", "the file ", "command '", "SubPath `", 'subpath "'],
  ...[
    'image "',
    "@",
    "@a",
    "a:b@",
    "%40",
    "%3A",
    "@sha1",
    "[redacted]@",
    "sh: ",
    ": not found",
    "probe failed: ",
    "\n+",
  ],
  ...[
    "Command:[",
    'args:["',
    '"",',
    "password=",
    "/volumes/kubernetes.io~a/b/",
    "lifecycle hook (",
    "\\",
    "a",
    ":",
    '\\"',
  ],
])("250 kB of %j are cleaned after what a runtime writes", (unit) => {
  const leads = ["", 'exec: "', 'image "', "probe failed: sh: ", "probe failed: Get http", 'args:["', "[redacted]@"];
  const flood = unit.repeat(250_000 / unit.length);
  for (const lead of leads) expect(cleanMessage(lead + flood).length).toBeLessThanOrEqual(MAX_MESSAGE_LENGTH);
  expect(cleanImage(flood).length).toBeLessThanOrEqual(MAX_MESSAGE_LENGTH);
});

const secret = fc
  .array(fc.string({ unit: fc.constantFrom(..."\"'`\\ \n:,()[]@/?=%é", ": ", '": ') }), { minLength: 3, maxLength: 3 })
  .map((parts) => parts.join("hunter2"));

test("fuzz: nothing that a runtime quotes survives, however often its error is quoted again", () => {
  fc.assert(
    fc.property(fc.constantFrom(...RUNTIME_QUOTED), secret, fc.nat(2), (template, value, depth) => {
      let text = template.replaceAll("SECRET", () => quote(value).slice(1, -1));
      for (let level = 0; level < depth; level++) text = `failed: ${quote(text)}`;
      expect(cleanMessage(text)).not.toContain("hunter2");
    }),
  );
});

test("fuzz: nothing that a runtime writes unescaped survives, and cleaning it again changes nothing", () => {
  fc.assert(
    fc.property(fc.constantFrom(...RUNTIME_RAW), secret, (template, value) => {
      const clean = cleanMessage(template.replaceAll("SECRET", () => value));
      expect(clean).not.toContain("hunter2");
      expect(cleanMessage(clean)).toBe(clean);
    }),
  );
});

test("fuzz: an image loses its password, and reads the same in a message", () => {
  const place = fc.constantFrom("nginx", "r.example:5000/x:1", "r.example/x@sha256:0123");
  fc.assert(
    fc.property(fc.constantFrom("bob:", "https://bob:", "Zq81x:"), secret, place, (user, password, rest) => {
      const image = `${user}${password}@${rest}`;
      expect(cleanImage(image)).not.toMatch(/hunter2|Zq81x/);
      expect(cleanMessage(`Pulling image ${quote(image)}`)).toBe(`Pulling image "${cleanImage(image)}"`);
    }),
  );
});

test("fuzz: any text comes out without controls", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: "binary-ascii" })), (text) => {
      expect(cleanMessage(text)).not.toMatch(/(?!\n)[\p{Cc}\p{Bidi_Control}]/u);
    }),
  );
});
