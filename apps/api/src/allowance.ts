import { Overloaded } from './overloaded.ts';

/** A request that holds no more than this is never refused for what others hold. */
const MODEST = 256 * 1024;

/** Says how many bytes a request holds in memory now. Throws `Overloaded` if there is no room for them. */
export type Hold = (bytes: number) => void;

/** The memory that the requests of one route share. */
export class Allowance {
  private used = 0;

  constructor(private readonly limit: number) {}

  async share<Result>(work: (hold: Hold) => Promise<Result>): Promise<Result> {
    let held = 0;
    try {
      return await work((bytes) => {
        if (bytes > Math.max(held, MODEST) && this.used - held + bytes > this.limit)
          throw new Overloaded('Too many large requests are being read at once.');
        this.used += bytes - held;
        held = bytes;
      });
    } finally {
      this.used -= held;
    }
  }
}
