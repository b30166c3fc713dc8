// The notices of the packages whose code is in the bundle, as their licences require.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const HEADING =
  'agents includes code from these packages, each under the licence that follows its name.';
const RULE = '-'.repeat(80);

/** `metafiles` are esbuild's. A file of which no byte was kept does not count. */
export function noticesOf(metafiles) {
  const packages = new Set();
  for (const { inputs } of metafiles.flatMap(({ outputs }) => Object.values(outputs))) {
    for (const [file, { bytesInOutput }] of Object.entries(inputs)) {
      const [folder] = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file) ?? [];
      if (folder && bytesInOutput > 0) packages.add(folder);
    }
  }
  const notices = [...packages].map(noticeOf);
  return `${[HEADING, ...new Set(notices.sort())].join(`\n\n${RULE}\n\n`)}\n`;
}

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(read(join(folder, 'package.json')));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => read(join(folder, file)));
  const text = texts.length ? texts.join('\n\n') : fromSources(name, license, folder);
  return `${name} ${version} (${license})\n\n${text}`;
}

/** A few packages ship no licence file. Their holders are named in their code, and MIT's terms are fixed. */
function fromSources(name, license, folder) {
  const files = readdirSync(folder, { recursive: true }).filter((file) =>
    /\.(m?js|md)$/.test(file),
  );
  const holders = files.flatMap(
    (file) => read(join(folder, file)).match(/Copyright \([cC]\) [^\n]{1,200}/g) ?? [],
  );
  if (license !== 'MIT' || !holders.length)
    throw new Error(`${name} is bundled, but has no licence file, and no MIT notice in its code`);
  const terms = /Permission is hereby granted[^]*/.exec(read('node_modules/ws/LICENSE'));
  return `${[...new Set(holders.map((line) => line.trim()))].join('\n')}\n\n${terms[0]}`;
}

const read = (file) => readFileSync(file, 'utf8').replaceAll('\r\n', '\n').trim();
