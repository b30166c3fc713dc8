import { expect, test } from 'vitest';
import { comebackOf } from '../../../src/broker/resume/binding';

const words = (line) => line.split(' ').map((word) => word.replaceAll('·', ' '));
const comeback = (line, fields = {}) =>
  comebackOf(
    { command: words(line), cwd: '/p', conversation: null, kindIsExplicit: false, ...fields },
    {},
  );

test.each([
  ['claude', 'claude --continue', 'claude'],
  ['claude --model opus fix·it', 'claude --continue --model opus', 'claude --model opus'],
  [
    'claude fix --permission-mode=plan --verbose',
    'claude --continue --permission-mode=plan --verbose',
  ],
  ['claude --dangerously-skip-permissions fix', 'claude --continue --dangerously-skip-permissions'],
  ['claude --add-dir a b -- -fix', 'claude --continue --add-dir a b'],
  ['claude -c fix', 'claude --continue', 'claude'],
  ['claude --resume ab-1 --model opus', 'claude --resume ab-1 --model opus', 'claude --model opus'],
  ['claude --session-id=ab-1', 'claude --resume ab-1'],
  ['claude --resume ab-1 --fork-session', 'claude --continue'],
  ['claude --resume search·term', 'claude --continue'],
  [
    'env A=1 node /x/claude --new-option value fix',
    'env A=1 node /x/claude --continue --new-option value',
  ],
  [
    'codex -m o9 --no-daemon fix',
    'codex resume --last -m o9 --no-daemon',
    'codex -m o9 --no-daemon',
  ],
  ['codex -c a=b resume ab-1 fix', 'codex resume ab-1 -c a=b'],
  ['codex resume --last fix', 'codex resume --last'],
  ['codex fork ab-1', 'codex resume --last'],
  ['codex -p work -i a.png b.png', 'codex resume --last -p work'],
  ['gemini -m flash -y fix', 'gemini --resume latest -m flash -y', 'gemini -m flash -y'],
  ['gemini -i fix --resume 2', 'gemini --resume latest'],
  ['opencode sub --prompt fix -m a/b', 'opencode --continue sub -m a/b'],
  ['opencode -s ses_1', 'opencode --session ses_1', 'opencode'],
])('%s comes back as %s', (launch, resume, fresh) => {
  const { as, binding } = comeback(launch);
  expect([as, binding.resume]).toEqual(['agent', words(resume)]);
  if (fresh) expect(binding.fresh).toEqual(words(fresh));
});

test.each([
  'claude -p fix',
  'codex exec fix',
  'gemini --prompt=fix',
  'opencode run fix',
  'bash -c deploy',
  'sh deploy.sh',
  'python3',
  'make',
])('nothing is synthesized for %s', (launch) =>
  expect(comeback(launch)).toEqual({ as: 'program' }),
);

test('a reported id wins over a detected one, which wins over the latest', () => {
  const reported = (id, kind = 'claude') =>
    comeback('claude --resume old', { conversation: { id, kind } }).binding;
  expect(reported('new')).toMatchObject({
    source: 'reported',
    resume: words('claude --resume new'),
  });
  expect(reported('new', 'codex')).toMatchObject({ source: 'detected', id: 'old' });
  for (const id of ['--yolo', 'a b', '$(x)', '../x', '']) expect(reported(id).id).toBe('old');
  expect(comeback('claude').binding.source).toBe('synthesized');
});

test('an agent behind ssh is bound only when its kind was given', () => {
  expect(comeback('ssh -t box claude fix')).toEqual({ as: 'program' });
  expect(comeback('ssh -t box claude fix', { kind: 'claude', kindIsExplicit: true })).toMatchObject(
    {
      tunnelled: true,
      binding: { resume: words('ssh -t box claude --continue') },
    },
  );
});
