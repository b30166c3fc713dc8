import { findHome } from '../../config/home';
import { LiveConfig } from '../../config/live-config';
import { checkBrokers } from './brokers';
import type { Finding } from './finding';
import { checkConfig, checkNode, checkPty, checkTerminal } from './machine';
import { checkAgents, checkGit, checkSsh } from './programs';

export async function examine(): Promise<Finding[]> {
  const home = findHome();
  const config = new LiveConfig(home);
  config.close();
  // Hosts first: they have little time to answer, and a starting agent takes a whole core.
  const [pty, brokers] = await Promise.all([checkPty(), checkBrokers(home)]);
  const programs = await Promise.all([checkGit(), checkSsh(), checkAgents(config.current.kinds)]);
  return [checkNode(), pty, checkTerminal(), checkConfig(home), ...brokers, ...programs.flat()];
}
