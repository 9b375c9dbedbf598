import { z } from 'zod';
import { signature } from './by-hand.ts';
import { instant } from './names.ts';

/** A finding names this many of the pipelines that it harms. */
export const PIPELINES_TOLD = 100;

export const subject = z.object({
  type: z.enum(['batch-run', 'campaign', 'task', 'pipeline', 'source', 'system']),
  name: z.string(),
});
export type Subject = z.infer<typeof subject>;

export const severity = z.enum(['critical', 'warning', 'info']);
export type Severity = z.infer<typeof severity>;

/** A pipeline that some trouble touches, and until when its data is good. */
export const affectedPipeline = z.object({
  name: z.string(),
  updatedTill: z.iso.datetime().nullable(),
  owner: z.string().optional(),
  tags: z.array(z.string()).optional(),
  severity: severity.optional(),
  runbook: z.string().optional(),
});
export type AffectedPipeline = z.infer<typeof affectedPipeline>;

/**
 * One episode of trouble, as its owner last saw it. Each finding holds the whole episode,
 * so the notifier can take them in any order.
 */
export const finding = z.object({
  /** The same for every finding of one episode, and for no other. It becomes the id of the incident. */
  episode: z.string(),
  version: z.number(),
  subject,
  reason: z.string(),
  message: z.string(),
  affected: z.array(z.string()),
  since: instant,
  /** How it ended, once it has. */
  resolution: z.string().nullable(),
  /** It is said once, and nothing stays open. */
  notice: z.boolean().optional(),
  /** Orders what the dsp-evaluator has added to one version, which is all that follows. */
  revision: z.number().optional(),
  /** The trouble that explains this one. `episode` is absent where that alerts nobody, or alerts as a batch run. */
  cause: z.object({ name: z.string(), episode: z.string().optional() }).optional(),
  /** It is not announced before this time, and not at all if it has ended or found a cause by then. */
  holdUntil: instant.optional(),
  pipelines: z.array(affectedPipeline).optional(),
});
export type Finding = z.infer<typeof finding>;

type Edition = Pick<Finding, 'version' | 'revision'>;

export const isNewer = (finding: Edition, than: Edition): boolean =>
  (finding.version - than.version || (finding.revision ?? 0) - (than.revision ?? 0)) > 0;

/** How the id begins of an episode that speaks for all the swings of a flapping subject. */
export const FLAPPING_PREFIX = 'flapping-';

/** What an incident and its notifications both say of the trouble. */
const trouble = {
  subject,
  reason: z.string(),
  message: z.string(),
  affected: z.array(z.string()),
  moreAffected: z.number().describe('How many names did not fit in `affected`'),
  pipelines: z.array(affectedPipeline),
  severity,
  owner: z.string().nullable(),
  runbook: z.string().nullable(),
  acknowledged: signature.nullable(),
};

export const notification = z.object({
  id: z.string(),
  at: z.iso.datetime(),
  kind: z.enum(['opened', 'updated', 'reminder', 'resolved', 'notice']),
  incidentId: z.string(),
  ...trouble,
  since: z.iso.datetime(),
  url: z.string().nullable(),
  channels: z.array(z.string()).describe('Who is told'),
  /** On a `resolved` that is no recovery: the trouble goes on under this cause. */
  mergedInto: finding.shape.cause,
});
export type Notification = z.infer<typeof notification>;

export const incident = z.object({
  id: z.string(),
  version: z.number(),
  status: z.enum(['open', 'resolved']),
  ...trouble,
  openedAt: z.iso.datetime(),
  resolvedAt: z.iso.datetime().nullable(),
  resolution: z.string().nullable(),
  mergedInto: finding.shape.cause.unwrap().nullable(),
  explains: z
    .array(z.object({ id: z.string(), subject, reason: z.string() }))
    .describe('What was merged into it or held behind it'),
  silenced: z.object({ by: z.string(), reason: z.string().nullable(), until: z.iso.datetime() }).nullable(),
  damped: z.boolean().describe('Its subject was flapping, and one incident speaks for all those swings'),
  channels: z.array(z.string()).describe('Who has been told'),
});
export type Incident = z.infer<typeof incident>;

export const incidentChange = incident.omit({ explains: true }).extend({ changedAt: z.iso.datetime() });
export type IncidentChange = z.infer<typeof incidentChange>;

/** One notification on its way to one channel. */
export const delivery = z.object({
  channel: z.string(),
  notificationId: z.string(),
  kind: notification.shape.kind,
  at: z.iso.datetime(),
  status: z.enum(['waiting', 'sent', 'refused']),
  sentAt: z.iso.datetime().nullable(),
  error: z.string().nullable(),
});
export type Delivery = z.infer<typeof delivery>;

/** The kind of record under which a channel's deliveries are stored. */
export const mailboxOf = (channel: string): string => `deliveries/${channel}`;

/** Within one instant, this key puts the end of older trouble before the start of newer. */
export const letterKey = (since: string, id: string): string => `${since} ${id}`;

export const channelStatus = z.object({
  name: z.string(),
  lastSentAt: z.iso.datetime().nullable(),
  failingSince: z.iso.datetime().nullable(),
  error: z.string().nullable(),
  nextAttemptAt: z.iso.datetime().nullable(),
});
export type ChannelStatus = z.infer<typeof channelStatus>;

export const deadLetter = z.object({
  id: z.string(),
  service: z.string(),
  subscription: z.string(),
  messageId: z.string(),
  error: z.string(),
  publishedAt: z.iso.datetime(),
  failedAt: z.iso.datetime(),
  attributes: z.record(z.string(), z.string()),
  data: z.string(),
  encoding: z.enum(['utf8', 'base64']),
});
export type DeadLetter = z.infer<typeof deadLetter>;
