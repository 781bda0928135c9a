import { diffWordsWithSpace } from 'diff'
import { useMemo } from 'preact/hooks'
import { toPlainText } from './model/format.ts'
import { TextBlock } from './widgets.tsx'

/** Characters of unchanged text to keep on each side of a change. */
const CONTEXT_LENGTH = 160

interface Props {
  expected: string
  actual: string
  labels?: [string, string]
}

export function TextDiff({ expected, actual, labels = ['Expected', 'Actual'] }: Props) {
  const parts = useMemo(
    () =>
      diffWordsWithSpace(expected, actual, { timeout: 300 }) ?? [
        { value: expected, removed: true, added: false },
        { value: actual, removed: false, added: true },
      ],
    [expected, actual],
  )
  const renderSide = (Tag: 'del' | 'ins') =>
    parts.map(({ value, added, removed }) => {
      if (!added && !removed) return toPlainText(elideMiddle(value))
      return (Tag === 'ins') === added && <Tag>{toPlainText(revealWhitespace(value))}</Tag>
    })
  return (
    <div class="pair text-diff">
      <div>
        <b class="good">{labels[0]}</b>
        <TextBlock>{renderSide('del')}</TextBlock>
      </div>
      <div>
        <b class="bad">{labels[1]}</b>
        <TextBlock>{renderSide('ins')}</TextBlock>
      </div>
    </div>
  )
}

function elideMiddle(text: string): string {
  return text.length > 3 * CONTEXT_LENGTH
    ? `${text.slice(0, CONTEXT_LENGTH)}\n⋯\n${text.slice(-CONTEXT_LENGTH)}`
    : text
}

/** Replaces whitespace with visible symbols if `text` has no other characters. */
function revealWhitespace(text: string): string {
  if (text.trim()) return text
  return text.replaceAll(' ', '·').replaceAll('\t', '→').replaceAll('\r', '␍').replaceAll('\n', '↵\n')
}
