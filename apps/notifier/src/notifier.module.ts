import { ALL_SILENCES, type AlertAction, type Finding, type Incident, isNewer } from '@batchwatch/contracts';
import { type Batch, Consumes, Context, Entities, Errand, groupBy, pagesOf } from '@batchwatch/runtime';
import { Controller, Inject, Module } from '@nestjs/common';
import { channels } from './delivery/channels.ts';
import { PostOffice } from './delivery/post-office.ts';
import { testMail } from './delivery/test-mail.ts';
import { type FlapMessage, flappingAmong, flaps, isSwing, subjectKey } from './flapping.ts';
import { incidents } from './incidents/incidents.ts';
import { audiencesOf } from './incidents/missed.ts';
import type { IncidentMessage } from './incidents/state.ts';
import { placed } from './placing.ts';
import { type SilenceMessage, silenceList } from './silences.ts';
import { Watch } from './watch/watch.ts';
import { Windows } from './windows.ts';

@Controller()
class Notifier {
  private readonly review: Errand;

  constructor(
    @Inject(Context) private readonly context: Context,
    @Inject(incidents) private readonly incidents: Entities<unknown, IncidentMessage>,
    @Inject(flaps) private readonly flaps: Entities<unknown, FlapMessage>,
    @Inject(silenceList) private readonly silences: Entities<unknown, SilenceMessage>,
    @Inject(Windows) private readonly windows: Windows,
    @Inject(PostOffice) private readonly postOffice: PostOffice,
  ) {
    this.review = new Errand(context, 'review the open incidents', () => this.reviewAll());
  }

  onApplicationBootstrap(): void {
    this.context.onReload(() => void this.review.run());
    void this.review.run();
  }

  onModuleDestroy(): Promise<void> {
    return this.review.stop();
  }

  @Consumes('findings')
  async onFindings(batch: Batch): Promise<void> {
    const { context } = this;
    const items = batch.items('findings');
    const [findings, flapping, audiences] = await Promise.all([
      placed(withoutExplained(items), context),
      flappingAmong(items, context),
      audiencesOf(items, context.store),
      context.store.shared && this.windows.refresh(),
    ]);
    const consequences = items
      .filter(({ cause }) => cause?.episode)
      .map((finding) => ({ finding, heardOn: audiences.get(finding.episode) }));
    await this.incidents.apply([
      ...findings.map((finding) => ({
        key: finding.episode,
        message: { type: 'finding' as const, finding, isFlapping: flapping.has(finding.episode) },
      })),
      ...[...groupBy(consequences, ({ finding }) => finding.cause!.episode!)].map(([key, consequences]) => ({
        key,
        message: { type: 'consequences' as const, consequences },
      })),
    ]);
  }

  /** A change may be old by the time it arrives, so it only says which incident to read. */
  @Consumes('incidentChanges')
  async onChanges(batch: Batch): Promise<void> {
    const ids = new Set(
      batch
        .items('incidentChanges')
        .filter(isSwing)
        .map(({ id }) => id),
    );
    const records = await this.context.store.read<{ view: Incident }>('incidents', [...ids]);
    await this.flaps.apply(
      records
        .flatMap((record) => record?.value.view ?? [])
        .map((incident) => ({ key: subjectKey(incident.subject), message: { type: 'swing', incident } })),
    );
  }

  @Consumes('alertActions')
  async onActions(batch: Batch): Promise<void> {
    for (const action of batch.items('alertActions')) await this.act(action);
  }

  private async act(action: AlertAction): Promise<void> {
    if (action.type === 'test') return this.postOffice.post([testMail(action, this.context.config)]);
    if (action.type !== 'silence' && action.type !== 'lift')
      return this.incidents.apply([{ key: action.id, message: action }]);
    await this.silences.apply([{ key: ALL_SILENCES, message: action }]);
    await this.windows.refresh();
    await this.reviewAll();
  }

  /** What open incidents owe follows from the silences and the config. */
  private async reviewAll(): Promise<void> {
    for await (const page of pagesOf(this.context.store, 'incidents', { index: 'troubleAt' }))
      await this.incidents.apply(page.map(({ key }) => ({ key, message: { type: 'review' } })));
  }
}

/** A finding whose cause comes in the same batch need not be announced only to be merged. */
function withoutExplained(findings: Finding[]): Finding[] {
  const caused = new Map(findings.filter(({ cause }) => cause).map((finding) => [finding.episode, finding]));
  return findings.filter((finding) => !isNewer(caused.get(finding.episode) ?? finding, finding));
}

@Module({
  controllers: [Notifier],
  providers: [
    Windows,
    PostOffice,
    Watch,
    Entities.provider(incidents, [PostOffice, Windows]),
    Entities.provider(flaps),
    Entities.provider(silenceList),
    Entities.provider(channels),
  ],
})
export class NotifierModule {}
