import type { StepCommand, Turn } from '../../core/step-source.ts'

/** From a client to the supervisor. A connection carries one request and one `DriveResponse`. */
export type DriveRequest = Exclude<StepCommand, { type: 'restart' }> | { type: 'status' } | { type: 'stop' }

/** A task or question that awaits a command. `screenshot` is the absolute path of a PNG. */
export type PendingState = { status: 'pending'; screenshot: string } & Omit<Turn, 'image'>

export interface FinishedState {
  status: 'passed' | 'failed' | 'stopped'
  /** The end of Vitest's output, and the path of all of it. */
  output: string
  log: string
}

export type DriveState = PendingState | FinishedState

/** `busy` rejects a command that arrived while no turn was pending. */
export type DriveResponse = DriveState | { status: 'busy' }

export interface SupervisorConfig {
  directory: string
  /** The arguments of `vitest-cua`. */
  args: string[]
  idleTimeoutMs: number
}
