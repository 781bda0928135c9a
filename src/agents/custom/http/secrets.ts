import { isSameSize } from '../../../core/geometry.ts'
import { toPng } from '../../../core/image.ts'
import { isObject, type JsonObject } from '../../../core/json.ts'
import { hasSecrets, redactTestData } from '../../../core/secret.ts'
import { maskSecretFields } from '../../../vision/masks/secret-masker.ts'
import type { CustomAgent } from '../custom-agent.ts'
import { resemblesScreen } from './live-images.ts'
import { scaleRect } from './scale-rect.ts'

/** Redacts the test's secrets from the text and the screenshots that an agent sends. */
export class RequestRedactor {
  readonly #agent: CustomAgent
  /** Cached, because an image must be identical in every request of a conversation. */
  readonly #maskedImages = new Map<string, string>()

  constructor(agent: CustomAgent) {
    this.#agent = agent
  }

  /** Returns `body` itself if the test has no secrets. */
  async redact(body: JsonObject): Promise<JsonObject> {
    return hasSecrets() ? this.#redactObject(body) : body
  }

  async #redactValue(value: unknown): Promise<unknown> {
    if (typeof value === 'string') return redactTestData(value)
    if (Array.isArray(value)) return Promise.all(value.map((item: unknown) => this.#redactValue(item)))
    return isObject(value) ? this.#redactObject(value) : value
  }

  /** Base64 data and signatures are not redacted as text, since a short secret may occur in them by coincidence. */
  async #redactObject(object: JsonObject): Promise<JsonObject> {
    const { type, data } = object
    if (type === 'redacted_thinking') return object
    if (type === 'base64' && typeof data === 'string') {
      const masked = this.#maskedImages.get(data) ?? (await this.#maskImage(data))
      this.#maskedImages.set(data, masked)
      return masked === data ? object : { ...object, media_type: 'image/png', data: masked }
    }
    const redactedEntries: [string, unknown][] = []
    for (const [key, child] of Object.entries(object))
      redactedEntries.push([
        key,
        type === 'thinking' && key === 'signature' ? child : await this.#redactValue(child),
      ])
    return Object.fromEntries(redactedEntries)
  }

  async #maskImage(data: string): Promise<string> {
    const { session, images, sendsInputDirectly } = this.#agent
    const { desktop } = session
    // Images returned by `desktop.perform` are already masked.
    if (!desktop || images.getSteps(images.register(data)).length > 0) return data
    const frame = await images.decode(images.register(data))
    if (!frame) return data
    const screen = await desktop.screen.capture()
    const isScaled = !isSameSize(frame, screen) && resemblesScreen(frame, screen)
    const isScreenshot = isScaled || isSameSize(frame, screen)
    // A replay neither sends nor compares the screenshots of an agent that captures the desktop itself.
    const readsText = !(session.mode === 'replay' && sendsInputDirectly && isScreenshot)
    const fields = isScreenshot ? [...(desktop.masker.fieldsIn(screen) ?? [])] : []
    // Text in a scaled image may be too small to read, so the screen is searched as well.
    if (isScaled && readsText) fields.push(...(await desktop.drawnSecrets.mask(screen)).fields)
    const imageFields = isScaled
      ? fields.map((field) => ({ ...field, ...scaleRect(field, screen, frame) }))
      : fields
    const maskedAtFields = maskSecretFields(frame, imageFields)
    const masked = readsText ? await desktop.maskDrawnSecrets(maskedAtFields) : maskedAtFields
    return masked === frame ? data : (await toPng(masked)).toString('base64')
  }
}
