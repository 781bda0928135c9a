import { join, resolve } from 'node:path'
import { findDirectoryWith } from '../files.ts'

/** The state directory of the project that contains `process.cwd()`. A project has at most one run. */
export function findDriveDirectory(): string {
  return resolve(findDirectoryWith('package.json') ?? '.', '.cua', 'drive')
}

export function getDrivePaths(directory: string) {
  return {
    /** Contains the path of the supervisor's socket while it runs. */
    address: join(directory, 'address'),
    log: join(directory, 'output.log'),
    /** The `FinishedState` of the last run. */
    result: join(directory, 'result.json'),
    getScreenshotPath: (index: number) => join(directory, `screen-${index}.png`),
  }
}
