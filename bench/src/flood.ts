import { connect } from 'node:net';
import { range } from './benchmark.ts';

const CONNECTIONS = 64;

export interface Call {
  path: string;
  /** With one, the call is a POST. */
  body?: string;
}

function isWhole(answer: string): boolean {
  const head = answer.indexOf('\r\n\r\n');
  return head > 0 && answer.length >= head + 4 + Number(/content-length: (\d+)/i.exec(answer)?.[1] ?? 0);
}

/** Each connection waits for one answer before its next call. Bare sockets leave the CPU to the server. */
export async function flood(
  url: string,
  count: number,
  callOf: (index: number) => Call,
  keepAlive = true,
): Promise<void> {
  const { hostname, host, port } = new URL(url);
  const headers = `Host: ${host}\r\n${keepAlive ? '' : 'Connection: close\r\n'}`;
  const textOf = ({ path, body }: Call): string =>
    body
      ? `POST ${path} HTTP/1.1\r\n${headers}Content-Length: ${body.length}\r\n\r\n${body}`
      : `GET ${path} HTTP/1.1\r\n${headers}\r\n`;
  let sent = 0;
  const caller = (resolve: () => void, reject: (error: Error) => void): void => {
    const socket = connect(Number(port), hostname).setEncoding('latin1').on('error', reject);
    let answer = '';
    const next = (): void => {
      answer = '';
      if (sent < count) socket.write(textOf(callOf(sent++)));
      else socket.end(resolve);
    };
    socket.on('connect', next).on('data', (chunk: string) => {
      answer += chunk;
      if (!isWhole(answer)) return;
      if (/^HTTP\S+ [^2]/.test(answer)) reject(new Error(answer));
      else if (/connection: close/i.test(answer)) caller(resolve, reject);
      else next();
    });
  };
  await Promise.all(range(CONNECTIONS).map(() => new Promise<void>(caller)));
}
