export { type Clock, systemClock } from './clock.ts';
export {
  DAY,
  HOUR,
  MINUTE,
  SECOND,
  formatDuration,
  isoTime,
  moment,
  parseDuration,
  zonedTime,
} from './time.ts';
export { VirtualClock } from './virtual-clock.ts';
export { parseTime } from './parse-time.ts';
