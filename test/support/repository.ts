import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';

/** A checkout of a real git repository. */
export class Checkout {
  constructor(
    readonly box,
    readonly path,
  ) {}

  /** A repository on `main` with one commit, at a path that needs quoting. */
  static create(box, files: object = { 'a.txt': 'one\n' }, name = "my projé's 仓库") {
    const identity = '[user]\nname = Test\nemail = test@example.com\n';
    writeFileSync(join(box.env.HOME, '.gitconfig'), identity);
    const checkout = new Checkout(box, join(box.env.HOME, name));
    mkdirSync(checkout.path, { recursive: true });
    checkout.git('init', '--quiet', '--initial-branch=main');
    if (Object.keys(files).length > 0) checkout.commit(files);
    return checkout;
  }

  git(...args) {
    const options = { cwd: this.path, env: this.box.env, stdio: 'pipe' as const };
    return execFileSync('git', args, options).toString().trimEnd();
  }

  /** For a command that stops at a conflict. */
  gitFails(...args) {
    expect(() => this.git(...args)).toThrow();
  }

  hook(name, script) {
    writeFileSync(join(this.path, '.git/hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  /** All that a command which changes nothing must leave as it is. */
  state() {
    return [this.git('rev-parse', 'HEAD'), this.git('status'), this.git('diff', 'HEAD')];
  }

  write(files) {
    for (const [name, content] of Object.entries<string | Buffer>(files)) {
      mkdirSync(dirname(join(this.path, name)), { recursive: true });
      writeFileSync(join(this.path, name), content);
    }
  }

  read(name) {
    return readFileSync(join(this.path, name), 'utf8');
  }

  commit(files) {
    this.write(files);
    this.git('add', '--all');
    this.git('commit', '--quiet', '--message', Object.keys(files).join() || 'change');
  }

  /** Starts an agent in a worktree of this checkout, and gives that worktree. */
  async spawn(name, ...flags) {
    const agent = await this.box.spawn(name, ['cat'], ['--worktree', '--cwd', this.path, ...flags]);
    return new Checkout(this.box, agent.cwd);
  }
}
