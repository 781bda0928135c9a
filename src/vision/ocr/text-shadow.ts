/** The smallest squared sine of the angle between the two colors at which their shares can be separated. */
const MIN_INDEPENDENCE = 0.04

const multiplyColors = (a: number, b: number) =>
  [0, 8, 16].reduce((sum, shift) => sum + ((a >> shift) & 0xff) * ((b >> shift) & 0xff), 0)

/**
 * For text over a black shadow, returns a function from a pixel's color to its coverage by the text. The shadow only
 * scales the background, so it solves `color = coverage * textColor + scale * backgroundColor` by least squares.
 * Returns undefined if the two colors have nearly one hue, as two greys do.
 */
export function createCoverageSolver(
  textColor: number,
  backgroundColor: number,
): ((color: number) => number) | undefined {
  const textNorm = multiplyColors(textColor, textColor)
  const backgroundNorm = multiplyColors(backgroundColor, backgroundColor)
  const product = multiplyColors(textColor, backgroundColor)
  const determinant = textNorm * backgroundNorm - product ** 2
  if (textNorm <= backgroundNorm || determinant <= MIN_INDEPENDENCE * textNorm * backgroundNorm)
    return undefined
  return (color) => {
    const numerator =
      multiplyColors(color, textColor) * backgroundNorm - multiplyColors(color, backgroundColor) * product
    return Math.min(Math.max(numerator / determinant, 0), 1)
  }
}
