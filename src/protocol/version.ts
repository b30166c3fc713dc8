declare const PACKAGE_VERSION: string | undefined;

/** Set by the build; tests that import the source directly have none. */
export const VERSION = typeof PACKAGE_VERSION === 'string' ? PACKAGE_VERSION : 'source';

/** Raised only for a change that an older peer would misread. Added routes and fields are not. */
export const PROTOCOL_VERSION = 1;

/** Carried by every request and every response. */
export const PROTOCOL_HEADER = 'agents-protocol';
