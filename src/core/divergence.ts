import type { Rect } from './geometry.ts'
import type { TextChange } from './text-change.ts'

/** The screen did not match the recorded frame before the timeout. */
export interface ScreenDivergence {
  /**
   * `screen-changed`: it is still, and differs. `never-settled`: it kept changing. `did-not-hold`: it matched,
   * then changed within the hold. `app-exited`: an app ended that had not ended in the recording.
   */
  kind: 'screen-changed' | 'never-settled' | 'did-not-hold' | 'app-exited'
  pixels: number
  areas: Rect[]
  /** For a small difference, the areas widened to whole fields: what to give to `desktop.ignore`. */
  ignorable: Rect[]
  /** True if a secret's field had bullets in the recording and has none now. The mask hides that in evidence. */
  lacksBullets?: boolean
  /** The lines of text that differ, the most relevant first. Absent if the screen could not be read. */
  textChanges?: TextChange[]
  /** RegExp literals for `desktop.ignore({ text })`, for the changed text that is a date, a time, a duration or an id. */
  patterns?: string[]
  /** True if the fields above describe the closest frame of the wait, and not its last one. */
  isEarlierFrame?: boolean
  /** With `isEarlierFrame`: how the text changed from that frame to the last one. */
  laterTextChanges?: TextChange[]
  /** Set if the screen did match, after showing a message that the recording never showed. `textChanges` quotes it. */
  unexpectedMessage?: { durationMs: number }
  /** `rounding`: colours differ by a level or two. `no-reaction`: the areas are as before the last input. */
  diagnosis?: 'rounding' | 'no-reaction'
  waited: number
  captures: number
  /** Milliseconds into the wait at which the screen last changed. */
  stillAfter: number
  /** For `app-exited`, such as `mousepad exited with code 1`. */
  exit?: string
  /** For `app-exited`: true if it exited by a signal or with a non-zero code, and the test did not await that. */
  isCrash?: boolean
}

/** A prompt or a tool result differs from the recorded text. */
export interface TextDivergence {
  /** `prompt-changed`: something that goes to the model. `tool-output-changed`: a tool's result. */
  kind: 'prompt-changed' | 'tool-output-changed'
  /** Such as `the task` or `messages.2.content.0.text`. */
  field: string
  expected: string
  actual: string
}

/** The test's operations do not correspond to the cassette's entries. */
export interface OrderDivergence {
  /**
   * `cassette-exhausted`: the test asks for more than was recorded. `steps-unused`: for less. `out-of-order`:
   * for something else. `cassette-edited`: its entries don't follow from each other. `environment-changed`: the
   * desktop can't show the recorded frames. `target-lost`: `--accept` can't tell where to click.
   * `schema-changed`: the schema of an `agent.extract` no longer takes the recorded answer.
   */
  kind:
    | 'cassette-exhausted'
    | 'steps-unused'
    | 'out-of-order'
    | 'cassette-edited'
    | 'environment-changed'
    | 'target-lost'
    | 'schema-changed'
  /** A clause that stands alone, such as `the test asks for the screen "saved", which was not recorded`. */
  detail: string
}

export type Difference = ScreenDivergence | TextDivergence | OrderDivergence

/** How a replay diverged from its cassette. The error, the log and the report are built from it. */
export type Divergence = Difference & {
  /** The index in the recording's timeline of the step that was not done; its length, if all were. */
  at: number
  completion?: string
  /** How this desktop differs from the recording's, a sentence each. */
  environment: string[]
}
