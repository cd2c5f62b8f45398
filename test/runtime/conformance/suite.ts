import { describe } from 'vitest';
import { builds } from './builds.js';
import { commands } from './commands.js';
import { delivery } from './delivery.js';
import { deploys } from './deploys.js';
import { erasure } from './erasure.js';
import { gaps } from './gaps.js';
import type { MakeStore } from './harness.js';
import { pages } from './pages.js';
import { releases } from './releases.js';
import { rules } from './rules.js';
import { runaway } from './runaway.js';
import { schedules } from './schedules.js';
import { secrets } from './secrets.js';
import { senders } from './senders.js';
import { sizes } from './sizes.js';
import { seam } from './store.js';
import { taskShares } from './task-shares.js';
import { tasks } from './tasks.js';
import { tenants } from './tenants.js';
import { wrongClock } from './wrong-clock.js';

/** What every store must do. `makeStore` gives an empty one for each test. */
export function conformance(name: string, makeStore: MakeStore, propertyRuns = 2) {
  describe(name, () => {
    for (const part of [
      seam,
      commands,
      delivery,
      pages,
      tasks,
      releases,
      deploys,
      gaps,
      senders,
      rules,
      builds,
      sizes,
      secrets,
      schedules,
      taskShares,
      runaway,
      wrongClock,
      erasure,
    ])
      part(makeStore);
    tenants(makeStore, propertyRuns);
  });
}
