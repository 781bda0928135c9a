export { diffText, toTextChange, type LineChange, type TextDiff, type TextDiffOptions } from './diff-text.ts'
export { suggestPatterns } from './suggest-patterns.ts'
export { maskVariableText, matchesWithVariableText } from './variable-text.ts'
