import * as v from 'valibot'
import { parseClockTime } from '../core/clock.ts'
import { isObject, type JsonObject } from '../core/json.ts'
import { LIMITS } from '../core/limits.ts'
import { isValidMask } from '../core/mask.ts'
import { isValidPattern } from '../core/text-pattern.ts'

export const FORMAT = 2
const MAX_PATTERN_LENGTH = 1000

const natural = v.pipe(v.number(), v.integer(), v.minValue(0))
const position = v.pipe(natural, v.maxValue(LIMITS.screenSide))
const length = v.pipe(position, v.minValue(1))
const waitMs = v.pipe(natural, v.maxValue(LIMITS.waitMs))
const object = v.custom<JsonObject>(isObject, 'Expected an object')
const size = { width: length, height: length }
const rect = { x: position, y: position, ...size }
/** Restricted to a hash, which prevents path traversal out of the cassette's directory. */
const image = v.pipe(v.string(), v.regex(/^[0-9a-f]{16}$/, 'Expected an image name of 16 hex digits'))
const areas = <Item extends v.GenericSchema>(item: Item) => v.pipe(v.array(item), v.maxLength(LIMITS.areas))
const patches = areas(v.object({ ...rect, image }))
const mask = v.pipe(
  v.object({ ...rect, pixels: v.optional(v.string()) }),
  v.check(
    (value) => isValidMask(value),
    'Expected `pixels` to be run lengths that fit the width and height of the mask',
  ),
)

const textPattern = v.pipe(
  v.object({
    source: v.pipe(v.string(), v.maxLength(MAX_PATTERN_LENGTH)),
    flags: v.optional(v.string()),
    area: v.optional(v.object(rect)),
  }),
  v.check((value) => isValidPattern(value), 'Expected `source` and `flags` of a valid RegExp'),
)

/** See `StoredFrame` for the meaning of each field. */
const frame = v.object({
  patches,
  alternates: v.optional(patches),
  moving: v.optional(areas(mask)),
  fields: v.optional(
    areas(
      v.object({
        ...rect,
        name: v.string(),
        secret: v.optional(v.boolean()),
        bullets: v.optional(v.boolean()),
        characterWidth: v.optional(length),
        line: v.optional(v.object({ ...rect, before: v.string(), after: v.string() })),
      }),
    ),
  ),
  textPatterns: v.optional(areas(textPattern)),
  transientText: v.optional(areas(v.string())),
  values: v.optional(v.record(v.string(), v.string())),
  skipped: v.optional(v.picklist(['passing', 'superseded'])),
  took: v.optional(waitMs),
  wait: v.optional(waitMs),
  delay: v.optional(waitMs),
})

const call = v.object({ tool: v.string(), input: object })

/** Opens a conversation of `agent.run`, `agent.check` or `agent.extract`. */
const RunEntry = v.object({
  type: v.literal('run'),
  kind: v.picklist(['task', 'check', 'extract']),
  /** All that the user supplied: `task`, and `system`, `model`, `effort`, `tools`, `vars` or `schema` if given. */
  prompt: v.objectWithRest({ task: v.string() }, v.unknown()),
  /** The values of the plain placeholders. They may differ in replay. */
  values: v.optional(v.record(v.string(), v.string())),
  /** The version of the computer tool, and the size of the screenshots that Claude was sent. */
  dialect: v.string(),
  view: v.object(size),
  /** The position to which replay moves the pointer first: where it was when this run was recorded. */
  pointer: v.optional(v.object({ x: position, y: position })),
})

/** Ends a conversation part-way: in `--heal`, a new one finished the task from here. */
const HandoverEntry = v.object({ type: v.literal('handover'), dialect: v.string(), view: v.object(size) })

/** An image in a request of a user's own agent: the result of some steps, or else pixels of its own. */
const sentImage = v.object({
  /** The steps, counted from 1, for which `desktop.perform` returned it. */
  steps: v.optional(v.array(natural)),
  /** Absent if the bytes were no image. */
  size: v.optional(v.object(size)),
  /** The earlier image that `patches` are drawn over. */
  over: v.optional(image),
  patches: v.optional(patches),
  /** Whether it showed the live desktop. */
  screen: v.optional(v.boolean()),
})

const CompletionEntry = v.object({
  type: v.literal('completion'),
  id: v.string(),
  previous: v.nullable(v.string()),
  digest: v.string(),
  /** For users' own agents, what the request added to the one before. Our own loop's follows from the entries. */
  request: v.optional(object),
  /** The images that are new in `request`, by the hash of their base64 text. */
  sent: v.optional(v.record(image, sentImage)),
  reply: object,
  /** Set on a reply from format 1 that ended its task without calling `task_complete`. */
  completesTask: v.optional(v.boolean()),
  /** The HTTP status, if `reply` is an error. */
  status: v.optional(v.pipe(natural, v.minValue(400), v.maxValue(599))),
  /** The events of a stream that `reply` alone would not give back, such as one that ended in an error. */
  events: v.optional(v.array(object)),
  /** The kind of the screen entry that follows, and that the reply is held for. */
  check: v.optional(v.picklist(['question', 'end'])),
  cost: v.pipe(v.number(), v.minValue(0)),
  ms: natural,
})

const StepEntry = v.object({
  type: v.literal('step'),
  call,
  /** What is done in place of `call`, since `--accept` relocated its target. */
  moved: v.optional(call),
  /** The screen that the call was sent to, or that it returned. */
  frame: v.optional(frame),
  text: v.optional(v.string()),
  error: v.optional(v.boolean()),
  ms: natural,
})

/** A screen outside any step: at the `end` of a run, asserted by the test (`screen`), or shown to a model. */
const ScreenEntry = v.object({
  type: v.literal('screen'),
  kind: v.picklist(['end', 'screen', 'question']),
  name: v.optional(v.string()),
  frame: v.optional(frame),
  /** Areas that changed between this check and the end of the test. Absent if that period was not observed. */
  laterChanges: v.optional(areas(v.object(rect))),
})

/** An app that ended by itself, counted from 0 in the order of launch. */
const exit = v.object({ app: natural, code: v.nullable(v.number()) })

export const CassetteSchema = v.object({
  format: v.literal(FORMAT),
  /** The names of the test's suites, then its own. */
  test: v.array(v.string()),
  recordedAt: v.pipe(v.string(), v.isoTimestamp()),
  desktop: v.object({
    kind: v.picklist(['private', 'display', 'host', 'none']),
    ...size,
    system: v.string(),
    fonts: v.array(v.string()),
    confined: v.boolean(),
    /** See `Clock`. Absent if apps have the real clock. */
    clock: v.optional(
      v.object({
        now: v.pipe(
          v.string(),
          v.check(
            (value) => parseClockTime(value) === value,
            'Expected an ISO timestamp in UTC, with milliseconds',
          ),
        ),
        frozen: v.optional(v.boolean()),
      }),
    ),
    /** See `DesktopEnvironment`. */
    environment: v.optional(
      v.object({
        fixedProjectPath: v.boolean(),
        pinnedRenderers: v.boolean(),
        preservedModificationTimes: v.boolean(),
        keyRepeat: v.optional(v.boolean(), false),
        surrogatePairs: v.optional(v.boolean(), false),
        fittedWindows: v.optional(v.boolean(), false),
        opaquePopovers: v.optional(v.boolean(), false),
      }),
    ),
  }),
  /** Set if the recording hid every tooltip, and not only those that hovering causes. */
  hiddenTooltips: v.optional(v.literal('all')),
  exits: v.optional(v.array(exit)),
  entries: v.array(v.variant('type', [RunEntry, HandoverEntry, CompletionEntry, StepEntry, ScreenEntry])),
})

export type CassetteData = v.InferOutput<typeof CassetteSchema>
export type Entry = CassetteData['entries'][number]
export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>
export type SentImage = v.InferOutput<typeof sentImage>
