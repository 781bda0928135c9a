import type { Screen } from '../../core/driver.ts'
import { fillRect, type Frame } from '../../core/frame.ts'
import { LIMITS } from '../../core/limits.ts'
import type { Field } from '../../core/timeline.ts'
import { resemblesBullets, showsBullets } from './bullets.ts'
import { findChangedAreas } from '../changed-areas.ts'
import { areFramesEqual } from '../compare.ts'
import { typeUntilShown } from './echo.ts'
import { TypedArea } from './typed-area.ts'
import { findFullPasswordFields, selectValueAreas } from './value-areas.ts'

const MASK_COLOUR = 0x4b3f72

interface TypedValue {
  name: string
  secret: boolean
  /** Whether bullets in its field prove that the app conceals the value. */
  checksBullets: boolean
  areas: TypedArea[]
  /** The frame before typing. Set while screen changes are attributed to this value. */
  before?: Frame
}

/** Tracks the areas that show placeholder values, and masks those that are secret. */
export class SecretMasker {
  readonly #typedValues: TypedValue[] = []
  readonly #fieldsByFrame = new WeakMap<Frame, Field[]>()
  #last: { raw: Frame; maskedFrame: Frame } | undefined

  /** Types a value and locates it. If it does not appear, every change until the next input is attributed to it. */
  async track(
    screen: Screen,
    { text, ...value }: { text: string; name: string; secret: boolean },
    type: (part: string) => Promise<void>,
  ): Promise<void> {
    this.endAttribution()
    const before = await screen.capture()
    const checksBullets = value.secret && !resemblesBullets(text)
    const typed: TypedValue = { ...value, checksBullets, areas: [], before }
    this.#typedValues.push(typed)
    let middle = before
    const hasEchoed = await typeUntilShown(screen, text, async (part) => {
      middle = await screen.capture()
      await type(part)
    })
    const after = await screen.capture()
    const frames = { before, middle, after }
    const rects = hasEchoed ? selectValueAreas(frames, value.secret) : findFullPasswordFields(frames)
    // A tab or a line break may spread a secret over several fields.
    if (rects.length > 0 && !(value.secret && /[\t\r\n]/.test(text.trimEnd()))) {
      typed.areas = rects.map((rect) => new TypedArea(before, after, rect))
      this.endAttribution()
    }
    this.#last = undefined
    this.maskFrame(after)
    if (hasEchoed) this.endAttribution()
  }

  /** Stops attributing screen changes to the last typed value. */
  endAttribution(): void {
    delete this.#typedValues.at(-1)?.before
  }

  /** Returns `raw` with the typed secrets masked. */
  maskFrame(raw: Frame): Frame {
    if (this.#typedValues.length === 0) return raw
    if (this.#last?.raw === raw) return this.#last.maskedFrame
    const fields = this.#typedValues.flatMap((typed) => {
      const { before } = typed
      if (before) typed.areas = findChangedAreas(before, raw).map((rect) => new TypedArea(before, raw, rect))
      const secret = typed.secret || undefined
      return typed.areas
        .flatMap((area) => area.find(raw))
        .map((rect) => ({
          ...rect,
          name: typed.name,
          secret,
          bullets: (typed.checksBullets && showsBullets(raw, rect)) || undefined,
        }))
    })
    let maskedFrame = maskSecretFields(raw, fields)
    // Preserves frame identity if only masked pixels changed.
    if (this.#last && areFramesEqual(maskedFrame, this.#last.maskedFrame, []))
      maskedFrame = this.#last.maskedFrame
    this.#fieldsByFrame.set(maskedFrame, fields.slice(0, LIMITS.areas))
    this.#last = { raw, maskedFrame }
    return maskedFrame
  }

  /** Where values show in a frame that `maskFrame` returned. */
  fieldsIn(maskedFrame: Frame): Field[] | undefined {
    return this.#fieldsByFrame.get(maskedFrame)
  }

  /** Wraps `screen` so that every frame is masked. */
  wrapScreen(screen: Screen): Screen {
    return {
      size: screen.size,
      capture: async () => this.maskFrame(await screen.capture()),
      waitForChange: async (seen, ms) =>
        this.maskFrame(
          await screen.waitForChange(this.#last?.maskedFrame === seen ? this.#last.raw : seen, ms),
        ),
    }
  }
}

export function maskSecretFields(frame: Frame, fields: readonly Field[] = []): Frame {
  return fields.reduce(
    (masked, field) => (field.secret ? fillRect(masked, field, MASK_COLOUR) : masked),
    frame,
  )
}
