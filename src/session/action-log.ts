import { randomUUID } from 'node:crypto'
import { appendFileSync, readFileSync } from 'node:fs'
import { toRelativePath } from '../cassette/paths.ts'
import { replaceFile } from '../cassette/store.ts'
import { getErrorMessage } from '../core/errors.ts'
import { mapStrings } from '../core/json.ts'
import { redact } from '../core/secret.ts'
import { getRealDate } from '../core/time.ts'
import type { LogEntry } from '../core/trace.ts'
import type { PendingRecording } from '../strategies/verify.ts'
import { createOutputDirectory, getOutputPaths, writeStderr } from './output.ts'

let state: 'new' | 'open' | 'failed' = 'new'

/** Appends `entry` in one synchronous write, so that it survives a crash and workers never interleave lines. */
export function logAction(root: string, entry: Omit<LogEntry, 'id' | 'time'>): void {
  if (state === 'failed') return
  const line = { id: randomUUID(), time: getRealDate().toISOString(), ...mapStrings(entry, redact) }
  try {
    if (state === 'new') createOutputDirectory(root)
    state = 'open'
    appendFileSync(getOutputPaths(root).log, `${JSON.stringify(line)}\n`)
  } catch (error) {
    state = 'failed'
    writeStderr(`Warning: the action log can't be written: ${getErrorMessage(error)}`)
  }
}

/** Rewrites the log's frame references from the pending directories of `promoted` to their cassette directories. */
export function redirectFrameReferences(root: string, promoted: PendingRecording[]): void {
  const toReferencePrefix = (directory: string) =>
    JSON.stringify(`${toRelativePath(root, directory)}#`).slice(0, -1)
  const prefixes = new Map(promoted.map(({ from, to }) => [toReferencePrefix(from), toReferencePrefix(to)]))
  const { log } = getOutputPaths(root)
  try {
    replaceFile(
      log,
      readFileSync(log, 'utf8').replaceAll(/"\.cua\/pending\/[^"#]+#/g, (from) => prefixes.get(from) ?? from),
    )
  } catch {
    // The workers have already warned that the log can't be written.
  }
}
