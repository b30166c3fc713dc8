import { Sandbox } from './sandbox';

/** Gives a sandbox a box with no sshd: a second sandbox, behind `env -i`. */
export async function addBox(laptop, name, box = new Sandbox()) {
  const variables = Object.entries(box.env).map(([key, value]) => `'${key}=${value}'`);
  const exec = ['--exec', `env -i ${variables.join(' ')}`];
  await laptop.ok(
    'host',
    'add',
    name,
    ...exec,
    '--remote-command',
    `${process.execPath} ${box.bin}`,
  );
  return box;
}
