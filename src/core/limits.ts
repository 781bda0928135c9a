/** Maximum sizes of input. The reference documentation lists them. */
export const LIMITS = {
  /** Pixels on a side of the screen. */
  screenSide: 8192,
  /** Bytes of a cassette's JSON file. */
  cassetteBytes: 64 * 2 ** 20,
  /** Bytes of one image file. */
  imageBytes: 64 * 2 ** 20,
  /** Levels of arrays and objects in a cassette. */
  nesting: 64,
  /** Patches, blinks or masks in one frame. */
  areas: 256,
  /** Total area of one frame's images, as a multiple of the screen area. */
  layers: 16,
  /** Milliseconds of any one recorded wait. */
  waitMs: 600_000,
  /** Characters in one `type` action. */
  typedCharacters: 100_000,
  /** Characters kept of an app's output, from its end. */
  appOutput: 64 * 2 ** 10,
} as const
