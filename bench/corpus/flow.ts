import type { Rect, Size } from '../../src/core/geometry.ts'
import type { ScriptedCall, ScriptedReply } from '../../src/stand-in/index.ts'

/** One recording: an app, and what the scripted model does in it. Plain data, so that it can go into a spec. */
export interface Flow {
  name: string
  /** The program and its arguments. `APPS` is replaced with the path of bench/corpus/apps. */
  command: [string, ...string[]]
  env?: Record<string, string>
  waitFor?: string
  /** `false` for an app that would contact other hosts. */
  network?: false
  screen?: Size
  /** Files to create in the home directory before launch. */
  files?: Record<string, string>
  /** Areas that show a time or free space. */
  ignore?: Rect[]
  /** The RegExp sources of text that may vary. */
  textPatterns?: string[]
  /** Turns on bash, the editor, a secret and an approver, none of which the script uses. */
  enablesAllFeatures?: true
  turns: ScriptedReply[]
  /** Text that each file in the home directory must contain after the run. */
  saved: Record<string, string>
}

/** One run of a flow. */
export interface Case {
  flow: Flow
  /** Describes how this run differs from the recording. */
  label: string
  env?: Record<string, string>
  /** A command prefix for the app, such as `faketime`. */
  wrapperCommand?: string[]
  /** The test's `clock` option. */
  clock?: { now: string }
  /** The environment of a stand-in that serves only this run. */
  api?: Record<string, string>
}

export type Point = [x: number, y: number]

export const SCREENSHOT = { action: 'screenshot' }

export const click = (...coordinate: Point) => ({ action: 'left_click', coordinate })
export const doubleClick = (...coordinate: Point) => ({ action: 'double_click', coordinate })
export const rightClick = (...coordinate: Point) => ({ action: 'right_click', coordinate })
export const hover = (...coordinate: Point) => ({ action: 'mouse_move', coordinate })
export const type = (text: string) => ({ action: 'type', text })
export const key = (text: string) => ({ action: 'key', text })
export const wait = (duration: number) => ({ action: 'wait', duration })

export function drag(from: Point, to: Point) {
  return { action: 'left_click_drag', start_coordinate: from, coordinate: to }
}

export function scroll(direction: 'up' | 'down', amount: number, ...coordinate: Point) {
  return { action: 'scroll', scroll_direction: direction, scroll_amount: amount, coordinate }
}

/** Returns one turn per action or batch. Each ends with a screenshot, as Claude's turns do. */
export function createTurns(...batches: (ScriptedCall | ScriptedCall[])[]): ScriptedReply[] {
  return batches.map((batch) => ({ calls: [batch, SCREENSHOT].flat() }))
}

export function countSteps({ turns }: Flow): number {
  return turns.flatMap(({ calls = [] }) => calls).length
}

export function getTask({ name }: Flow): string {
  return `Do the flow "${name}"`
}
