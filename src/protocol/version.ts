declare const PACKAGE_VERSION: string | undefined;
declare const BUILT_AT: number | undefined;

/** Set by the build; tests that import the source directly have none. */
export const VERSION = typeof PACKAGE_VERSION === 'string' ? PACKAGE_VERSION : 'source';

/** Raised only for a change that an older peer would misread. Added routes and fields are not. */
export const PROTOCOL_VERSION = 1;

/** Carried by every request and every response. */
export const PROTOCOL_HEADER = 'agents-protocol';

/** The version, and when it was built. Every response carries it, but for the first release's. */
export const BUILD = `${VERSION} ${typeof BUILT_AT === 'number' ? BUILT_AT : 0}`;
export const BUILD_HEADER = 'agents-build';

/** Whether a broker's build is older than this one. Without `byTime`, only a lower version is. */
export function isOlderBuild(build: string | null, byTime: boolean): boolean {
  if (build === null) return true;
  const part = (text: string) => (byTime ? text : (text.split(' ')[0] ?? ''));
  return build !== BUILD && part(build).localeCompare(part(BUILD), 'en', { numeric: true }) < 0;
}
