import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from '@dagrejs/dagre';
import { curveBasis, line } from 'd3-shape';
import type { Shape } from '../api/answers.ts';

const LETTER = 7.2;

export interface Layout {
  width: number;
  height: number;
  boxes: { name: string; left: number; top: number; width: number; height: number }[];
  arrows: {
    from: string;
    to: string;
    path: string;
    isLoose: boolean;
    label?: { text: string; x: number; y: number };
  }[];
}

const curve = line<{ x: number; y: number }>(
  ({ x }) => x,
  ({ y }) => y,
).curve(curveBasis);

/** Inputs come first: to the left, or with `isTall` at the top. */
export function layOut({ tasks, links, transitions }: Shape, isTall: boolean): Layout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ rankdir: isTall ? 'TB' : 'LR', nodesep: 18, edgesep: 12, ranksep: isTall ? 56 : 64 });
  // `$END` and `$FAIL` are targets of transitions, and no tasks.
  const names = [...new Set([...tasks, ...transitions.map(({ to }) => to)])];
  // The layout keeps its nodes in plain objects, where a name such as `constructor` would go wrong.
  const ids = new Map(names.map((name, place) => [name, `n${place}`]));
  const longest = Math.max(0, ...names.map(({ length }) => length));
  const onOneLine = Math.max(150, 52 + LETTER * longest);
  const width = Math.min(onOneLine, isTall ? 160 : 240);
  const height = width < onOneLine ? 68 : 52;
  for (const id of ids.values()) graph.setNode(id, { width, height });

  const edges = [
    ...links.map(({ from, to, lookup, conditional }) => ({
      from,
      to,
      isLoose: Boolean(lookup ?? conditional),
      text: '',
    })),
    ...transitions.map(({ from, to, on }) => ({ from, to, isLoose: true, text: on })),
  ].map((edge, place) => ({
    ...edge,
    key: { v: ids.get(edge.from)!, w: ids.get(edge.to)!, name: `e${place}` },
  }));
  for (const { key, text } of edges)
    graph.setEdge(key, text ? { width: LETTER * text.length, height: 14, labelpos: 'c' } : {});
  layout(graph);

  /** The middle of the side at which arrows leave (1) or arrive (-1), or a little way out from it. */
  function port(id: string, side: 1 | -1, out = 0): { x: number; y: number } {
    const { x = 0, y = 0 } = graph.node(id);
    return isTall ? { x, y: y + side * (height / 2 + out) } : { x: x + side * (width / 2 + out), y };
  }
  const size = graph.graph();
  return {
    width: size.width ?? 0,
    height: size.height ?? 0,
    boxes: [...ids].map(([name, id]) => {
      const { x = 0, y = 0 } = graph.node(id);
      return { name, left: x - width / 2, top: y - height / 2, width, height };
    }),
    arrows: edges.map(({ key, text, ...edge }) => {
      const { points = [], x = 0, y = 0 } = graph.edge(key);
      const between = points.length > 3 || text ? points.slice(1, -1) : [];
      const path =
        curve([port(key.v, 1), port(key.v, 1, 24), ...between, port(key.w, -1, 30), port(key.w, -1, 2)]) ??
        '';
      return { ...edge, path, label: text ? { text, x, y } : undefined };
    }),
  };
}
