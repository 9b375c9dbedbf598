import type { Config } from '@batchwatch/config';
import { type AlertAction, byWhom } from '@batchwatch/contracts';
import { UNHEARD } from '../incidents/state.ts';
import { notificationOf } from '../incidents/views.ts';
import type { Mail } from '../senders/sender.ts';

export function testMail({ id, channel, signature }: AlertAction & { type: 'test' }, config: Config): Mail {
  const since = Date.parse(signature.at);
  const said = { reason: 'TEST', message: `Nothing is wrong. ${byWhom('This test was sent', signature)}` };
  const subject = { type: 'system' as const, name: 'batchwatch' };
  const finding = {
    ...said,
    episode: id,
    version: 1,
    subject,
    affected: [],
    since,
    resolution: null,
    notice: true,
  };
  const piece = { ...said, kind: 'notice' as const, channels: [channel] };
  return { notification: notificationOf({ ...UNHEARD, count: 1, lastAt: since }, finding, piece, config) };
}
