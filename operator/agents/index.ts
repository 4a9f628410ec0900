import type { Provider } from '../../crds/target.ts';
import type { Agent } from './agent.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';

/** The providers that can run. */
export const AGENTS: Partial<Record<Provider, Agent>> = { claude, codex };
