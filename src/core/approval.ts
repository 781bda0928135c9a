import type { Call } from './call.ts'

/** A step that is about to run. It holds placeholders, never the values of secrets. */
export interface ApprovalRequest {
  /** The test's full name. */
  test: string
  /** The step's number in the test, from 1. */
  step: number
  call: Call
  /** The call in one line, such as `left_click at (640, 412)`. */
  title: string
  /** What Claude wrote in the turn that holds the call. It may be empty. */
  words: string
  task: string
  /** Captures the screen as a PNG, with secrets masked. */
  screenshot(): Promise<Buffer>
  /** Aborts when the test is cancelled or runs out of time. */
  signal?: AbortSignal
}

/** Called before each step, in record and replay. The step runs only if it returns `true`. */
export type Approver = (request: ApprovalRequest) => boolean | Promise<boolean>
