import { DAY, HOUR, MINUTE, SECOND } from '@batchwatch/clock';

/** How long each task usually takes, and how many rows it moves. The config has the graphs and schedules. */
export const USUAL: Record<string, [duration: number, rows: number]> = {
  'ttd-advertiser': [6 * MINUTE, 1840],
  'ttd-insertion-order': [11 * MINUTE, 26_300],
  'ttd-campaign-lookups': [4 * MINUTE, 9100],
  'ttd-raw-stats': [42 * MINUTE, 18_400_000],
  'ttd-placement-stats': [24 * MINUTE, 612_000],
  'dv-download': [35 * MINUTE, 11_200_000],
  'dv-lookups': [7 * MINUTE, 14_500],
  'dv-stats': [48 * MINUTE, 11_200_000],
  'dv-report': [16 * MINUTE, 388_000],
  'apn-advertisers': [5 * MINUTE, 960],
  'apn-orders': [9 * MINUTE, 12_700],
  'apn-stats': [27 * MINUTE, 5_300_000],
  'apn-report': [12 * MINUTE, 174_000],
  'pacing-spend': [9 * SECOND, 4200],
  'pacing-report': [6 * SECOND, 310],
};

/** The pipelines whose tasks the demo plays, and how far back their history goes. */
export const HISTORY: Record<string, number> = {
  TTD: 21 * DAY,
  DV360: 21 * DAY,
  APN: 14 * DAY,
  'Live pacing': 9 * MINUTE,
};

/** A bad run of a task, in the rounds that are due within a time from the demo's start. */
interface Mishap {
  task: string;
  due: [after: number, until: number];
  /** What the run's end reports. */
  end: object;
  /** How long until somebody runs it again. Left out, nobody does. */
  rerunAfter?: number;
}

const failure = (message: string): object => ({ status: 'failed', exitCode: 1, message });

/** It is broken when the demo starts, at any time of day, and stays so for the next hours. */
export const CULPRIT = 'ttd-insertion-order';

export const MISHAPS: Mishap[] = [
  {
    task: CULPRIT,
    due: [-DAY - 15 * MINUTE, 3 * HOUR],
    end: {
      exitCode: 0,
      message:
        'fetch-orders: 26,412 rows\nload-orders: ERROR: value too long for type character varying(64)\nTask ended with exit code 0',
      jobs: [
        { name: 'fetch-orders', status: 'COMPLETED' },
        { name: 'load-orders', status: 'FAILED' },
      ],
    },
  },
  {
    task: 'ttd-raw-stats',
    due: [-14 * DAY, -13 * DAY],
    end: failure('The report is not ready yet: HTTP 404 from the download link'),
    rerunAfter: 20 * MINUTE,
  },
  {
    task: 'dv-download',
    due: [-9 * DAY, -8 * DAY],
    end: failure('HTTP 429: the daily quota of report queries is used up'),
    rerunAfter: 2 * HOUR,
  },
  {
    task: 'apn-stats',
    due: [-4 * DAY, -3.5 * DAY],
    end: failure('The connection to the warehouse was reset'),
    rerunAfter: 8 * MINUTE,
  },
  {
    task: 'pacing-spend',
    due: [5 * SECOND, 35 * SECOND],
    end: failure('The spend feed did not answer within 5 s'),
  },
];
