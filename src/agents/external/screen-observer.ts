import { waitOrTimeout } from '../../core/deadline.ts'
import type { OrderDivergence, TextDivergence } from '../../core/divergence.ts'
import { ToolError } from '../../core/errors.ts'
import type { Frame } from '../../core/frame.ts'
import type { Rect, Size } from '../../core/geometry.ts'
import type { JsonObject } from '../../core/json.ts'
import { formatTextChange } from '../../core/text-change.ts'
import { inBackground } from '../../core/time.ts'
import { scalePoint } from '../../executor/input/scale.ts'
import type { LiveDesktop } from '../../executor/live-desktop.ts'
import type { DivergenceSignal } from '../../strategies/strategy.ts'
import { readText } from '../../vision/ocr/index.ts'
import { SETTLE_MS } from '../../vision/stability/activity-tracker.ts'
import { diffText, type TextDiffOptions } from '../../vision/text/index.ts'
import { describeSelectionFailure, formatRect } from '../../vision/text/messages.ts'
import { selectMatch } from '../../vision/text/select-match.ts'
import type { RequestedAction } from './parse-actions.ts'

const MAX_CHANGE_COUNT = 12
const DIFF_TIMEOUT_MS = 15_000

/** Reads the screen for a source of steps. It uses only frames whose secrets are masked. */
export class ScreenObserver {
  readonly #desktop: LiveDesktop
  readonly #view: Size
  #previousFrame: Frame | undefined

  constructor(desktop: LiveDesktop, view: Size) {
    this.#desktop = desktop
    this.#view = view
  }

  async captureFrame(): Promise<Frame> {
    await this.#desktop.waitForFirstPaint()
    return this.#desktop.maskDrawnSecrets(await this.#desktop.screen.capture())
  }

  /** Describes what changed since the previous call. The first call loads the text reader in the background. */
  async describeChanges(): Promise<string[] | undefined> {
    const previousFrame = this.#previousFrame
    const frame = (this.#previousFrame = await this.captureFrame())
    if (previousFrame) return this.#describeDifference(previousFrame, frame)
    void inBackground(this.#readText(frame))
    return undefined
  }

  async describeDivergence({ difference, evidence }: DivergenceSignal): Promise<string[]> {
    if (!('pixels' in difference)) return [describeDataDifference(difference)]
    const { frame, masks } = evidence?.expected ?? {}
    const changes = frame ? await this.#describeDifference(frame, await this.captureFrame(), masks) : []
    const differences = difference.exit ? [difference.exit, ...changes] : changes
    return differences.length > 0
      ? differences
      : difference.areas.slice(0, MAX_CHANGE_COUNT).map(this.#describeArea)
  }

  /**
   * Returns the input of `action` with a coordinate for each text target. With `followsInput`, it first waits as
   * long as the recorder does, so that the target cannot move between the search and the action.
   */
  async resolveTargets({ input, targets }: RequestedAction, followsInput: boolean): Promise<JsonObject> {
    if (targets.length === 0) return input
    if (followsInput) await this.#desktop.waitForStableScreen(SETTLE_MS)
    const frame = await this.captureFrame()
    const resolvedInput = { ...input }
    for (const [field, query] of targets) {
      const match = await selectMatch(query, () => this.#readText(frame))
      if ('reason' in match)
        throw new ToolError(describeSelectionFailure(match, await this.#readText(frame)).join('\n'))
      const { x, y, width, height } = match.rect
      const center = scalePoint({ x: x + (width >> 1), y: y + (height >> 1) }, frame, this.#view)
      resolvedInput[field] = [center.x, center.y]
    }
    return resolvedInput
  }

  #readText(frame: Frame) {
    return readText(frame, { languages: this.#desktop.options.languages })
  }

  async #describeDifference(
    oldFrame: Frame,
    newFrame: Frame,
    masks?: TextDiffOptions['masks'],
  ): Promise<string[]> {
    const diff = await waitOrTimeout(
      'the changed text to be read',
      DIFF_TIMEOUT_MS,
      diffText(oldFrame, newFrame, { masks, languages: this.#desktop.options.languages }),
    )
    if (!diff) return ['the screen changed, and reading its text timed out']
    const textChanges = diff.changes.filter(({ kind }) => kind !== 'restyled')
    const lines =
      textChanges.length > 0
        ? textChanges.map(formatTextChange)
        : [...diff.changes.map(formatTextChange), ...diff.otherAreas.map(this.#describeArea)]
    const omittedCount = lines.length - MAX_CHANGE_COUNT
    return omittedCount > 0 ? [...lines.slice(0, MAX_CHANGE_COUNT), `and ${omittedCount} more`] : lines
  }

  readonly #describeArea = (area: Rect): string => {
    const screen = this.#desktop.machine.driver.size
    const size = scalePoint({ x: area.width, y: area.height }, screen, this.#view)
    const rect = { ...scalePoint(area, screen, this.#view), width: size.x, height: size.y }
    return `pixels changed in ${formatRect(rect)}`
  }
}

/** Describes a divergence that is not a difference of the screen. */
export function describeDataDifference(difference: TextDivergence | OrderDivergence): string {
  if ('detail' in difference) return difference.detail
  const change = { kind: 'changed', oldText: difference.expected, newText: difference.actual } as const
  return `${difference.field}: ${formatTextChange(change)}`
}
