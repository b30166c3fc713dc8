import type { Home } from '../config/home';
import { lastGoodFile, LiveConfig } from '../config/live-config';
import { readText } from '../config/toml-file';
import { oneAtATime } from '../system/serial-queue';
import { logged } from './log';
import { writeDurably } from './store/atomic-file';

/** Follows the config file, and keeps a copy of each good one. */
export function followConfig(home: Home): LiveConfig {
  const config = new LiveConfig(home);
  const copy = lastGoodFile(home);
  const write = oneAtATime(async () => {
    const { text } = config;
    if (text !== undefined && text !== (readText(copy) ?? '')) await writeDurably(copy, text);
  });
  const keep = () => void write().catch(logged('copying the config'));
  keep();
  return config.on('change', keep);
}
