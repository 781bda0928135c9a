import type { EntryOf } from '../cassette/schema.ts'
import { getEntryTitle } from '../cassette/timeline.ts'
import { describeCall, type Call } from '../core/call.ts'
import { getErrorMessage } from '../core/errors.ts'
import type { Frame } from '../core/frame.ts'
import type { Rect } from '../core/geometry.ts'
import type { Mode } from '../core/mode.ts'
import { redact } from '../core/secret.ts'
import { formatCount, formatDollars, truncateText } from '../core/text.ts'
import { now } from '../core/time.ts'
import type { LogEntry, Trace } from '../core/trace.ts'
import { NO_USAGE, sumSpend, countTokens, getUsage, type Spend, type Usage } from '../core/usage.ts'
import { logAction } from './action-log.ts'
import type { Identity } from './host.ts'
import { writeStderr } from './output.ts'
import type { ScreenCheck, StepResult } from '../strategies/strategy.ts'

export interface ActionLoggerOptions {
  root: string
  mode: Mode
  identity: Identity
  /** Returns the directory that currently holds the frames, relative to `root`. */
  getCassettePath(): string
}

type LogFields = Pick<LogEntry, 'tool' | 'arguments' | 'step' | 'result' | 'error' | 'before' | 'after'>

/** Logs one attempt's steps, durations and cost, for the action log, the terminal and the report. */
export class ActionLogger {
  readonly durations: number[] = []
  readonly ignored: Trace['ignored'] = []
  spent: Trace['spent'] = { usage: NO_USAGE, cost: 0, requests: 0 }
  /** Tool calls so far. */
  stepCount = 0
  readonly #options: ActionLoggerOptions
  #frameCount = 0
  #completionId: string | undefined
  #tokens: Usage | undefined

  constructor(options: ActionLoggerOptions) {
    this.#options = options
  }

  /** Adds the usage of a live or replayed completion to the next log entry. */
  logCompletion({ id, reply, cost }: EntryOf<'completion'>): void {
    const usage = getUsage(reply)
    this.#completionId = id
    this.#tokens = sumSpend([
      { usage: this.#tokens ?? NO_USAGE, cost },
      { usage, cost },
    ]).usage
  }

  /** Counts one attempt at a live request, whether or not it produced a completion. */
  addSpend(spend: Spend): void {
    this.spent = { ...sumSpend([this.spent, spend]), requests: this.spent.requests + 1 }
  }

  logStep({ call, outcome, frame }: StepResult, start: number): void {
    const step = ++this.stepCount
    const frames = this.#addRow(frame, start)
    const resultFields = outcome.error ? { error: outcome.text } : { result: outcome.text ?? 'OK' }
    const after = frames.before && this.#getFrameReference(this.#frameCount)
    this.#writeEntry(
      { step, tool: call.tool, arguments: call.input, ...resultFields, ...frames, after },
      start,
    )
    if (this.spent.requests === 0) return
    const total = `${formatCount(countTokens(this.spent.usage), 'token')}, ${formatDollars(this.spent.cost)} so far`
    this.printNotice(`step ${step}: ${describeCall(call)}${outcome.error ? ' (failed)' : ''}  [${total}]`)
  }

  logCheck(check: ScreenCheck, frame: Frame | undefined, start: number): void {
    this.#writeEntry({ ...describeCheck(check), result: 'OK', ...this.#addRow(frame, start) }, start)
  }

  /** Logs a step or a check that failed the test. `actual` is the path of the screenshot of the failure. */
  logFailure(operation: Call | ScreenCheck, error: unknown, start: number, actual: string | undefined): void {
    const line =
      'tool' in operation
        ? { step: this.stepCount + 1, tool: operation.tool, arguments: operation.input }
        : describeCheck(operation)
    const before = this.#getFrameReference(Math.max(0, this.#frameCount - 1))
    this.#writeEntry({ ...line, error: getErrorMessage(error), before, after: actual ?? before }, start)
  }

  /** Logs a direct step, such as `desktop.click`. */
  logDirectStep(input: Call['input'], start: number, error?: unknown): void {
    const resultFields = error === undefined ? { result: 'OK' } : { error: getErrorMessage(error) }
    const { root, mode, identity } = this.#options
    logAction(root, {
      file: identity.file,
      test: identity.name,
      testKey: identity.key,
      mode,
      tool: 'desktop',
      arguments: input,
      ...resultFields,
      duration: getElapsedMs(start),
    })
  }

  /** Records that `rect` is ignored until the returned function is called. */
  trackIgnore(rect: Rect): () => void {
    const span = { rect, from: this.durations.length, to: Number.MAX_SAFE_INTEGER }
    this.ignored.push(span)
    return () => void (span.to = Math.min(span.to, this.durations.length))
  }

  printNotice(text: string): void {
    writeStderr(redact(`  ${truncateText(this.#options.identity.name, 40)}: ${text}`))
  }

  #addRow(frame: Frame | undefined, start: number): Pick<LogFields, 'before' | 'after'> {
    this.durations.push(getElapsedMs(start))
    if (frame) this.#frameCount++
    const frameReference = this.#frameCount > 0 ? this.#getFrameReference(this.#frameCount - 1) : undefined
    return { before: frameReference, after: frameReference }
  }

  #getFrameReference(index: number): string {
    return `${this.#options.getCassettePath()}#${index}`
  }

  #writeEntry(line: LogFields, start: number): void {
    const { root, mode, identity } = this.#options
    const metrics = { tokens: this.#tokens, duration: getElapsedMs(start), completion: this.#completionId }
    logAction(root, {
      file: identity.file,
      test: identity.name,
      testKey: identity.key,
      mode,
      ...line,
      ...metrics,
    })
    this.#tokens = undefined
  }
}

const getElapsedMs = (start: number) => Math.round((now() - start) * 10) / 10

function describeCheck({ kind, name }: ScreenCheck): Pick<LogFields, 'tool' | 'arguments'> {
  return { tool: 'screen', arguments: { check: getEntryTitle({ type: 'screen', kind, name }) } }
}
