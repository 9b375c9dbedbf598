import { randomBytes } from 'node:crypto';
import { rm, stat, statfs, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const MB = 2 ** 20;
/** For the work that is already accepted: the bus's backlog, and a checkpoint of the warehouse. */
const RESERVE = 256 * MB;
/** A file that we give up when something else fills the disk, so that the alert can still be written. */
const SPARE = { name: 'spare-room', bytes: 8 * MB, slice: MB };

export interface Room {
  free: number;
  /** With less than this free, the disk counts as full. */
  reserve: number;
}

export async function roomIn(folder: string): Promise<Room> {
  const { bavail, blocks, bsize } = await statfs(folder);
  // Some network file systems report no size at all, and so get no reserve.
  return { free: bavail * bsize, reserve: Math.min(RESERVE, (blocks * bsize) / 4) };
}

/** Whether there is so much room that taking events again will not fill it at once. */
export const isAmple = ({ free, reserve }: Room): boolean =>
  free >= reserve + Math.min(reserve, 2 * SPARE.bytes);

const spareIn = (folder: string): string => join(folder, SPARE.name);

async function spareBytes(folder: string): Promise<number> {
  return (await stat(spareIn(folder)).catch(() => undefined))?.size ?? 0;
}

export async function keepSpare(folder: string): Promise<void> {
  // Random, or a file system that compresses would set nothing aside.
  if ((await spareBytes(folder)) !== SPARE.bytes) await writeFile(spareIn(folder), randomBytes(SPARE.bytes));
}

/** Whatever fills the disk takes the spare room too, so it goes in slices, and only when no other is left. */
export async function giveUpSlice(folder: string, { free }: Room): Promise<boolean> {
  const bytes = free < SPARE.slice / 2 ? await spareBytes(folder) : 0;
  if (bytes > 0) await truncate(spareIn(folder), Math.max(bytes - SPARE.slice, 0));
  return bytes > 0;
}

/** Lets the ports open on a full disk. */
export async function makeRoom(folder: string): Promise<void> {
  const { free, reserve } = await roomIn(folder);
  if (free < reserve) await rm(spareIn(folder), { force: true });
}
