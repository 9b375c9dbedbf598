import { DAY, SECOND } from '@batchwatch/clock';
import { InputError } from '@batchwatch/contracts';
import { Memo } from './memo.ts';

/** `Intl` takes these, and means Dhaka by `BST` and Anchorage by `AST`. */
const AMBIGUOUS = /^(ACT|ART|AST|BST|CST|ECT|IST|NST|SST)$/i;
const FIX = 'Use a name such as Europe/Berlin or UTC';

/** A time zone. A wall time is what its clocks show, counted in milliseconds as if it were UTC. */
export class Zone {
  private readonly format: Intl.DateTimeFormat | undefined;
  /** `Intl` is slow, so it is asked once for each day, and more only where the offset changes. */
  private readonly dayOffsets = new Memo<number, number>(2000);
  private readonly changes = new Memo<number, number>(200);

  constructor(timeZone: string) {
    if (timeZone === 'UTC') return;
    if (AMBIGUOUS.test(timeZone))
      throw new InputError(`\`${timeZone}\` stands for several time zones. ${FIX}`);
    try {
      this.format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    } catch {
      throw new InputError(`\`${timeZone}\` is not a time zone. ${FIX}`);
    }
  }

  offsetAt(time: number): number {
    if (!this.format) return 0;
    const day = Math.floor(time / DAY);
    const before = this.dayOffsets.get(day, this.offsetOnDay);
    const after = this.dayOffsets.get(day + 1, this.offsetOnDay);
    return before === after || time < this.changes.get(day, this.changeOnDay) ? before : after;
  }

  /** When the clocks show this time: once, or at a clock change twice or never. The earliest is first. */
  instantsOf(wall: number): number[] {
    const before = this.offsetAt(wall - DAY);
    const after = this.offsetAt(wall + DAY);
    if (before === after) return [wall - before];
    return [wall - before, wall - after].filter((time) => time + this.offsetAt(time) === wall);
  }

  private readonly offsetOnDay = (day: number): number => this.lookUp(day * DAY);

  private readonly changeOnDay = (day: number): number => {
    let [early, late] = [day * DAY, (day + 1) * DAY];
    const before = this.lookUp(early);
    while (late - early > 1) {
      const middle = Math.floor((early + late) / 2);
      if (this.lookUp(middle) === before) early = middle;
      else late = middle;
    }
    return late;
  };

  private lookUp(time: number): number {
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      /GMT([+-])(\d+):(\d+):?(\d+)?/.exec(this.format?.format(time) ?? '') ?? [];
    return (
      (sign === '-' ? -SECOND : SECOND) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds))
    );
  }
}

const zones = new Memo<string, Zone>(1000);

export const zoneNamed = (name: string): Zone => zones.get(name, () => new Zone(name));
