import { type PipelineDefinition, pipelineSchema } from '@batchwatch/config';
import {
  type AffectedPipeline,
  type Finding,
  type NodeView,
  PIPELINES_TOLD,
  STORED_PIPELINES,
} from '@batchwatch/contracts';
import type { Context } from '@batchwatch/runtime';

async function pipelineNamed(name: string, { config, store, views }: Context): Promise<AffectedPipeline> {
  const posted = async (): Promise<PipelineDefinition | undefined> =>
    pipelineSchema.safeParse((await store.read(STORED_PIPELINES, [name]))[0]?.value).data;
  const { owner, tags, severity, runbook } =
    config.pipelines.find((pipeline) => pipeline.name === name) ?? (await posted()) ?? {};
  const updatedTill = (await views.read('pipelines', name))?.stability.updatedTill ?? null;
  return { name, updatedTill, owner, tags, severity, runbook };
}

/**
 * Routes and silences choose by pipeline, which only the dsp-evaluator adds to a finding. What comes another way,
 * such as a remedy's news, is placed in the pipelines of its subject.
 */
export async function placed(findings: Finding[], context: Context): Promise<Finding[]> {
  const isPlaced = ({ pipelines, cause }: Finding): boolean => Boolean(pipelines ?? cause);
  const tasks = findings.flatMap((one) =>
    !isPlaced(one) && one.subject.type === 'task' ? one.subject.name : [],
  );
  const nodes = await context.store.read<{ view: NodeView }>('nodes', [...new Set(tasks)]);
  const ofTask = new Map(nodes.map((node) => [node?.key, node?.value.view.pipelines]));
  const known = new Map<string, Promise<AffectedPipeline>>();
  const once = (name: string): Promise<AffectedPipeline> =>
    known.get(name) ?? known.set(name, pipelineNamed(name, context)).get(name)!;
  return Promise.all(
    findings.map(async (finding) => {
      const { type, name } = finding.subject;
      const names = type === 'pipeline' ? [name] : type === 'task' && ofTask.get(name);
      if (!names || isPlaced(finding)) return finding;
      return { ...finding, pipelines: await Promise.all(names.slice(0, PIPELINES_TOLD).map(once)) };
    }),
  );
}
