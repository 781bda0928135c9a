import type { Frame } from '../../core/frame.ts'
import { encloses, overlaps } from '../../core/geometry.ts'
import { LIMITS } from '../../core/limits.ts'
import type { Alternate, ReferenceFrame } from '../../core/reference-frame.ts'
import type { Field } from '../../core/timeline.ts'
import { findDrawnSecrets } from './drawn-secrets.ts'
import type { DrawnSecrets } from './secret-lines.ts'
import { maskSecretFields } from './secret-masker.ts'

/** Masks the secrets that an app draws outside the field that they were typed into. It reads the screen to do so. */
export class DrawnSecretMasker {
  readonly #secrets: ReadonlySet<string>
  readonly #languages: readonly string[] | undefined
  readonly #results = new WeakMap<Frame, { secretCount: number; frame: Frame; fields: Field[] }>()

  /** `secrets` is the test's live set of values, which grows as the test runs. */
  constructor(secrets: ReadonlySet<string>, languages: readonly string[] | undefined) {
    this.#secrets = secrets
    this.#languages = languages
  }

  /** Returns `frame` with the drawn secrets masked, and their areas. Equal input gives the identical frame. */
  async mask(frame: Frame): Promise<{ frame: Frame; fields: Field[] }> {
    const secretCount = this.#secrets.size
    const cached = this.#results.get(frame)
    if (cached?.secretCount === secretCount) return cached
    const fields = await findDrawnSecrets(frame, this.#secrets, { languages: this.#languages })
    const result = { secretCount, frame: maskSecretFields(frame, fields), fields }
    this.#results.set(frame, result)
    return result
  }

  /** Returns a copy of `reference` whose frame and alternates are masked, with the masked areas in `fields`. */
  async maskReference(reference: ReferenceFrame): Promise<ReferenceFrame> {
    const masked = await this.mask(reference.frame)
    const fields = [...(reference.fields ?? []), ...masked.fields]
    const alternates: Alternate[] = []
    for (const { rect, frame } of reference.alternates) {
      const alternateFields = await this.#findInAlternate({ rect, frame })
      fields.push(...alternateFields.filter((field) => !fields.some((known) => encloses(known, field))))
      alternates.push({ rect, frame: maskSecretFields(frame, [...masked.fields, ...alternateFields]) })
    }
    return { ...reference, frame: masked.frame, alternates, fields: fields.slice(0, LIMITS.areas) }
  }

  async #findInAlternate({ rect, frame }: Alternate): Promise<Field[]> {
    const fields = await findDrawnSecrets(frame, this.#secrets, {
      languages: this.#languages,
      overlapping: [rect],
    })
    return fields.filter((field) => overlaps(field, rect))
  }

  /** Returns what a comparison needs to accept this run's secrets in the recorded `fields`. */
  describeCovers(fields: readonly Field[]): DrawnSecrets | undefined {
    const covers = fields.flatMap(({ characterWidth, ...field }) =>
      characterWidth ? [{ ...field, characterWidth }] : [],
    )
    if (covers.length === 0) return undefined
    return { covers, values: [...this.#secrets] }
  }
}
