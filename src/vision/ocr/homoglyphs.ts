import type { FontFit } from './font-fit.ts'
import type { PositionedCharacter } from './types.ts'
import { getTemplates } from './templates.ts'

/**
 * Decides between "I" and "l" at the hinted sizes where their pixels are identical: by the distance to the next
 * character or, at the end of a word, by the case of the previous one. `characters` are ordered from left to right.
 */
export function resolveHomoglyphs(characters: PositionedCharacter[], fit: FontFit): PositionedCharacter[] {
  if (!fit.typeface.isAliased) return characters
  const templates = getTemplates(fit.typeface, fit.size, 'basic')
  const [upper, lower] = ['I', 'l'].map((letter) => templates.find(({ text }) => text === letter))
  if (!upper || !lower || upper.coverage.join() !== lower.coverage.join()) return characters
  const resolved: PositionedCharacter[] = []
  for (const [index, character] of characters.entries()) {
    if (character.text !== 'I' && character.text !== 'l') {
      resolved.push(character)
      continue
    }
    const distance = (characters[index + 1]?.start ?? Infinity) - character.start
    const fitting = [upper, lower].filter(({ advance }) => advance === distance)
    const { text, advance } =
      fitting.length === 1 ? fitting[0]! : /\p{Ll}/u.test(resolved.at(-1)?.text ?? '') ? lower : upper
    resolved.push({ ...character, text, end: character.start + advance })
  }
  return resolved
}
