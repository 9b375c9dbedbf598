import { expect, test, vi } from 'vitest';
import { roomOnBus } from './back-pressure.ts';

test.each([
  ['bulk', 32 * 2 ** 20],
  ['small', 48 * 2 ** 20],
])('%s requests wait until the backlog is down to %d bytes', async (size, limit) => {
  const backlog = vi.fn(() => limit).mockReturnValueOnce(limit + 1);
  await roomOnBus({ bus: { backlog }, vitals: {} }, size);
  expect(backlog).toHaveBeenCalledTimes(2);
});
