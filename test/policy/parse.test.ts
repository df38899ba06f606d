import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { UserError } from '../../daemon/errors.ts';
import { packageFile } from '../../daemon/paths.ts';
import { parsePolicy } from '../../daemon/policy/parse.ts';

const LIST = `- id: no-prod-config
  resource: 'config/prod/**'
  decision: block
  reason: Production settings are changed by hand
- id: ask-deploy
  command_pattern: '^make deploy'
  environment: production
  decision: ask
  reason: Deploys need a person
`;
const parse = (text) => parsePolicy(text, 'p.yaml');

test('a bare list and a map with rules are the same policy', () => {
  assert.deepEqual(parse(LIST).rules[0].resource, ['config/prod/**']);
  assert.deepEqual(parse(`rules:\n${LIST}`), parse(LIST));
});

test('line endings, quotes and the letter case of keys and keywords change nothing', () => {
  assert.deepEqual(parse(LIST.replaceAll('\n', '\r\n')), parse(LIST));
  assert.deepEqual(parse(LIST.replaceAll('\n', '\r')), parse(LIST));
  assert.equal(parse('approval: { timeout: "30" }').approval.timeout, 30);
  assert.deepEqual(parse(LIST.replace('decision: block', 'Decision: BLOCK')), parse(LIST));
});

test('a file with nothing in it has no rules', () => {
  for (const text of ['', '# later\n', 'version: 1\nrules:\n', '[]']) assert.deepEqual(parse(text).rules ?? [], []);
});

const rule = (line) => `rules:\n  - id: a\n    decision: ask\n    ${line}\n`;
for (const [name, text, message] of [
  ['a misspelt key', rule('resorce: x'), /^p\.yaml:4: unknown key "resorce"/],
  ['a wrong decision', LIST.replace('ask\n', 'deny\n'), /^p\.yaml:8: decision: "deny" is not one of allow, ask, block/],
  ['a missing decision', '- id: a\n  program: x\n', /^p\.yaml:1: decision is missing/],
  ['no condition', rule('reason: x'), /^p\.yaml:2: .*needs a condition/],
  ['a lookahead', rule("command_pattern: 'a(?!b)'"), /^p\.yaml:4: .*RE2 has no lookaround/],
  ['an unquoted glob', rule('resource: *.pem'), /^p\.yaml:4: .*Quote a value/],
  ['a Windows path', rule('resource: config\\prod'), /^p\.yaml:4: .*separate directories with \//],
  ['a glob that could take for ever', rule('resource: a*a*a*a*a*a*a*b'), /^p\.yaml:4: .*at most 6 wildcards/],
  ['an operation of another effect', rule('effect: read\n    operation: tree'), /^p\.yaml:5: .*"tree" is not one of/],
  ['a repeated id', LIST.replace('ask-deploy', 'no-prod-config'), /^p\.yaml:5: .*used twice/],
  ['a later format', '# new\nversion: 2\n', /^p\.yaml:2: .*newer VibeSec/],
  ['a timeout past the hooks', 'approval:\n  timeout: 9999\n', /^p\.yaml:2: timeout/],
  ['a shim with a path', 'shims: [../x]\n', /^p\.yaml:1: shims/],
  ['bad YAML', 'preset: default\npreset: strict\n', /^p\.yaml:2: not valid YAML/],
  ['two documents', `${LIST}---\n${LIST}`, /^p\.yaml:10: a policy is one document/],
  ['plain text', 'hello', /^p\.yaml:1: expected a list of rules/],
]) {
  test(`${name} is refused with its file and line`, () => assert.throws(() => parse(text), { message }));
}

test('any damage to a policy gives a policy or a message', async () => {
  const damage = fc.tuple(fc.nat(LIST.length), fc.nat(20), fc.string({ unit: 'binary-ascii', maxLength: 4 }));
  const property = fc.property(damage, ([at, length, text]) => {
    try {
      parse(LIST.slice(0, at) + text + LIST.slice(at + length));
    } catch (error) {
      assert.ok(error instanceof UserError, error);
      assert.match(error.message, /^p\.yaml:\d+: /);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('the published JSON Schema has the keys, and takes one value or a list', () => {
  const { definitions } = JSON.parse(fs.readFileSync(packageFile('dist/policy.schema.json'), 'utf8'));
  const { properties, required } = definitions.policy.properties.rules.anyOf[0].items;
  assert.deepEqual(required, ['id', 'decision']);
  assert.deepEqual(properties.decision.enum, ['allow', 'ask', 'block']);
  assert.deepEqual(
    properties.resource.anyOf.map(({ type }) => type),
    ['string', 'array'],
  );
});

test('what pasting leaves behind is named', () => {
  assert.throws(() => parsePolicy('preset:\u00A0default\nrules: []\n', 'policy.yaml'), /no-break spaces/);
  assert.throws(() => parsePolicy('```yaml\npreset: default\n```\n', 'policy.yaml'), /Remove the ``` lines/);
});
