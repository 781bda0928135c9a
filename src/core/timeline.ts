import type { Call, Outcome } from './call.ts'
import type { Rect, Size } from './geometry.ts'
import type { JsonObject } from './json.ts'
import type { Mask } from './mask.ts'
import type { Spend } from './usage.ts'

/** A rectangular part of a frame. `image` names a lossless WebP file of exactly this size. */
export interface Patch extends Rect {
  image: string
}

/** An area in which a placeholder's value shows. */
export interface Field extends Rect {
  name: string
  secret?: boolean
  /** Whether a secret's field showed bullets. Its mask does not apply to clear text or an empty field. */
  bullets?: boolean
  /** Set for a secret that was found by reading the screen: the average width of its characters, in pixels. */
  characterWidth?: number
  /** The line of text that holds such a secret. */
  line?: SecretLine
}

/** The rectangle of a line of text, and its text on each side of a secret. */
export interface SecretLine extends Rect {
  before: string
  after: string
}

/** A RegExp in serializable form. */
export interface TextPattern {
  source: string
  flags?: string
  /** Restricts the pattern to the recorded lines that overlap this rectangle. */
  area?: Rect
}

/** An image of the screen: the frame before it (black, for the first) with `patches` drawn over it. */
export interface StoredFrame {
  patches: Patch[]
  /** Areas that have a second accepted appearance, such as a caret's other phase. */
  alternates?: Patch[]
  /** Pixels that were in motion. They are not compared. */
  moving?: Mask[]
  /** Where a placeholder's value shows. Not compared if it is a secret, or differs from the recorded value. */
  fields?: Field[]
  /** Text that may vary in this frame, as under `desktop.ignore({ text })`. */
  textPatterns?: TextPattern[]
  /** Messages that came and went before this frame, and were accepted. They are not unexpected in any step. */
  transientText?: string[]
  /** The placeholder values that this frame shows, where they are not those of the run entry. */
  values?: Record<string, string>
  /**
   * Why replay does not wait for this frame: Claude only waited or took another screenshot (`passing`), or the next frame
   * shows the same state once it had settled (`superseded`).
   */
  skipped?: 'passing' | 'superseded'
  /** Milliseconds from the previous input until the frame appeared. */
  took?: number
  /** Minimum delay in ms after that input before replay accepts a match, because the app was still busy. */
  wait?: number
  /** Milliseconds that replay waits after this frame has matched, because calibration saw it outrun the app. */
  delay?: number
}

export interface TimelineCompletion extends Spend {
  id: string
  /** The completion before this one, in the same conversation. */
  previous: string | null
  model: string
  /** What the request added to the one before, without image data. */
  request: unknown
  reply: JsonObject
  /** Claude's text and visible thinking. */
  words: string
  /** How long the model took, in ms. */
  duration: number
}

export interface TimelineStep {
  /** The index in the timeline, from 0. */
  index: number
  /**
   * `call` is a tool call. The others compare the screen: at the `end` of a run, in `toMatchScreen` (`screen`),
   * or before a model is asked about it (`question`).
   */
  kind: 'call' | 'end' | 'screen' | 'question'
  /** Tool calls are numbered from 1, as in error messages. */
  step?: number
  /** A one-line description. */
  title: string
  /** The task of the run that this belongs to. */
  task?: string
  call?: Call
  outcome?: Outcome
  /** Indexes into the frames: the screen before the step, and the next one that was recorded. */
  before?: number
  after?: number
  /** The id of the completion that asked for the step. */
  completion?: string
  /** In the recording, in ms. */
  duration: number
}

/** The display model of a cassette. Plain data, shared by the report, the terminal and users' programs. */
export interface Recording extends Spend {
  size: Size
  /** An ISO date and time. */
  recordedAt: string
  models: string[]
  steps: TimelineStep[]
  frames: StoredFrame[]
  completions: TimelineCompletion[]
}
