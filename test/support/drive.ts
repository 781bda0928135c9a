import { onTestFinished } from 'vitest'
import type { PendingState, FinishedState } from '../../src/cli/drive/protocol.ts'
import { copyFixtureProject, type RunOptions } from './project.ts'

type DriveOutput = Partial<Omit<PendingState, 'status'> & Omit<FinishedState, 'status'>> & { status: string }

/** The `drive` fixture project. A run that is still in progress is stopped when the test ends. */
export function createDriveProject() {
  const project = copyFixtureProject('drive')
  onTestFinished(async () => {
    await project.cli(['drive', 'stop'])
  })

  async function runDrive(args: string[], options?: RunOptions) {
    const { code, stdout } = await project.cli(['drive', ...args, '--json'], options)
    const state: DriveOutput = JSON.parse(stdout)
    return { code, ...state }
  }

  const performActions = (actions: unknown) => runDrive(['act', JSON.stringify(actions)])
  return { project, runDrive, performActions }
}
