const CONTROL_ESCAPES: Record<string, string> = {
  '\b': 'b',
  '\t': 't',
  '\n': 'n',
  '\v': 'v',
  '\f': 'f',
  '\r': 'r',
}
/** Each level of nested string escaping doubles the backslashes. */
const BACKSLASHES = String.raw`\\{1,8}`

const formatHex = (value: number, digitCount: number) => value.toString(16).padStart(digitCount, '0')

/**
 * RegExp sources for the escaped forms of one code point, to be matched case-insensitively. Forms of which one is
 * a prefix of another are separate sources, so that a caller can follow each match.
 */
export function listEscapePatterns(character: string): string[] {
  const codePoint = character.codePointAt(0)!
  const bytes = [...Buffer.from(character)]
  const hex = codePoint.toString(16)
  const encodeBytes = (prefix: string) => bytes.map((byte) => prefix + formatHex(byte, 2)).join('')
  const patterns = [
    // URL and form encoding, applied once and twice.
    encodeBytes('%'),
    encodeBytes('%25'),
    // String literals of JSON, JavaScript, Python and C.
    character
      .split('')
      .map((unit) => `${BACKSLASHES}u${formatHex(unit.charCodeAt(0), 4)}`)
      .join(''),
    `${BACKSLASHES}(?:u\\{0*${hex}\\}|U${formatHex(codePoint, 8)})`,
    encodeBytes(`${BACKSLASHES}x`),
    bytes.map((byte) => BACKSLASHES + byte.toString(8).padStart(3, '0')).join(''),
    // Numeric character references of HTML and XML.
    `&(?:amp;)?#(?:0*${codePoint}|x0*${hex});`,
  ]
  if (/[a-z\d]/i.test(character)) return patterns
  const literal = RegExp.escape(character)
  // Any named character reference is accepted, which needs no table of entities.
  patterns.push('&[a-z][a-z\\d]{1,15};', '&amp;[a-z][a-z\\d]{1,15};')
  if (character === '\\') patterns.push(...[2, 4, 8].map((count) => `\\\\{${count}}`))
  else patterns.push(BACKSLASHES + (CONTROL_ESCAPES[character] ?? literal))
  // Latin-1 bytes.
  if (bytes.length > 1 && codePoint <= 0xff) patterns.push(`(?:%|${BACKSLASHES}x)${hex}`)
  if (character === ' ') patterns.push('\\+', '%2b')
  if (character === '\n') patterns.push('\\r\\n', '%0d%0a', `${BACKSLASHES}r${BACKSLASHES}n`)
  // Quoting in SQL, CSV and POSIX shells.
  if (character === '"' || character === "'") patterns.push(literal + literal)
  if (character === "'") patterns.push(String.raw`'\\''`, `'"'"'`)
  return patterns
}
