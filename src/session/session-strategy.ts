import { SharedTaskStore } from '../cassette/shared-task-store.ts'
import { PendingStore } from '../cassette/store.ts'
import type { Mode } from '../core/mode.ts'
import { getStepSource } from '../core/step-source.ts'
import type { LiveDesktop } from '../executor/live-desktop.ts'
import { createStrategy, type CassetteLocation } from '../strategies/create-strategy.ts'
import type { CassetteStrategy, StrategyContext } from '../strategies/strategy.ts'
import { createVerifyStrategy, type PendingRecording } from '../strategies/verify.ts'
import type { ActionLogger } from './action-logger.ts'
import { createMissingCassetteError } from './failure.ts'
import type { SessionHost } from './host.ts'
import { getOutputPaths } from './output.ts'
import type { SessionCalibration } from './session-calibration.ts'
import { readTestSource } from './test-source.ts'

export interface StrategyOwner {
  readonly host: Pick<SessionHost, 'context' | 'identity' | 'listSpecTests'>
  readonly mode: Mode
  readonly settings: { reuseTasks: boolean }
  readonly recorded: boolean
  readonly signal: AbortSignal
  readonly directory: string
  readonly recordingToVerify: PendingRecording | undefined
  readonly calibration: SessionCalibration | undefined
  readonly logger: Pick<ActionLogger, 'printNotice'>
  /** Read on each use, since the desktop opens after the strategy is created. */
  readonly desktop: LiveDesktop | undefined
}

/** Creates the strategy of one attempt: a calibration trial, a replay of the new recording, or that of its mode. */
export function createSessionStrategy(owner: StrategyOwner): CassetteStrategy {
  const { host, mode, directory, recordingToVerify } = owner
  const { identity } = host
  const { root, ownerPid } = host.context
  const location: CassetteLocation = {
    test: identity.names,
    directory,
    pending: new PendingStore(getOutputPaths(root).directory, identity.key),
    sharedTasks:
      owner.settings.reuseTasks && !getStepSource()
        ? new SharedTaskStore(getOutputPaths(root).directory, ownerPid, identity.key)
        : undefined,
    ownerPid,
    createMissingError: (caller) =>
      createMissingCassetteError(root, identity, directory, host.listSpecTests(), caller),
  }
  const context: StrategyContext = {
    getDesktop: () => owner.desktop,
    recorded: owner.recorded,
    updatesScreens: mode === 'heal' || mode === 'accept',
    signal: owner.signal,
    printNotice: (text) => owner.logger.printNotice(text),
    readTestSource: () => readTestSource(root, identity, host.listSpecTests()),
  }
  if (owner.calibration) return owner.calibration.startTrial(context)
  return recordingToVerify
    ? createVerifyStrategy(recordingToVerify, location, context)
    : createStrategy(mode, location, context)
}
