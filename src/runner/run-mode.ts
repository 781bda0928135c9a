import { parseMode, type Mode } from '../core/mode.ts'

/**
 * Saving the config restarts Vitest in the same process, with a new plugin and possibly a new copy of this module,
 * so the flag is kept on the global object.
 */
const WATCH_RUN_STARTED = Symbol.for('vitest-cua.watchRunStarted')

/** The mode of the next run. In watch mode, only the first run may call Claude or write a cassette. */
export function getRunMode(): Mode {
  return Reflect.has(globalThis, WATCH_RUN_STARTED) ? 'replay' : parseMode(process.env.CUA_MODE)
}

export function markWatchRunStarted(): void {
  Reflect.set(globalThis, WATCH_RUN_STARTED, true)
}
