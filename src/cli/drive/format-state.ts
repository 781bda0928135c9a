import { escapeControls, quoteText } from '../../core/text.ts'
import type { DriveState, PendingState } from './protocol.ts'

const LABELS = { task: 'Task', check: 'Check', extract: 'Question' }
const NEXT_COMMANDS = {
  task: 'act, then done or fail',
  check: 'answer with true or false, or with {"value": false, "reason": "…"}',
  extract: 'answer with the value as JSON',
}

/** Formats `state` for an agent. The task is included on its first turn, and with `includesTask`. */
export function formatState(state: DriveState, includesTask: boolean): string {
  if (state.status === 'stopped') return escapeControls(state.output)
  if (state.status !== 'pending') return escapeControls(`${state.output}\nThe run ${state.status}.`)
  const { error, results, changes, screenshot, isNewTask } = state
  const lines = [
    ...(isNewTask || includesTask ? formatTask(state) : []),
    ...(error ? [`Error: ${error}`] : []),
    ...formatList('Results', results),
    ...(changes?.length === 0 && !error ? ['The screen did not change.'] : formatList('Changes', changes)),
    `Screenshot: ${screenshot}`,
  ]
  return escapeControls(lines.join('\n'))
}

/** Whether `state` reports a failed run or a rejected command. */
export function isErrorState(state: DriveState): boolean {
  return state.status === 'pending' ? state.error !== undefined : state.status === 'failed'
}

function formatTask(state: PendingState): string[] {
  const { test, file, kind, task, instructions, placeholders = {}, schema, tools, size } = state
  const placeholderLines = Object.entries(placeholders).map(
    ([name, value]) => `{{${name}}} is ${value === null ? 'a secret' : quoteText(value, 200)}`,
  )
  return [
    `Test: ${test} (${file})`,
    `${LABELS[kind]}: ${task}`,
    ...(instructions ? [`Instructions: ${instructions}`] : []),
    ...formatList('Placeholders (type each with its braces)', placeholderLines),
    ...(schema ? [`Schema: ${JSON.stringify(schema)}`] : []),
    ...formatList(
      'Tools',
      tools?.map((definition) => JSON.stringify(definition)),
    ),
    ...formatList('Differences from the cassette', state.differences),
    ...formatList('Steps already performed', state.completedSteps),
    `Next: ${NEXT_COMMANDS[kind]}.${kind === 'task' ? ` The screen is ${size.width}x${size.height}.` : ''}`,
  ]
}

function formatList(label: string, items: string[] = []): string[] {
  return items.length > 0 ? [`${label}:`, ...items.map((item) => `  ${item.replaceAll('\n', '\n  ')}`)] : []
}
