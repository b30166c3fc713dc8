import { defineConfig } from 'vitest/config';
import base, { LONG } from '../vitest.config.js';

export default defineConfig({ test: { ...base.test, include: LONG, exclude: [] } });
