import type { Config, SubscriptionMapping } from '@batchwatch/config';
import { InputError } from '@batchwatch/contracts';
import { type Event, readEvent } from './event.ts';
import { type Fields, fieldsOf, isAbsent, plain } from './fields.ts';
import { parseJson } from './json.ts';

/** A producer's message, in the producer's own shape. */
export interface Message {
  data: Buffer;
  attributes: Record<string, string>;
}

export type Mapping = Omit<SubscriptionMapping, 'name' | 'match'>;
type Paths = Partial<Record<string, string>>;
type Body = Record<string, unknown>;

const ATTRIBUTES = 'attributes.';

/**
 * Calls `take` with each log entry in a message. If some cannot be read, the rest are still taken
 * and the first fault is thrown at the end.
 */
export function readRecords(
  message: Message,
  mapping: Mapping,
  source: string,
  take: (event: Event) => void,
): void {
  let fault: Error | undefined;
  for (const body of bodiesOf(message)) {
    const fields = fieldsIn(body, message.attributes, mapping.fields);
    if (mapping.source || isAbsent(fields.source)) fields.source = mapping.source ?? source;
    const contacts = contactsIn(body, mapping.contacts);
    const entries = contacts?.map((contact) => withContact(fields, contact, mapping.fields)) ?? [fields];
    for (const entry of entries) {
      try {
        if (contacts && isAbsent(entry.contactId))
          throw new InputError('an element of the contacts has no contactId');
        entry.type = 'record';
        entry.status = statusOf(entry.status, mapping);
        take(readEvent(entry));
      } catch (error) {
        fault ??= error as Error;
      }
    }
  }
  if (fault) throw fault;
}

export function readTriggers(message: Message, paths: Config['batches']['trigger']['fields']): Event[] {
  return bodiesOf(message).map((body) =>
    readEvent({ ...fieldsIn(body, message.attributes, paths), type: 'batch' }),
  );
}

export function readTaskReports(message: Message): Event[] {
  return bodiesOf(message).map((body) =>
    readEvent({ ...fieldsIn(body, message.attributes, {}), type: 'task' }),
  );
}

function bodiesOf({ data, attributes }: Message): Body[] {
  const text = data.toString().trim();
  // A body in some other encoding is no obstacle when the attributes say it all.
  if (!/^[[{]/.test(text) && Object.keys(attributes).length > 0) return [{}];
  const bodies = [parseJson(text)].flat();
  if (!bodies.every(isObject)) throw new InputError('the body is not a JSON object or an array of objects');
  return bodies;
}

const isObject = (value: unknown): value is Body => typeof value === 'object' && value !== null;

function fieldsIn(body: Body, attributes: Message['attributes'], paths: Paths): Fields & Body {
  const fields: Fields & Body = { ...fieldsOf(attributes), ...fieldsOf(body), receivedAt: undefined };
  for (const [field, path = ''] of Object.entries(paths)) {
    const inAttributes = path.startsWith(ATTRIBUTES) ? attributes[path.slice(ATTRIBUTES.length)] : undefined;
    fields[field] = inAttributes ?? valueAt(body, path);
  }
  return fields;
}

function contactsIn(body: Body, path: string | undefined): unknown[] | undefined {
  const contacts = path ? valueAt(body, path) : (body.contactIds ?? body.contact_ids);
  if (Array.isArray(contacts) || (!path && contacts == null)) return contacts ?? undefined;
  throw new InputError(`${path ?? 'contactIds'} is not an array of contacts`);
}

function withContact(fields: Fields, contact: unknown, paths: Paths): Fields {
  if (!isObject(contact)) return { ...fields, contactId: contact };
  const own = Object.entries(fieldsIn(contact, {}, paths)).filter(([, value]) => value !== undefined);
  return { ...fields, contactId: undefined, ...Object.fromEntries(own) };
}

function valueAt(body: Body, path: string): unknown {
  const steps = path.split(/[.[\]]+/).filter(Boolean);
  return steps.reduce<unknown>(
    (value, step) => (isObject(value) && Object.hasOwn(value, step) ? value[step] : undefined),
    body,
  );
}

/** Once the config lists the outcome values, any other value is a stage entry. */
function statusOf(value: unknown, { status, outcomes }: Mapping): unknown {
  if (status || !outcomes) return status ?? value;
  if (isObject(value)) return undefined;
  const isAmong = (values: unknown[]): boolean =>
    values.some((known) => plain(String(known)) === plain(String(value)));
  return isAmong(outcomes.sent) ? 'sent' : isAmong(outcomes.notSent) ? 'not_sent' : undefined;
}
