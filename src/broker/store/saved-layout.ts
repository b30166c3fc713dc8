import * as z from 'zod';
import type { Collection } from './collection';
import type { Store } from './store';

const Layout = z.json();
type Layout = z.infer<typeof Layout>;

/** The arrangement of the panes, whose fields only the TUI reads. */
export class SavedLayout {
  current: Layout;
  private readonly files: Collection<Layout>;

  constructor(store: Store) {
    this.files = store.collection('layouts', Layout);
    this.current = this.files.load().get('default') ?? null;
  }

  async set(layout: Layout): Promise<void> {
    await this.files.propose('default', layout);
    this.current = layout;
  }
}
