import type { EntryOf } from '../cassette/schema.ts'

/**
 * The state of a test that is partly replayed and partly recorded.
 *
 * ```text
 *        run-found              divergence           recording-started
 * idle ------------> replaying ------------> diverged -----------------> recording
 *   `------------------------------- run-missing ---------------------------^
 * ```
 *
 * `run-ended` returns to `idle` from every phase.
 */
export type HealingState = { customAgent: CustomAgentPhase } & (
  | { phase: 'idle' }
  | { phase: 'replaying' | 'diverged' | 'recording'; run: EntryOf<'run'> }
)

/** A custom agent loop keeps its own history, so it can start recording only before its first reply. */
export type CustomAgentPhase = 'not-started' | 'replaying' | 'recording'

export type HealingEvent =
  | { type: 'run-found' | 'run-missing'; run: EntryOf<'run'> }
  | {
      type:
        | 'divergence'
        | 'recording-started'
        | 'run-ended'
        | 'custom-agent-reply-received'
        | 'custom-agent-invalidated'
    }

export const INITIAL_HEALING_STATE: HealingState = { phase: 'idle', customAgent: 'not-started' }

/** Throws if `event` can't occur in the phase of `state`, which is a bug in the caller. */
export function applyHealingEvent(state: HealingState, event: HealingEvent): HealingState {
  const { phase, customAgent } = state
  if (event.type === 'run-ended') return { phase: 'idle', customAgent }
  if (event.type === 'custom-agent-invalidated') return { ...state, customAgent: 'recording' }
  if (phase === 'idle' && event.type === 'custom-agent-reply-received')
    return { phase, customAgent: customAgent === 'not-started' ? 'replaying' : customAgent }
  if (phase === 'idle' && event.type === 'run-found')
    return { phase: 'replaying', run: event.run, customAgent }
  if (phase === 'idle' && event.type === 'run-missing') return startRecording(event.run, customAgent)
  if (phase === 'replaying' && event.type === 'divergence') return { ...state, phase: 'diverged' }
  if (phase === 'diverged' && event.type === 'recording-started')
    return startRecording(state.run, customAgent)
  throw new Error(`The healing event "${event.type}" is invalid in the phase "${phase}".`)
}

/** A custom agent's recorded requests refer to steps by index, and a newly recorded task shifts those indices. */
function startRecording(run: EntryOf<'run'>, customAgent: CustomAgentPhase): HealingState {
  return { phase: 'recording', run, customAgent: run.kind === 'task' ? 'recording' : customAgent }
}

/** Whether the next request, step or screen check is recorded, and not replayed. */
export function isRecording({ phase, customAgent }: HealingState): boolean {
  return phase === 'idle' ? customAgent === 'recording' : phase === 'recording'
}

export interface DivergenceFacts {
  /** Whether the entries that are being replayed may be overwritten. */
  mayOverwrite: boolean
  /** Whether the screen differs, and not a request or a tool's result. */
  isVisual: boolean
  /** The type of the entry that did not replay. */
  entryType: string | undefined
}

export type Recovery =
  /** The divergence fails the test. */
  | 'fail'
  /** The test fails, because its custom agent has already received a recorded reply. */
  | 'fail-custom-agent'
  | 'record-custom-agent'
  /** A check or an extraction is asked again about the changed screen. */
  | 'ask-again'
  /** A new conversation finishes the run. A model can't join a recorded one, since its thinking is signed. */
  | 'hand-over'

export function chooseRecovery(
  state: HealingState,
  { mayOverwrite, isVisual, entryType }: DivergenceFacts,
): Recovery {
  if (state.phase === 'idle') {
    // A custom agent's changed request counts as a missing recording, like a changed task of agent.run.
    if (isVisual && !mayOverwrite) return 'fail'
    return state.customAgent === 'replaying' ? 'fail-custom-agent' : 'record-custom-agent'
  }
  if (!mayOverwrite) return 'fail'
  return state.run.kind !== 'task' && entryType === 'screen' ? 'ask-again' : 'hand-over'
}
