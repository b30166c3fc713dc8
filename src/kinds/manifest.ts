// From manifests to kinds.
import { describedHooks, type HooksDescription } from './described-hooks';
import type { Hooks } from './hooks';
import { programName } from './invocation';
import type { Kind, Manifest } from './kind';
import { fits } from './pattern';
import { describedReader } from './read/described';
import { LINE_AGENT } from './submit/style';

function isCode(hooks: HooksDescription | Hooks): hooks is Hooks {
  return 'attach' in hooks;
}

/** `own` over `base`, field by field, also within the tables `submit`, `resume` and `hooks`. */
export function extended(base: Manifest, own: Manifest): Manifest {
  const { hooks } = base;
  // A prompt means nothing to code, so one that is given over it asks for the plainest finder.
  const dropsCode = typeof base.finder === 'function' && own.prompt !== undefined;
  return {
    ...base,
    ...(dropsCode && { finder: 'line' }),
    ...own,
    submit: { ...base.submit, ...own.submit },
    ...(own.resume && { resume: { ...base.resume, ...own.resume } }),
    ...(own.hooks && hooks && !isCode(hooks) && { hooks: { ...hooks, ...own.hooks } }),
  };
}

export function kindOf(name: string, manifest: Manifest): Kind {
  const { command = [], finder = 'line', hooks } = manifest;
  const { tested, approvesTools, askArgs, modelOption } = manifest;
  const programs = command.map(programName);
  const resume = manifest.resume || undefined;
  return {
    ...{ name, command: command[0], tested, approvesTools, askArgs, modelOption },
    isAgent: true,
    recognises: ({ program }) => programs.some((it) => fits(it, program)),
    read: describedReader(manifest, programs[0]),
    usesFlags: finder === 'line',
    submit: { ...LINE_AGENT, ...manifest.submit },
    hooks: hooks ? (isCode(hooks) ? hooks : describedHooks(hooks)) : undefined,
    resume: resume?.byId && { ...resume, byId: resume.byId },
  };
}
