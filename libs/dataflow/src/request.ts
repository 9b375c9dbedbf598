import { SECOND } from '@batchwatch/clock';
import { messageOf } from '@batchwatch/contracts';
import { z } from 'zod';

const ANSWER_WITHIN = 60 * SECOND;
const QUOTED_LENGTH = 300;

export interface Server {
  url: string;
  token?: string;
  username?: string;
  password?: string;
  /** Ends the requests that are under way. */
  signal?: AbortSignal;
}

export interface Call {
  method?: 'GET' | 'POST';
  path: string;
  parameters?: Record<string, string>;
}

export class DataFlowError extends Error {
  constructor(
    message: string,
    /** Undefined if no answer came, so that the request may or may not have been carried out. */
    readonly status?: number,
  ) {
    super(message);
  }
}

const complaint = z.object({ _embedded: z.object({ errors: z.array(z.object({ message: z.string() })) }) });

function headersOf({ token, username, password }: Server): Record<string, string> {
  const basic = username && `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
  const authorization = token ? `Bearer ${token}` : basic;
  return { accept: 'application/hal+json, application/json', ...(authorization && { authorization }) };
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function whyRefused(status: number, body: unknown): string {
  if (status === 401 || status === 403) return '. Check the login and its roles';
  if (status < 400) return '. Give the address that it redirects to, or a login';
  const message = complaint.safeParse(body).data?._embedded.errors[0]?.message;
  return message ? `: ${message.slice(0, QUOTED_LENGTH)}` : '';
}

/** One call, whose answer must have the given shape. A redirect is not followed, so the login goes nowhere else. */
export async function request<Answer>(
  server: Server,
  { method = 'GET', path, parameters }: Call,
  shape: z.ZodType<Answer>,
): Promise<Answer> {
  const url = new URL(server.url.replace(/\/+$/, '') + path);
  const form = new URLSearchParams(parameters);
  if (method !== 'POST') url.search = String(form);
  const timeout = AbortSignal.timeout(ANSWER_WITHIN);
  const { status, body } = await fetch(url, {
    method,
    headers: headersOf(server),
    body: method === 'POST' ? form : undefined,
    redirect: 'manual',
    signal: AbortSignal.any([server.signal ?? timeout, timeout]),
  })
    .then(async (response) => ({ status: response.status, body: jsonIn(await response.text()) }))
    .catch((error: Error) => {
      const why = timeout.aborted ? 'it took too long' : messageOf(error.cause ?? error) || error.message;
      throw new DataFlowError(`Data Flow did not answer ${method} ${path}: ${why}`);
    });
  const answered = `Data Flow answered ${method} ${path} with`;
  if (status >= 300) throw new DataFlowError(`${answered} ${status}${whyRefused(status, body)}`, status);
  const answer = shape.safeParse(body);
  if (answer.success) return answer.data;
  throw new DataFlowError(`${answered} something other than its API does. Check the address`, status);
}
