import { expect, test } from 'vitest';
import { parseConfig } from './index.ts';

test.each([
  ['tasks:\n  - name: a\n    schedule: */5 * * * *', /^f.yaml:3:.*Put the value in quotes/],
  ['tasks:\n  - name: a\n    schedule:\n      - */5 9-17 * * 1-5', /^f.yaml:4:.*Put the value in quotes/],
  ['tasks:\n  - name: a\n    schedule: * * * * *', /^f.yaml:3:.*Put the value in quotes/],
  ['timezone: BST', /^f.yaml:1:.*Use a name such as Europe\/Berlin/],
  [
    'tasks: [{ match: "a*", schedule: "0 7 * * *" }, { match: "ab*", dialect: quartz }]',
    /tasks\[1\].*5 fields/,
  ],
])('%j is refused with a fix', (text, message) => expect(() => parseConfig(text, 'f.yaml')).toThrow(message));

test('a pattern takes its dialect from a wider one', () => {
  const text = 'tasks: [{ match: "*", dialect: quartz }, { match: "a*", schedule: "0 0 7 ? * L" }]';
  expect(parseConfig(text, 'f.yaml').config.tasks).toHaveLength(2);
});

test("a pipeline's deadline is checked as a schedule", () => {
  const text = 'pipelines: [{ name: P, composed: a, deadline: "0 25 * * *" }]';
  expect(() => parseConfig(text, 'f.yaml')).toThrow('pipelines[0].deadline');
});
