import { type ReactNode, useEffect, useId, useMemo, useRef, useState } from 'react';
import type { Shape } from '../api/answers.ts';
import { cell, useCell } from '../shell/cell.ts';
import { Search } from '../ui/filters.tsx';
import { count } from '../ui/format.ts';
import type { Look } from '../ui/looks.ts';
import { useWidth } from '../ui/width.ts';
import { layOut } from './graph-layout.ts';
import { neighbourhood } from './neighbourhood.ts';

export interface Node {
  look: Look;
  href: string;
  /** Stands in for the look's label. */
  detail?: string;
  title?: string;
  isCause?: boolean;
}

interface Props {
  shape: Shape;
  /** Left out, or without an answer, a task is a plain box. */
  nodeOf?: (task: string) => Node | undefined;
  /** The tasks that matter most, for a graph that is too large to show whole. */
  centres?: string[];
  criticalPath?: string[];
  isTall?: boolean;
}

/** A graph that would have to shrink more than this to fit is scrolled instead. */
const SMALLEST_ZOOM = 0.65;

const narrow = matchMedia('(width < 720px)');
const isNarrow = cell(narrow.matches);
narrow.addEventListener('change', ({ matches }) => isNarrow.set(matches));

export function Graph({ shape, nodeOf, centres = [], criticalPath = [], ...wish }: Props): ReactNode {
  const isTall = useCell(isNarrow) || Boolean(wish.isTall);
  const [search, setSearch] = useState('');
  const wanted = search.trim().toLowerCase();
  const found = wanted
    ? shape.tasks.filter((task) => task.toLowerCase().includes(wanted)).sort((a, b) => a.length - b.length)
    : [];
  const part = neighbourhood(shape, [...found, ...centres]);
  // States change all the time and the shape hardly ever, so it is laid out only when it differs.
  const text = JSON.stringify(part);
  const { width, height, boxes, arrows } = useMemo(
    () => layOut(JSON.parse(text) as Shape, isTall),
    [text, isTall],
  );

  const canvas = useRef<HTMLDivElement>(null);
  const fit = Math.floor(useWidth(canvas)) / width;
  const zoom = fit >= SMALLEST_ZOOM ? Math.min(fit, 1) : 1;
  const centre = boxes.find(({ name }) => name === (found[0] ?? centres[0]));
  const [centreX, centreY] = centre
    ? [centre.left + centre.width / 2, centre.top]
    : [isTall ? width / 2 : 0, 0];
  useEffect(() => {
    const { clientWidth = 0, clientHeight = 0 } = canvas.current ?? {};
    canvas.current?.scrollTo(zoom * centreX - clientWidth / 2, zoom * centreY - clientHeight / 2);
  }, [centreX, centreY, zoom]);

  const head = useId();
  const isCritical = (from: string, to: string): boolean =>
    criticalPath.includes(from) && criticalPath[criticalPath.indexOf(from) + 1] === to;
  return (
    <div className="card">
      {part !== shape && (
        <div className="spread toolbar">
          <Search label="Find a task" value={search} onChange={setSearch} />
          <span className="quiet" role="status">
            {wanted && found.length === 0
              ? 'No task matches'
              : `Showing ${count(part.tasks.length)} of ${count(shape.tasks.length)} tasks`}
          </span>
        </div>
      )}
      <div ref={canvas} className="canvas" tabIndex={0} role="group" aria-label="Graph of tasks">
        <div className="graph" style={{ width, height, zoom }}>
          <svg aria-hidden>
            <marker
              id={head}
              markerUnits="userSpaceOnUse"
              markerWidth={7}
              markerHeight={8}
              refX={6}
              refY={4}
              orient="auto"
            >
              <path d="M0 0l7 4-7 4z" />
            </marker>
            {arrows.map(({ from, to, path, isLoose, label }, place) => (
              <g key={place}>
                <path
                  className={`edge ${isLoose ? 'loose' : ''} ${isCritical(from, to) ? 'critical' : ''}`}
                  d={path}
                  markerEnd={`url(#${head})`}
                />
                {label && (
                  <text x={label.x} y={label.y} dy="0.32em" textAnchor="middle">
                    {label.text}
                  </text>
                )}
              </g>
            ))}
          </svg>
          {boxes.map(({ name, ...place }) => {
            const node = nodeOf?.(name);
            const needs = arrows.flatMap(({ from, to }) => (to === name ? from : []));
            const Box = node ? 'a' : 'div';
            return (
              <Box
                key={name}
                href={node?.href}
                className={`node ${node?.look.tone ?? 'idle'} ${node?.isCause ? 'cause' : ''} ${name === found[0] ? 'found' : ''}`}
                style={place}
                title={[name, node?.title].filter(Boolean).join('\n')}
              >
                {node && <node.look.icon aria-hidden />}
                <div>
                  <span>{name}</span>
                  {node && <small>{node.detail ?? node.look.label}</small>}
                </div>
                {node?.isCause && <em>Cause</em>}
                {needs.length > 0 && <span className="unseen">After {needs.join(', ')}</span>}
              </Box>
            );
          })}
        </div>
      </div>
    </div>
  );
}
