import { expect, test } from 'vitest';
import { steps } from './steps.ts';

/** An idempotent command that has started. `tell` returns the effects that follow from a message. */
function runningCommand() {
  let [state, now] = [undefined, 0];
  function tell(message) {
    const decision = steps().decide(state, message, { now: (now += 1000), readUpTo: now });
    state = decision.state;
    return decision.effects;
  }
  const policy = { follows: 'command', idempotent: true, timeout: 60_000, retries: 0 };
  tell({ type: 'order', order: { task: 'load', runId: 'r1', visit: 1, args: {}, ...policy } });
  const started = () => tell({ type: 'news', launches: 1, news: { type: 'started' } });
  const [watch] = started();
  return { tell, started, watch, lose: (effect) => tell({ type: 'unknown', effect, error: 'killed' }) };
}

test('a server that is killed while it looks for a command looks again, and launches no second one', () => {
  const { tell, watch, lose } = runningCommand();
  const [find] = lose(watch);
  expect([lose(find), tell({ type: 'wake' })]).toMatchObject([[], [{ type: 'find' }]]);
});

test('a command is still stopped if the server is killed just as it was cancelled', () => {
  const { tell, started, watch, lose } = runningCommand();
  const [stop] = tell({ type: 'stop', why: 'Cancelled.' });
  expect([lose(watch), lose(stop), started()]).toMatchObject([
    [{ type: 'find' }],
    [],
    [{ type: 'watch', launch: { isStopping: true } }],
  ]);
});
