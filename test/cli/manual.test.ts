import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const ROOT = new URL('../../', import.meta.url);
const PAGES = readdirSync(new URL('docs', ROOT))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

const read = (url) => readFileSync(url, 'utf8');
const linksOf = (page) =>
  [...read(new URL(page, ROOT)).matchAll(/\]\((?!https?:)([^)\s]+)\)/g)].map(([, link]) => link);
const anchorsOf = (url) =>
  (read(url).match(/(?<=^#+ ).*/gm) ?? []).map(
    (heading) =>
      `#${heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-')}`,
  );

test('every link in the manual leads to a file and a heading', () => {
  const broken = ['README.md', ...PAGES].flatMap((page) =>
    linksOf(page).filter((link) => {
      const url = new URL(link, new URL(page, ROOT));
      return !existsSync(url) || (url.hash && !anchorsOf(url).includes(url.hash));
    }),
  );
  expect(broken).toEqual([]);
});

test('the README lists every page', () => {
  expect(linksOf('README.md')).toEqual(expect.arrayContaining(PAGES));
});
