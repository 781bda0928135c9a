import { rmSync } from 'node:fs'
import path from 'node:path'
import { ensureOutputDirectory, getSharedTaskDirectory } from '../cassette/output-directory.ts'
import { escapeControls } from '../core/text.ts'

/** Returns the paths of a run's output files under `root`. */
export function getOutputPaths(root: string) {
  const directory = path.join(root, '.cua')
  return {
    directory,
    log: path.join(directory, 'actions.jsonl'),
    report: path.join(directory, 'report', 'index.html'),
    evidence: path.join(directory, 'evidence'),
    /** The cost of one run's requests, one per line, shared by its workers. */
    ledger: (ownerPid: number) => path.join(directory, `spent-${ownerPid}.txt`),
  }
}

/** Creates the output directory and its `.gitignore`. */
export function createOutputDirectory(root: string): void {
  ensureOutputDirectory(getOutputPaths(root).directory)
}

/** Deletes the evidence that an earlier run of one test left. */
export function removeEvidence(root: string, testKey: string): void {
  removeOutput(path.join(getOutputPaths(root).evidence, testKey))
}

/** Deletes the files that the workers of the run `ownerPid` share. */
export function removeRunState(root: string, ownerPid: number): void {
  const { directory, ledger } = getOutputPaths(root)
  removeOutput(ledger(ownerPid))
  removeOutput(getSharedTaskDirectory(directory, ownerPid))
}

export function removeOutput(file: string): void {
  try {
    rmSync(file, { recursive: true, force: true })
  } catch {
    // A read-only checkout can still replay.
  }
}

/** Bypasses Vitest's console, which would buffer the line and add a heading. */
export function writeStderr(text: string): void {
  process.stderr.write(`${escapeControls(text)}\n`)
}
