/** Writes control characters as escapes, so that text from an app or a model can't drive a terminal. */
export function escapeControls(text: string): string {
  return text.replaceAll(
    /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

export function truncateText(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1).toWellFormed()}…` : text
}

/** Text in double quotes, on one line. */
export function quoteText(text: string, length = 60): string {
  return escapeControls(JSON.stringify(truncateText(text, length)))
}

/** Quotes one argument for a POSIX shell. */
export function quoteShellArg(argument: string): string {
  if (/^[\w./=:@+-]+$/.test(argument)) return argument
  return escapeControls(
    /["$`\\!]/.test(argument) ? `'${argument.replaceAll("'", `'\\''`)}'` : `"${argument}"`,
  )
}

export function formatCount(amount: number, noun: string): string {
  return `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`
}

export function formatSeconds(ms: number): string {
  return `${(ms / 1000).toFixed(1)} s`
}

export function formatDollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 1 ? 4 : 2)}`
}
