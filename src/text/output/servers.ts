/** Tells which server a client was talking to, by its library's names and messages. */
import type { Output } from "../../model/output.js";

type Server = NonNullable<Output["server"]>;

const MARKS: readonly (readonly [Server, RegExp])[] = [
  [
    "the Kubernetes API",
    /is forbidden: User |specify the right host or port|kubernetes\.default\b|:(?:443|6443)\/apis?\b|io\.fabric8\.kubernetes|kubernetes\.client\./,
  ],
  [
    "PostgreSQL",
    /postgres|psycopg|asyncpg|npgsql|\bpsql:|\bpq: |\bPG::|pg_hba|node_modules\/pg\b|password authentication failed|connection to server at |could not translate host name|\d - (?:no response|rejecting)|failed to connect to `(?:host|user)=/i,
  ],
  ["MySQL", /mysql|mariadb|Access denied for user /i],
  ["Redis", /redis(?!tr|c)|jedis|\blettuce\b|\bWRONGPASS\b|\bNOAUTH\b/i],
  ["MongoDB", /mongo/i],
  ["Kafka", /kafka|sarama|(?:Broker|Node) may not be available|NoBrokersAvailable/i],
  ["RabbitMQ", /rabbitmq|amqp|\bpika\b/i],
  ["Elasticsearch", /elasticsearch|elastic_transport/i],
];

/** The first text that names any server decides, and one that names two leaves it open. */
export function serverAmong(texts: readonly string[]): Server | undefined {
  for (const text of texts) {
    const named = MARKS.filter(([, mark]) => mark.test(text));
    if (named.length > 0) return named.length === 1 ? named[0]?.[0] : undefined;
  }
  return undefined;
}
