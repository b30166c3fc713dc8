import { darwin } from './darwin';
import { linux } from './linux';
import type { Platform } from './platform';

export const platform: Platform = process.platform === 'linux' ? linux : darwin;
