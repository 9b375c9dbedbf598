import type { PipelineGraph, PipelineHistory, PipelineResolved } from '@batchwatch/api';
import type { Stability } from '@batchwatch/contracts';
import { pipelineLine, pipelineText } from '../commands/pipeline-text.ts';
import { type Finder, standing } from './subject.ts';

export const pipelinePath = (name: string): string => `/api/pipelines/${encodeURIComponent(name)}`;

export const findPipeline: Finder = async (client, name) => {
  const path = pipelinePath(name);
  const pipeline = await client.jsonIfFound<Stability>(`${path}/stability`);
  if (!pipeline) return [];
  return [
    {
      path,
      async report() {
        const [graph, history] = await Promise.all([
          client.json<PipelineGraph>(`${path}/graph`),
          client.json<PipelineHistory>(`${path}/history`),
        ]);
        const json = { ...pipeline, tasks: graph.tasks };
        return { json, lines: pipelineText(pipeline, graph, history), bad: !pipeline.stable };
      },
      async resolve(byHand) {
        const { by, applied, pipeline } = await client.json<PipelineResolved>(`${path}/resolve`, byHand);
        return `Recorded that ${by} resolved ${name}. ${standing(applied, pipelineLine(pipeline))}`;
      },
    },
  ];
};
