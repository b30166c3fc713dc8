import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { Network } from './network';

/** OpenSSH's server for the current user, with keys and configs of its own, and no forwarding. */
export class Sshd {
  network: Network;
  /** For `ssh -F`. It names the server `box`, and `box-direct` by way of a ProxyCommand. */
  clientConfig;

  /** `env` is what a login there starts with, in place of the user's real home. */
  static async start(folder, env) {
    const sshd = new Sshd(folder);
    mkdirSync(folder, { recursive: true });
    for (const key of ['host-key', 'user-key']) sshd.makeKey(key);
    const settings = Object.entries(env).map(([name, value]) => `"${name}=${value}"`);
    sshd.write('sshd_config', [
      `HostKey ${sshd.path('host-key')}`,
      `AuthorizedKeysFile ${sshd.path('authorized_keys')}`,
      `SetEnv ${settings.join(' ')}`,
      ...['StrictModes no', 'UsePAM no', 'PermitUserRC no', 'PrintMotd no', 'PrintLastLog no'],
      ...['PasswordAuthentication no', 'KbdInteractiveAuthentication no'],
      ...['AllowTcpForwarding no', 'AllowStreamLocalForwarding no', 'MaxSessions 1'],
    ]);
    sshd.write('authorized_keys', [sshd.publicKey('user-key')]);
    sshd.write('known_hosts', [`box ${sshd.publicKey('host-key')}`]);
    const server = ['/usr/sbin/sshd', '-i', '-f', sshd.path('sshd_config')];
    sshd.network = await new Network([...server, '-E', sshd.path('log')]).listen();
    sshd.clientConfig = sshd.write('ssh_config', [
      ...['Host box', 'HostName 127.0.0.1', `Port ${sshd.network.port}`],
      ...['Host box-direct', `ProxyCommand ${server.join(' ')}`],
      'Host *',
      `User ${userInfo().username}`,
      `IdentityFile ${sshd.path('user-key')}`,
      `UserKnownHostsFile ${sshd.path('known_hosts')}`,
      ...['GlobalKnownHostsFile none', 'HostKeyAlias box', 'IdentitiesOnly yes'],
      // The default exchange takes ten times the CPU, and the tests connect hundreds of times.
      'KexAlgorithms curve25519-sha256',
    ]);
    return sshd;
  }

  private constructor(private folder) {}

  path(name) {
    return join(this.folder, name);
  }

  write(name, lines) {
    writeFileSync(this.path(name), lines.map((line) => `${line}\n`).join(''));
    return this.path(name);
  }

  append(name, ...lines) {
    appendFileSync(this.path(name), lines.map((line) => `${line}\n`).join(''));
  }

  makeKey(name) {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', this.path(name)]);
  }

  publicKey(name) {
    return readFileSync(this.path(`${name}.pub`), 'utf8').trim();
  }

  /** From now on, a login needs a person to type this. */
  lockKey(passphrase) {
    const key = this.path('user-key');
    execFileSync('ssh-keygen', ['-q', '-p', '-a', '1', '-P', '', '-N', passphrase, '-f', key]);
  }
}
