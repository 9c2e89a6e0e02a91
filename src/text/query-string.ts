/** A list repeats its parameter. */
export type Query = Readonly<Record<string, string | readonly string[] | undefined>>;

/** Without the `?`. Empty values are left out. */
export function queryString(query: Query): string {
  const search = new URLSearchParams();
  for (const [name, values = []] of Object.entries(query))
    for (const value of [values].flat()) if (value) search.append(name, value);
  return search.toString();
}
