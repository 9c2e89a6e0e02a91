/** A file that is installed with holdup, by its path in the package. */
export function packageFile(path: string): URL {
  return new URL(`../../${path}`, import.meta.url);
}
