import { InputError } from '@batchwatch/contracts';
import { Context } from '@batchwatch/runtime';
import { ConflictException, Controller, Inject, Param, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Route, type RouteDeclaration } from '../route.ts';
import { type Entry, entryOf, versionOf } from './catalogue.ts';
import { type Document, documentOf } from './document.ts';
import { Editor, refuseStale, untilShown } from './editing.ts';
import { noSuchPipeline, origin, PIPELINE } from './lookup.ts';
import { type Review, review, reviewOf } from './review.ts';

const definition = z
  .looseObject({
    name: z.string(),
    origin,
    version: z.string().describe('Also the ETag. Send it back with a change'),
  })
  .describe('A pipeline with the keys that it has in the config');
const saved = definition.extend({
  replaced: z.string().nullable().describe('The version that this one took the place of'),
  warnings: z.array(z.string()),
});

const takes = ['application/json'];
const failures = {
  409: { description: 'It exists already, it is defined elsewhere, or `version` is out of date' },
  412: { description: '`If-Match` is out of date' },
} satisfies RouteDeclaration['failures'];

function shown(entry: Entry, reply: FastifyReply): Document {
  const version = versionOf(entry);
  reply.header('etag', `"${version}"`);
  return { ...entry.document, origin: entry.origin, version };
}

function refuseInvalid({ errors }: Review): void {
  const lines = errors.map(({ path, message }) =>
    path ? `${path}: ${message}` : `The definition ${message}`,
  );
  if (lines.length > 0) throw new InputError(lines.join('; '));
}

@Controller()
export class DefinitionsController {
  /** Saves take turns, or two could each pass the check for cycles and close one together. */
  private lastSave: Promise<unknown> = Promise.resolve();
  private readonly editor: Editor;

  constructor(@Inject(Context) private readonly context: Context) {
    this.editor = new Editor(context);
  }

  onModuleDestroy(): Promise<void> {
    return this.editor.stop();
  }

  @Route({
    method: 'GET',
    path: PIPELINE,
    summary: "A pipeline's definition",
    role: 'read',
    answer: definition,
  })
  async one(@Param('name') name: string, @Res({ passthrough: true }) reply: FastifyReply): Promise<Document> {
    return shown((await entryOf(this.context, name)) ?? (await noSuchPipeline(this.context, name)), reply);
  }

  @Route({
    method: 'POST',
    path: '/api/pipelines',
    summary: 'Define a pipeline',
    takes,
    status: 201,
    answer: saved,
    failures,
  })
  async create(
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Document> {
    const { document } = await documentOf(request);
    return this.save(document, reply, (before) => {
      if (before)
        throw new ConflictException(
          `The pipeline "${String(document.name)}" exists already. Change it with PUT.`,
        );
    });
  }

  @Route({
    method: 'PUT',
    path: PIPELINE,
    summary: 'Replace a definition, or create it (201)',
    takes,
    answer: saved,
    failures,
  })
  async replace(
    @Param('name') name: string,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Document> {
    const { document, version } = await documentOf(request);
    if (document.name !== undefined && document.name !== name)
      throw new InputError(
        `name: is not "${name}", the name in the path. To rename a pipeline, create the new one and delete the old`,
      );
    return this.save({ name, ...document }, reply, (before) => refuseStale(name, before, request, version));
  }

  @Route({
    method: 'DELETE',
    path: PIPELINE,
    summary: 'Delete a definition',
    answer: z.object({ deleted: z.string(), version: z.string() }),
    failures,
  })
  async remove(
    @Param('name') name: string,
    @Req() request: FastifyRequest,
  ): Promise<{ deleted: string; version: string }> {
    const { context } = this;
    const before = await this.editor.rewrite(name, undefined, (before) =>
      before ? refuseStale(name, before, request) : noSuchPipeline(context, name),
    );
    await untilShown(context, name, null);
    return { deleted: name, version: versionOf(before!) };
  }

  @Route({
    method: 'POST',
    path: '/api/pipeline-preview',
    summary: 'Check a definition, and store nothing',
    role: 'read',
    takes,
    answer: review,
  })
  async preview(@Req() request: FastifyRequest): Promise<Review> {
    return reviewOf(this.context, (await documentOf(request)).document);
  }

  private async save(
    document: Document,
    reply: FastifyReply,
    check: (before?: Entry) => void,
  ): Promise<Document> {
    const { context } = this;
    const name = document.name as string;
    const saving = this.lastSave.then(async () => {
      const reviewed = await reviewOf(context, document);
      refuseInvalid(reviewed);
      return { ...reviewed, before: await this.editor.rewrite(name, document, check) };
    });
    this.lastSave = saving.catch(() => undefined);
    const { before, shape, warnings } = await saving;
    await untilShown(context, name, shape);
    if (!before) reply.status(201).header('location', `/api/pipelines/${encodeURIComponent(name)}`);
    const entry: Entry = { origin: 'api', document, writes: (before?.writes ?? 0) + 1 };
    return { ...shown(entry, reply), replaced: before ? versionOf(before) : null, warnings };
  }
}
