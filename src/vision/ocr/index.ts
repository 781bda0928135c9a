export { findText, sliceLine, type TextMatch } from './find-text.ts'
export { readText } from './read-text.ts'
export { UNREADABLE_CHARACTER } from './types.ts'
export type { ReadTextOptions, ScreenText, TextLine, TextSpan, TextWord } from './types.ts'
