// An ESLint rule. The published ones leave out imports of types, which tie files together as much.
import { readFileSync } from 'node:fs';
import { relative } from 'node:path';
import ts from 'typescript';

const OPTIONS = { moduleResolution: ts.ModuleResolutionKind.Bundler, jsx: ts.JsxEmit.ReactJSX };
const known = new Map();

function importsOf(file) {
  if (!known.has(file)) {
    const names = ts
      .preProcessFile(readFileSync(file, 'utf8'))
      .importedFiles.map((it) => it.fileName);
    const resolve = (name) =>
      ts.resolveModuleName(name, file, OPTIONS, ts.sys).resolvedModule?.resolvedFileName ?? [];
    known.set(file, names.filter((name) => name.startsWith('.')).flatMap(resolve));
  }
  return known.get(file);
}

/** The shortest chain of imports that leads from a file back to it. */
export function circleThrough(start) {
  const chains = new Map([[start, [start]]]);
  for (const [file, chain] of chains) {
    for (const next of importsOf(file)) {
      if (next === start) return [...chain, start];
      if (!chains.has(next)) chains.set(next, [...chain, next]);
    }
  }
}

export const noImportCircle = {
  create: (context) => ({
    Program(node) {
      const circle = circleThrough(context.filename)?.map((file) => relative(context.cwd, file));
      if (circle) context.report({ node, message: `Imports in a circle: ${circle.join(' → ')}` });
    },
  }),
};
