import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'

/** Creates the project's `.cua` directory if necessary, and excludes it from version control. */
export function ensureOutputDirectory(outputDirectory: string): void {
  const ignoreFile = path.join(outputDirectory, '.gitignore')
  if (existsSync(ignoreFile)) return
  mkdirSync(outputDirectory, { recursive: true })
  writeFileSync(ignoreFile, '*\n')
}

/** `ownerPid` identifies the run, and `outputDirectory` is the project's `.cua` directory. */
export function getSharedTaskDirectory(outputDirectory: string, ownerPid: number): string {
  return path.join(outputDirectory, `shared-tasks-${ownerPid}`)
}
