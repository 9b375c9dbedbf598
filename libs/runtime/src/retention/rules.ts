import type { TableName } from '@batchwatch/warehouse';
import { channels, deliveries, flapping, incidents, notifications } from './alerts.ts';
import { columnLineage, remedies } from './healing.ts';
import type { Period, Rule } from './rule.ts';
import { batchRuns, campaigns } from './runs.ts';
import { nodes, tasks } from './tasks.ts';

const A_FEW = { bounded: 'There is a fixed number of them' };
const WITH_PIPELINE = { bounded: 'It goes with its pipeline' };
const WITH_RUN = { bounded: 'The composer removes it 30 days after its run' };
const PER_SOURCE = { bounded: 'There is one for each polled source, or for each of its tasks' };
const BY_HAND = { bounded: 'People make and remove them' };

/** Every kind of record in the store, in the order of the sweep. A family of kinds is listed by its prefix. */
export const KIND_RULES: Record<string, Rule> = {
  'batch-runs': batchRuns,
  campaigns,
  tasks,
  nodes,
  incidents,
  notifications,
  'deliveries/': deliveries,
  channels,
  flapping,
  remedies,
  'column-lineage': columnLineage,
  'load-errors': { bounded: 'The healer removes it once it is answered and old' },
  'composed-runs': WITH_RUN,
  'composed-steps': WITH_RUN,
  'composed-journal': WITH_RUN,
  'composed-plans': WITH_RUN,
  'composed-names': WITH_RUN,
  'composed-executions': WITH_RUN,
  'composed-gates': { bounded: 'There is one for each pipeline that we have launched' },
  'dead-letters': { bounded: 'One goes when it is retried or discarded, and an incident is open until then' },
  'threads/': { bounded: 'One goes when its incident is resolved' },
  'signed-out': { bounded: 'Each sign-out removes those that have expired' },
  replicas: { bounded: 'The living remove the dead' },
  sources: PER_SOURCE,
  'source-tasks': PER_SOURCE,
  'source-cursors': PER_SOURCE,
  'aws-accounts': PER_SOURCE,
  'aws-tasks': PER_SOURCE,
  'load-error-polls': PER_SOURCE,
  pipelines: WITH_PIPELINE,
  shapes: WITH_PIPELINE,
  'pipeline-definitions': BY_HAND,
  'read-links': BY_HAND,
  notes: BY_HAND,
  silences: A_FEW,
  'embed-keys': A_FEW,
  mirrors: A_FEW,
  healing: A_FEW,
  'healing-turns': A_FEW,
  'healing-bulletin': A_FEW,
  leaders: A_FEW,
  'change-marks': A_FEW,
  system: A_FEW,
  store: A_FEW,
};

/** Every table of the warehouse. No verdict reads any but the first. */
export const TABLE_RULES: Record<TableName, Period> = {
  batch_run_log: 'batchRuns',
  event_log: 'events',
  batch_run_meta: 'history',
  task_runs: 'history',
  pipeline_states: 'history',
  incidents: 'history',
};
