import type { ReplicationTask, TableStatistics } from '@aws-sdk/client-database-migration-service';
import { MINUTE, SECOND } from '@batchwatch/clock';
import { type Aws, allPages, unless } from './aws.ts';
import { LONGEST_SILENCE, samplesOf } from './metrics.ts';
import { quoted } from './text.ts';

/** A task whose change log is gone shows `running` for minutes before it fails again. */
export const PROVEN_AFTER = 5 * MINUTE;

/** The text around the reason may quote an error, with any words in it. */
const MEANT = /(^|Stop Reason\W+)(NORMAL|FULL_LOAD_ONLY_FINISHED|STOPPED_AFTER_\w+|STOPPED_AT_\w+)\b/i;
/** A table without a primary key is replicated, though it cannot be validated. */
const UNREFUTED =
  /^(|validated|not enabled|no primary key|pending (records|validation|revalidation)|preparing table)$/;
const PASSING = ['creating', 'ready', 'starting', 'stopping', 'modifying', 'moving', 'testing', 'deleting'];

export interface TableName {
  SchemaName: string;
  TableName: string;
}

/** `paused`: it was stopped on purpose. `finished`: a full load with nothing to follow. */
type Phase = 'running' | 'finished' | 'paused' | 'broken' | 'passing' | 'strange';

export function phaseOf({ Status = '', StopReason = '', MigrationType }: ReplicationTask): Phase {
  const status = Status.toLowerCase();
  if (status === 'running') return 'running';
  if (status === 'failed' || status === 'failed-move') return 'broken';
  if (status !== 'stopped') return PASSING.includes(status) ? 'passing' : 'strange';
  if (!MEANT.test(StopReason)) return 'broken';
  return MigrationType === 'full-load' && /FINISHED|STOPPED_AFTER/i.test(StopReason) ? 'finished' : 'paused';
}

export const failureOf = ({ LastFailureMessage, StopReason }: ReplicationTask): string =>
  quoted(LastFailureMessage || StopReason || 'DMS gives no reason.');

/** Only a task without a full load may start from a chosen time. */
export const needsRewind = (task: ReplicationTask): boolean =>
  task.MigrationType === 'cdc' && hasBinlogError(task);

export const hasBinlogError = ({ LastFailureMessage, StopReason }: ReplicationTask): boolean =>
  /error 1236|read(ing)? (from )?(the )?bin(ary )?log/i.test(`${LastFailureMessage} ${StopReason}`);

export interface TableHealth {
  /** `wrong` is mended by a reload. `unchecked` is a fault of validation, which a reload does not mend. */
  is: 'fine' | 'loading' | 'wrong' | 'missing' | 'unchecked' | 'strange';
  /** The same while it is the same fault, whatever the counters say. */
  state: string;
  why: string;
}

export function healthOf(table: TableStatistics): TableHealth {
  const { TableState = '', ValidationState = '', ValidationFailedRecords: failed = 0 } = table;
  const [state, validation] = [TableState.toLowerCase(), ValidationState.toLowerCase()];
  const ofTable = { state, why: `DMS shows the table as "${quoted(TableState)}".` };
  if (['table error', 'table cancelled'].includes(state)) return { is: 'wrong', ...ofTable };
  if (state === 'table does not exist') return { is: 'missing', ...ofTable };
  if (['before load', 'full load', 'table is being reloaded'].includes(state))
    return { is: 'loading', ...ofTable };
  if (!['table completed', 'table updates', 'table all'].includes(state))
    return { is: 'strange', ...ofTable };
  const count = failed > 0 ? `, and records that differ from the source: ${failed}` : '';
  const ofValidation = {
    state: validation,
    why: `Its validation shows "${quoted(ValidationState)}"${count}.`,
  };
  // A busy table shows as pending again and again, while its records still differ.
  if (failed > 0 || ['mismatched records', 'table error'].includes(validation))
    return { is: 'wrong', ...ofValidation, state: 'mismatched records' };
  if (['suspended records', 'error'].includes(validation)) return { is: 'unchecked', ...ofValidation };
  return UNREFUTED.test(validation) ? { is: 'fine', ...ofTable } : { is: 'strange', ...ofValidation };
}

export async function replicationTasks(aws: Aws): Promise<ReplicationTask[]> {
  const tasks = allPages(
    (Marker) =>
      aws.read('dms', 'DescribeReplicationTasks', { Marker, MaxRecords: 100, WithoutSettings: true }),
    (page) => page.ReplicationTasks,
  );
  return (await tasks.catch(unless('ResourceNotFoundFault'))) ?? [];
}

export async function replicationTask(aws: Aws, arn: string): Promise<ReplicationTask | undefined> {
  const Filters = [{ Name: 'replication-task-arn', Values: [arn] }];
  const page = await aws
    .read('dms', 'DescribeReplicationTasks', { Filters })
    .catch(unless('ResourceNotFoundFault'));
  return page?.ReplicationTasks?.find(({ ReplicationTaskArn }) => ReplicationTaskArn === arn);
}

/** Undefined while DMS has none to give. */
export function tablesOf(aws: Aws, arn: string, only?: TableName): Promise<TableStatistics[] | undefined> {
  const Filters = only && [
    { Name: 'schema-name', Values: [only.SchemaName] },
    { Name: 'table-name', Values: [only.TableName] },
  ];
  return allPages(
    (Marker) =>
      aws.read('dms', 'DescribeTableStatistics', {
        ReplicationTaskArn: arn,
        Marker,
        MaxRecords: 500,
        Filters,
      }),
    (page) => page.TableStatistics,
  ).catch(unless('InvalidResourceStateFault', 'ResourceNotFoundFault'));
}

/** The names of replication instances, by ARN. CloudWatch knows them by name. */
export async function instanceNames(aws: Aws): Promise<Map<string | undefined, string | undefined>> {
  const instances = await allPages(
    (Marker) => aws.read('dms', 'DescribeReplicationInstances', { Marker, MaxRecords: 100 }),
    (page) => page.ReplicationInstances,
  );
  return new Map(instances.map((each) => [each.ReplicationInstanceArn, each.ReplicationInstanceIdentifier]));
}

/** How far the target is behind the source. Undefined without a recent sample. */
export async function lagOf(
  aws: Aws,
  arn: string,
  instance: string,
  now: number,
): Promise<number | undefined> {
  const dimensions = {
    ReplicationInstanceIdentifier: instance,
    ReplicationTaskIdentifier: arn.split(':').at(-1)!,
  };
  const metric = { namespace: 'AWS/DMS', name: 'CDCLatencyTarget', dimensions, stat: 'Maximum' } as const;
  const [latest] = await samplesOf(aws, metric, now - LONGEST_SILENCE, now);
  return latest && Math.round(latest.value * SECOND);
}
