import { ServiceUnavailableException } from '@nestjs/common';

/** How long a sender is kept waiting before it is refused. It is a real sender, so this is real time on any clock. */
export const PATIENCE = 5000;

export class Overloaded extends ServiceUnavailableException {
  constructor(readonly why = 'The server is behind.') {
    super(`${why} Nothing was kept. Try again shortly.`);
  }
}
