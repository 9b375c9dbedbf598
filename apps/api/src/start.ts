import 'reflect-metadata';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { MINUTE, SECOND } from '@batchwatch/clock';
import { Context } from '@batchwatch/runtime';
import { type ArgumentsHost, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { accessCheck } from './access.ts';
import { BatchRunsController } from './batch-runs.ts';
import { CampaignsController } from './campaigns.ts';
import { ChannelsController } from './channels.ts';
import { DeadLettersController } from './dead-letters.ts';
import { answerError } from './errors.ts';
import { EventsController } from './events.ts';
import { ExportController } from './export.ts';
import { HealthController } from './health.ts';
import { IncidentsController } from './incidents.ts';
import { checkInput } from './input.ts';
import { OpenApiController, ROUTES } from './openapi.ts';
import { servePage } from './page/files.ts';
import { controllers as page } from './page/index.ts';
import { IS_DEMO } from './page/sign-in.ts';
import { Tokens } from './page/tokens.ts';
import { routesOf } from './route.ts';
import { StatusController } from './status.ts';
import { LineageController } from './reporting/lineage.ts';
import { PING_PATH, PING_ROUTES } from './reporting/ping-request.ts';
import { Pings } from './reporting/pings.ts';
import { controllers as alerts } from './alerts/index.ts';
import { controllers as pipelines } from './pipelines/index.ts';
import { controllers as launches } from './launches/index.ts';
import { controllers as remedies } from './remedies/index.ts';
import { controllers as operations } from './operations/index.ts';
import { controllers as tasks } from './tasks/index.ts';

const controllers = [
  EventsController,
  LineageController,
  ...tasks,
  ...pipelines,
  ...alerts,
  ...remedies,
  ...launches,
  BatchRunsController,
  CampaignsController,
  IncidentsController,
  ChannelsController,
  DeadLettersController,
  ExportController,
  StatusController,
  ...page,
  OpenApiController,
  HealthController,
  ...operations,
];

/** How long requests in progress get to finish when the server stops. */
const CLOSING_GRACE = 5 * SECOND;

@Module({ controllers })
class ApiModule {}

export interface ApiOptions {
  host: string;
  port: number;
  adminToken: string;
  /** The folder of the built page. */
  page?: string;
  demo?: boolean;
}

export interface Api {
  url: string;
  replaceAdminToken(token: string): void;
  close(): Promise<void>;
}

/** Pings go round the framework, which would slow them down and quote their tokens in its errors. */
function serverFor(pings: Pings, framework: RequestListener): Server {
  const server = createServer({ requestTimeout: 30 * MINUTE, keepAliveTimeout: 72 * SECOND });
  return server.on('request', (request, response) => {
    if (server.listening && request.url?.startsWith(PING_PATH)) void pings.serve(request, response);
    else framework(request, response);
  });
}

function adapterFor(context: Context, tokens: Tokens, page?: string): FastifyAdapter {
  const { log } = context;
  const adapter = new FastifyAdapter({
    serverFactory: (framework: RequestListener) => serverFor(new Pings(context, tokens.find), framework),
    // Room for two ids of 256 characters, each of which can take nine once it is percent-encoded.
    routerOptions: { maxParamLength: 4096 },
    frameworkErrors: (error: Error, _request: unknown, reply: FastifyReply) => answerError(error, reply, log),
  });
  const fastify: FastifyInstance = adapter.getInstance();
  // Routes read their own bodies, whatever the content type: curl's default says nothing true.
  fastify.addContentTypeParser('*', (_request, _body, done) => done(null));
  // Fastify would refuse a malformed one, such as `json`, before any parser is asked.
  fastify.addHook('onRequest', async ({ raw }) => void delete raw.headers['content-type']);
  fastify.decorateRequest('caller', '');
  if (page) servePage(fastify, page);
  fastify.addHook('onRequest', accessCheck(tokens));
  fastify.addHook('preHandler', checkInput);
  return adapter;
}

export function urlOf(host: string, { port }: AddressInfo): string {
  const reachedAt =
    { '0.0.0.0': '127.0.0.1', '::': '[::1]' }[host] ?? (host.includes(':') ? `[${host}]` : host);
  return `http://${reachedAt}:${port}`;
}

export async function startApi(context: Context, options: ApiOptions): Promise<Api> {
  const { host, port, adminToken, demo = false } = options;
  const tokens = new Tokens(context, adminToken);
  const providers = [
    { provide: Context, useValue: context },
    { provide: Tokens, useValue: tokens },
    { provide: IS_DEMO, useValue: demo },
    { provide: ROUTES, useValue: [...controllers.flatMap(routesOf), ...PING_ROUTES] },
  ];
  const app = await NestFactory.create<NestFastifyApplication>(
    { module: ApiModule, providers },
    adapterFor(context, tokens, options.page),
    { logger: false, bodyParser: false, abortOnError: false },
  );
  app.useGlobalFilters({
    catch: (error: unknown, call: ArgumentsHost) =>
      answerError(error, call.switchToHttp().getResponse(), context.log),
  });
  await app.listen(port, host);

  const server = app.getHttpServer();
  return {
    url: urlOf(host, server.address() as AddressInfo),
    replaceAdminToken: (token) => tokens.replaceAdminToken(token),
    async close() {
      const cutOff = setTimeout(() => server.closeAllConnections(), CLOSING_GRACE);
      await app.close();
      clearTimeout(cutOff);
    },
  };
}
