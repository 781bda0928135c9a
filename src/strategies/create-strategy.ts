import { hasCassette, readCassette, type Cassette } from '../cassette/cassette.ts'
import type { SharedTaskStore } from '../cassette/shared-task-store.ts'
import { checkWritable, type PendingStore } from '../cassette/store.ts'
import { CassetteWriter } from '../cassette/writer.ts'
import { isVariableEnabled } from '../core/env-flags.ts'
import type { Mode } from '../core/mode.ts'
import { AcceptStrategy } from './accept.ts'
import { readCassetteOrConflictSide } from './conflicted-cassette.ts'
import { HealStrategy } from './heal.ts'
import { RecordStrategy } from './record.ts'
import { ReplayStrategy } from './replay.ts'
import { CassetteEditor } from './cassette-editor.ts'
import { SharingStrategy } from './sharing/sharing-strategy.ts'
import type { CassetteStrategy, StrategyContext } from './strategy.ts'

/** The call that found no cassette: one of the built-in agent, a request of a custom agent, or a use of the screen. */
export type MissingCassetteCaller = 'agent' | 'custom-agent' | 'screen'

/** Where one test's recordings are. */
export interface CassetteLocation {
  /** The names of the test's suites, then its own. */
  test: string[]
  directory: string
  pending: PendingStore
  /** The tasks that other tests of the run record, unless this test records all of its own. */
  sharedTasks?: SharedTaskStore
  /** The process that will promote a new recording. */
  ownerPid: number
  /** Creates the error for a missing cassette. */
  createMissingError(caller: MissingCassetteCaller): Error
}

/** Creates the strategy that implements `mode`. */
export function createStrategy(
  mode: Mode,
  location: CassetteLocation,
  context: StrategyContext,
): CassetteStrategy {
  if (mode === 'replay' || mode === 'calibrate') return createReplayStrategy(location, context)
  // Drift replays nothing, so the check for unused entries does not apply.
  if (mode === 'drift') return disableClose(createReplayStrategy(location, context))
  const { directory, pending } = location
  const previous = readPreviousCassette(mode, directory, context)
  const recorder = new RecordStrategy(context, location.test, {
    begin() {
      checkWritable(directory)
      const writer = new CassetteWriter(pending.allocateDirectory(location.ownerPid))
      if (previous) writer.reuseImages(previous)
      return writer
    },
    discard: (pendingDirectory) => pending.discard(pendingDirectory),
  })
  const sharing = location.sharedTasks && new SharingStrategy(recorder, context, location.sharedTasks)
  const createEditor = () => new CassetteEditor(previous, recorder, context)
  if (mode === 'accept')
    return previous
      ? new AcceptStrategy(createEditor(), context, {
          rechecksAnswers: isVariableEnabled(process.env.CUA_RECHECK),
        })
      : createReplayStrategy(location, context)
  if (mode === 'heal' && previous)
    return new HealStrategy(createEditor(), context, { overwritesStored: true }, sharing)
  if (mode === 'missing')
    return new HealStrategy(
      createEditor(),
      context,
      {
        overwritesStored: false,
        pending: tryReadCassette(pending.findLatest()),
      },
      sharing,
    )
  // Starts eagerly, so that a test that no longer records anything removes its previous cassette.
  if (mode === 'record' && hasCassette(directory)) recorder.begin()
  return sharing ?? recorder
}

function readPreviousCassette(mode: Mode, directory: string, context: StrategyContext): Cassette | undefined {
  if (mode === 'record') return tryReadCassette(directory)
  if (!hasCassette(directory)) return undefined
  return mode === 'accept' ? readCassetteOrConflictSide(directory, context) : readCassette(directory)
}

/** Reads an optional cassette. Returns undefined if it is missing or corrupt. */
export function tryReadCassette(directory: string | undefined): Cassette | undefined {
  try {
    return directory === undefined ? undefined : readCassette(directory)
  } catch {
    return undefined
  }
}

function disableClose(strategy: CassetteStrategy): CassetteStrategy {
  return Object.assign(strategy, { close: async () => {} })
}

export function createReplayStrategy(
  { directory, createMissingError }: Pick<CassetteLocation, 'directory' | 'createMissingError'>,
  context: StrategyContext,
): CassetteStrategy {
  if (hasCassette(directory)) return new ReplayStrategy(readCassette(directory), context)
  const createRejection = (caller: MissingCassetteCaller) => () => Promise.reject(createMissingError(caller))
  return {
    directory: undefined,
    openConversation: createRejection('agent'),
    requestCompletion: createRejection('custom-agent'),
    runStep: createRejection('screen'),
    checkScreen: createRejection('screen'),
    interrupt: async () => {},
    getState: async () => ({ changed: false }),
    close: async () => {},
  }
}
