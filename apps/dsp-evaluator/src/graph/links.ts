import type { Link } from '@batchwatch/contracts';
import { inputsFirst } from '@batchwatch/graph';

interface Joined {
  links: Link[];
  /** Inputs first. */
  order: string[];
  /** The declared links that were left out, each with the cycle that it would close. */
  refused: { link: Link; cycle: string[] }[];
}

const idOf = (from: string | undefined, to: string | undefined): string => `${from}\n${to}`;

/** Makes one graph without cycles. What was declared wins over what was observed. */
export function joinLinks(declared: Link[], observed: Link[]): Joined {
  const links = new Map<string, Link>();
  for (const link of declared)
    links.set(idOf(link.from, link.to), { ...links.get(idOf(link.from, link.to)), ...link });
  for (const link of observed)
    if (!links.has(idOf(link.from, link.to))) links.set(idOf(link.from, link.to), link);

  const refused: Joined['refused'] = [];
  for (;;) {
    const count = links.size;
    const order = inputsFirst([...links.values()], (link, spell) => {
      const cycle = link.observed ? [link.to, link.from] : spell();
      const ids = cycle.slice(1).map((from, index) => idOf(from, cycle[index]));
      if (!ids.every((id) => links.has(id))) return;
      const weakest = ids.find((id) => links.get(id)?.observed);
      links.delete(weakest ?? idOf(link.from, link.to));
      if (!weakest) refused.push({ link, cycle });
    });
    if (links.size === count) return { links: [...links.values()], order, refused };
  }
}
