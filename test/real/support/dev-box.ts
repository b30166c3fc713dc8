import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { AGENTS_BIN, Sandbox } from '../../support/sandbox';
import { Sshd } from './sshd';

/** Another machine: a sandbox of its own behind a real sshd. Its methods act as on that machine. */
export class DevBox {
  sshd: Sshd;

  /** `env` joins that of a login. Without `installed`, it has Node and no `agents`. */
  static async create({ machine = new Sandbox(), installed = true, env = {} } = {}) {
    const box = new DevBox(machine);
    const bin = join(machine.dir, 'bin');
    mkdirSync(bin);
    if (installed) symlinkSync(AGENTS_BIN, join(bin, 'agents'));
    const { HOME, AGENTS_HOME, SHELL, LANG, PATH } = machine.env;
    const login = { HOME, AGENTS_HOME, SHELL, LANG, PATH: `${bin}:${PATH}`, ...env };
    box.sshd = await Sshd.start(join(machine.dir, 'ssh'), login);
    box.writeHome('.bash_profile', "PS1='$ '\n");
    onTestFinished(() => box.network.close());
    return box;
  }

  /** A box that the laptop knows as `name`. */
  static async addedTo(laptop, name = 'box', { target = 'box', ...options } = {}) {
    const box = await DevBox.create(options);
    await laptop.ok(...box.addArgs(name, target));
    return box;
  }

  private constructor(readonly machine) {}

  get network() {
    return this.sshd.network;
  }

  addArgs(name = 'box', target = 'box') {
    return ['host', 'add', name, '--ssh', target, '--ssh-config', this.sshd.clientConfig];
  }

  writeHome(name, text) {
    const path = join(this.machine.env.HOME, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }

  /** The `ssh` processes that lead here. */
  clients() {
    return processes()
      .filter(({ argv }) => argv[0] === 'ssh' && argv.includes(this.sshd.clientConfig))
      .map(({ pid }) => pid);
  }

  /** The processes of this verb that logins have started here. */
  running(verb) {
    const ours = ({ argv }) => argv[1]?.startsWith(this.machine.dir) && argv[2] === verb;
    return processes()
      .filter(ours)
      .map(({ pid }) => pid);
  }
}

function processes() {
  return readdirSync('/proc')
    .filter((entry) => /^\d+$/.test(entry))
    .flatMap((pid) => {
      try {
        return { pid: Number(pid), argv: readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0') };
      } catch {
        return [];
      }
    });
}
