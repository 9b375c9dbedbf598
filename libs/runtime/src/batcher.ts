import { setImmediate as nextTurn } from 'node:timers/promises';

const GATHERING_TURNS = 3;

interface Request<In, Out> {
  input: In;
  resolve: (output: Out) => void;
  reject: (error: unknown) => void;
}

/** Turns many small calls into few large ones: whatever is asked while the work is busy goes together next. */
export class Batcher<In, Out> {
  private waiting: Request<In, Out>[] = [];
  private running = 0;
  private scheduled = false;

  constructor(
    private readonly work: (inputs: In[]) => Promise<Out[] | void>,
    private readonly concurrency = 1,
  ) {}

  add(input: In): Promise<Out> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ input, resolve, reject });
      this.schedule();
    });
  }

  private schedule(): void {
    if (this.scheduled || this.running >= this.concurrency || this.waiting.length === 0) return;
    this.scheduled = true;
    setImmediate(() => void this.run());
  }

  /** Callers that were answered a moment ago are about to ask again, so a crowd gets time to gather. */
  private async gather(): Promise<void> {
    for (let seen = 1, turns = 0; this.waiting.length > seen && turns < GATHERING_TURNS; turns++) {
      seen = this.waiting.length;
      await nextTurn();
    }
  }

  private async run(): Promise<void> {
    await this.gather();
    const requests = this.waiting;
    this.waiting = [];
    this.scheduled = false;
    this.running++;
    try {
      const outputs = await this.work(requests.map(({ input }) => input));
      requests.forEach(({ resolve }, index) => resolve(outputs?.[index] as Out));
    } catch (error) {
      for (const { reject } of requests) reject(error);
    }
    this.running--;
    this.schedule();
  }
}
