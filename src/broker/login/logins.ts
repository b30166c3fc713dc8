import type { Home } from '../../config/home';
import type { Environment } from '../../protocol/routes/agents';
import { loginEnvironment } from './login-environment';
import { SshAgentLink } from './ssh-agent-link';

/** What new panes inherit from the ways in which the person reaches this machine. */
export class Logins {
  readonly sshAgent: SshAgentLink;
  /** The environment of the latest bridge. It is never stored. */
  private session?: Environment;

  constructor(home: Home) {
    this.sshAgent = new SshAgentLink(home);
  }

  bridged(env: Environment, attach: boolean): void {
    this.session = env;
    if (attach) this.sshAgent.point(env.SSH_AUTH_SOCK);
    else this.sshAgent.offer(env.SSH_AUTH_SOCK);
  }

  /** A caller on another machine sends no environment, and gets that of a login here. */
  async environmentFor(callerEnv: Environment | undefined): Promise<Environment> {
    const env =
      callerEnv ??
      (this.session ? await loginEnvironment(this.session) : (process.env as Environment));
    const SSH_AUTH_SOCK = this.sshAgent.forPane(env.SSH_AUTH_SOCK);
    return SSH_AUTH_SOCK ? { ...env, SSH_AUTH_SOCK } : env;
  }
}
