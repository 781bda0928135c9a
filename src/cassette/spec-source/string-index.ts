const QUOTES = ['"', "'", '`']
const ESCAPE = /\\(?:u\{([\da-f]{1,5})\}|u([\da-f]{4})|x([\da-f]{2})|([^]))/gi
/** A string literal, with the `+` on either side if it is concatenated. */
const LITERAL =
  /(\+\s*)?(?:'((?:\\.|[^\\'\n]){0,2000})'|"((?:\\.|[^\\"\n]){0,2000})"|`((?:\\[^]|[^\\`]){0,2000})`)(?=(\s*\+)?)/g
/** What JavaScript or `test.for` interpolates. */
const INTERPOLATION = /\$\{[^}]*\}|%[sdifjo#$]|\$[\w.]+/
const INLINE_TABLE_CALL = /\.(?:for|each)\(\s*(\[[^()]*\])(?:\s*as const)?\s*\)\(\s*$/
/** How much source before a literal is searched for its table. */
const MAX_TABLE_LENGTH = 2000

/** A string that is computed at run time. */
export interface StringTemplate {
  /** The constant parts, in order. The first and the last may be empty. */
  parts: string[]
  /** Whether it names the rows of an inline `test.for` table of literals, which no condition can change. */
  hasConstantRows: boolean
}

/** Answers whether JavaScript source could produce a string. It errs towards true. */
export class StringIndex {
  readonly templates: StringTemplate[]
  readonly #decodedSource: string

  constructor(source: string) {
    this.#decodedSource = collapseWhitespace(decodeEscapes(source))
    this.templates = findTemplates(source)
  }

  /** How many literals have the value `text`, whatever their quotes and escapes. */
  countLiterals(text: string): number {
    const value = collapseWhitespace(text)
    return QUOTES.reduce((sum, quote) => sum + this.#decodedSource.split(quote + value + quote).length - 1, 0)
  }

  canProduce(text: string): boolean {
    return this.countLiterals(text) > 0 || this.templates.some((template) => matchesTemplate(text, template))
  }
}

export function matchesTemplate(text: string, { parts: [prefix = '', ...parts] }: StringTemplate): boolean {
  let offset = prefix.length
  for (const part of parts.slice(0, -1)) {
    const index = text.indexOf(part, offset)
    if (index < 0) return false
    offset = index + part.length
  }
  return text.startsWith(prefix) && text.slice(offset).endsWith(parts.at(-1) ?? '')
}

function findTemplates(source: string): StringTemplate[] {
  return [...source.matchAll(LITERAL)].flatMap(({ index, ...match }) => {
    const constantParts = (match[2] ?? match[3] ?? match[4] ?? '').split(INTERPOLATION).map(decodeEscapes)
    const parts = [...(match[1] ? [''] : []), ...constantParts, ...(match[5] ? [''] : [])]
    if (parts.length < 2) return []
    const precedingSource = source.slice(Math.max(0, index - MAX_TABLE_LENGTH), index)
    // A template without a letter matches almost anything, so it counts only as the first argument of a call.
    if (!/\p{L}/u.test(parts.join('')) && !precedingSource.trimEnd().endsWith('(')) return []
    const table = INLINE_TABLE_CALL.exec(precedingSource)?.[1]
    return { parts, hasConstantRows: table !== undefined && isConstantTable(table) }
  })
}

function isConstantTable(table: string): boolean {
  const structure = table.replaceAll(/'[^'\n]*'|"[^"\n]*"|\w+\s*:|-?\d[\d.]*|\b(?:true|false|null)\b/g, '')
  return /^[[\]{},\s]*$/.test(structure)
}

function decodeEscapes(source: string): string {
  const controlCharacters: Record<string, string> = { n: '\n', r: '\r', t: '\t', '\n': '' }
  return source.replaceAll(ESCAPE, (_match, ...groups: (string | undefined)[]) => {
    const [codePoint, codeUnit, byte, character = ''] = groups
    const hex = codePoint ?? codeUnit ?? byte
    return hex ? String.fromCodePoint(Number.parseInt(hex, 16)) : (controlCharacters[character] ?? character)
  })
}

function collapseWhitespace(text: string): string {
  return text.replaceAll(/\s+/g, ' ')
}
