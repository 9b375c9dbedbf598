import { scaleLinear, type ScaleTime, scaleTime, scaleUtc } from 'd3-scale';
import { type ReactNode, useRef } from 'react';
import { clock, clockWithSeconds, day, DAY, isUtc, MINUTE } from './format.ts';
import { useWidth } from './width.ts';

const HEIGHT = 190;
const MARGIN = { top: 12, right: 24, bottom: 24, left: 56 };

export const timeScale = (from: number, until: number): ScaleTime<number, number> =>
  (isUtc() ? scaleUtc() : scaleTime()).domain([from, until]);

export function timeTicks(from: number, until: number, wanted: number): { at: number; text: string }[] {
  const times = timeScale(from, until)
    .ticks(wanted)
    .map(Number)
    .filter((at) => at % 1000 === 0);
  const step = (times[1] ?? until) - (times[0] ?? from);
  const format = step < MINUTE ? clockWithSeconds : clock;
  // Every second day starts anew each month, which would put the 31st against the 1st.
  const spaced = times.filter(
    (at, place) => (times[place + 1] ?? Infinity) - at > (until - from) / times.length / 1.6,
  );
  return spaced.map((at) => ({
    at,
    text: step > DAY * 0.9 || format(at) === '00:00' ? day(at) : format(at),
  }));
}

export type Scale = (value: number) => number;

interface Props {
  label: string;
  times: [number, number];
  values: [number, number];
  /** Values are labelled at round numbers of this. */
  unit?: number;
  format: (value: number) => string;
  children: (x: Scale, y: Scale) => ReactNode;
}

/** Axes of time and value, as wide as there is room. */
export function Chart({ label, times, values, unit = 1, format, children }: Props): ReactNode {
  const frame = useRef<SVGSVGElement>(null);
  const width = useWidth(frame);
  const x = timeScale(...times).range([MARGIN.left + 8, width - MARGIN.right]);
  const units = scaleLinear([values[0] / unit, values[1] / unit], [HEIGHT - MARGIN.bottom, MARGIN.top]).nice(
    4,
  );
  const y: Scale = (value) => units(value / unit);
  return (
    <svg ref={frame} className="chart" height={HEIGHT} role="img" aria-label={label}>
      {width > 0 && (
        <>
          {units.ticks(4).map((tick) => (
            <g key={tick} transform={`translate(0 ${units(tick)})`}>
              <line className="grid" x1={MARGIN.left} x2={width} />
              <text x={MARGIN.left - 8} dy="0.32em" textAnchor="end">
                {format(tick * unit)}
              </text>
            </g>
          ))}
          {timeTicks(...times, Math.max(2, width / 130)).map(({ at, text }) => (
            <text key={at} x={x(at)} y={HEIGHT - 4} textAnchor="middle">
              {text}
            </text>
          ))}
          {children(x, y)}
        </>
      )}
    </svg>
  );
}

/** The unit in which an axis of durations up to this length has round labels. */
export const unitFor = (longest: number): number =>
  [60 * MINUTE, MINUTE, 1000].find((unit) => longest >= 4 * unit) ?? 1;
