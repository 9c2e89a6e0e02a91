import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { cleanOutputLine, readOutput } from "../../src/text/output/index.js";

const RUNS = { seed: 1, numRuns: 400 };

/** Places where programs print a secret. `%` stands for it. */
const PLACES = [
  "cannot start with DB_PASSWORD=% in the environment",
  'bad config {"user":"shop","apiKey":"%","port":1}',
  "bad config {'client_secret': '%'}",
  "bad config {Host:pg Password:% Port:5432}",
  'level=error msg="login failed" token=% user=shop',
  'error: "{\\"password\\":\\"%\\"}"',
  "password: %",
  "the password is %",
  "wrong password '%'",
  "<password>%</password>",
  "cannot connect: host=pg user=shop password=% dbname=shop",
  "cannot connect: Server=db;User Id=sa;Pwd=%;Encrypt=true",
  "cannot connect to postgres://shop:%@pg:5432/shop: connection refused",
  "cannot connect to redis://:%@cache:6379",
  "cannot connect to https://%@git.example/repo",
  "cannot connect to postgres://shop:%",
  "cannot connect to shop:%@tcp(db:3306)/shop",
  "cannot connect to jdbc:oracle:thin:shop/%@db:1521",
  "java.net.UnknownHostException: shop:%@pg",
  "dial tcp: lookup %@pg: no such host",
  "request failed, Authorization: Bearer %",
  "request failed, X-Api-Key: %",
  "request failed, Cookie: a=1; b=%",
  "+ mysql -p% shop",
  "+ KEY=%",
  "++ echo %",
  "Command failed: deploy -k %",
  "error running redis-cli -h cache -a % ping",
  "error: app --db-password % exited",
  "Command '['login', '%']' returned non-zero exit status 1.",
  "invalid value '%' for TOKEN",
  'strconv.Atoi: parsing "%": invalid syntax',
  'level=error msg="bad port" err="parsing \\"%\\": invalid syntax"',
  "ValueError: invalid literal for int() with base 10: '%'",
  "-----BEGIN PRIVATE KEY----- %",
  'runc create failed: environment variable value can\'t contain null(\\x00): "PW=%\\x00x": unknown',
  'unable to start container process: exec: "myapp --password=%": executable file not found in $PATH: unknown',
];

describe("secrets in a program's output", () => {
  it.each(PLACES)("go from: %s", (place) => {
    for (const secret of ["sekret", "SEKRET22cmdenv", "Sekret/9+a=="]) {
      const line = place.replace("%", secret);
      expect(cleanOutputLine(line)).not.toMatch(/sekret/i);
      expect(JSON.stringify(readOutput(line))).not.toMatch(/sekret/i);
    }
  });

  it.each([
    ["eyJhbGciOiJub25lIn0", ".eyJzdWIiOiJzaG9wIn0."],
    ["AKIA", "EXAMPLEEXAMPLE00"],
    ["ghp", "_exampleexampleexample"],
    ["xoxb", "-1-example"],
    ["9f86d081884c7d65", "9a2feaa0c55ad015"],
    ["q7Zr/K2mXv9+Lp0T", "wB4n/Yc8HsJd1Fg="],
  ])("go by their shape: %s", (start, end) => {
    expect(cleanOutputLine(`rejected ${start}${end} today`)).toBe("rejected [redacted] today");
  });

  it("go where a cut has left only their end", () => {
    expect(readOutput(`SEKRET22end rejected: error${"\n".repeat(2048)}`)?.line).toBe("[redacted] rejected: error");
  });

  it.each([
    "FATAL: unknown MODE=production",
    "DB_PASSWORD is not set",
    "sh: 1: DB_PASSWORD: parameter not set",
    "KeyError: 'SECRET_KEY'",
    "cannot read token: open /var/run/secrets/kubernetes.io/serviceaccount/token: permission denied",
    "Access denied for user 'shop'@'10.1.2.3' (using password: YES)",
    'secret "pg-creds" not found',
    "dial tcp auth:8080: connect: connection refused",
    "dial tcp: lookup auth: no such host",
    "org.apache.coyote.http11.Http11NioProtocol failed in OAuth2ClientConfiguration on web-85577d9b4d-gnn7w",
    "cannot load /usr/lib/x86_64-linux-gnu/libssl.so.3 from http://files.shop:8080/v1/libs",
    "Cannot find module '/app/node_modules/@nestjs/core'",
    "invalid configuration: unknown field 'replicaz'",
  ])("leave alone: %s", (line) => {
    expect(cleanOutputLine(line)).toBe(line);
  });

  it("leave the host of a URL with a login", () => {
    expect(readOutput("cannot connect to postgres://shop:a@b/c@pg:5432/shop: connection refused")).toMatchObject({
      host: "pg",
      port: 5432,
    });
  });

  it("do not survive, whatever they are made of and wherever the line stands", () => {
    const secret = fc
      .stringMatching(/^[A-Za-z0-9]{0,6}$/)
      .chain((start) => fc.stringMatching(/^[\w!#*+.~-]{0,12}$/).map((end) => `${start}SEKRET${end}`));
    const before = fc.constantFrom("", "starting\n", "2026-01-02T03:04:05Z ");
    fc.assert(
      fc.property(fc.constantFrom(...PLACES), secret, before, (place, value, lead) => {
        expect(JSON.stringify(readOutput(lead + place.replace("%", value)))).not.toMatch(/sekret/i);
      }),
      RUNS,
    );
  });
});

describe("any text", () => {
  const piece = fc.oneof(
    fc.constantFrom(
      ...PLACES,
      "\n",
      "\n\tat a.B.c",
      "\nCaused by: ",
      '{"msg":',
      "Traceback (most recent call last):\n",
    ),
    fc.string({ unit: "binary" }),
    fc.string(),
  );
  const text = fc.array(piece, { maxLength: 24, size: "max" }).map((pieces) => pieces.join(""));

  it("gives one short line, which cleaning again leaves alone", () => {
    fc.assert(
      fc.property(text, (input) => {
        for (const line of [readOutput(input)?.line ?? "", cleanOutputLine(input)]) {
          expect(line).toMatch(/^[^\n\r]{0,300}$/);
          expect(cleanOutputLine(line)).toBe(line);
        }
      }),
      RUNS,
    );
  });

  it("keeps the telling words from the middle of a long line", () => {
    const line = cleanOutputLine(
      `cannot start: ${"a step, ".repeat(60)}dial tcp pg:5432: connection refused ${"and more ".repeat(60)}`,
    );
    expect(line).toMatch(/^cannot start: .*dial tcp pg:5432: connection refused/);
    expect(line.length).toBeLessThanOrEqual(300);
  });
});
