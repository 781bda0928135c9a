import type { CassetteData, Entry } from '../../cassette/schema.ts'
import { getContentBlocks } from '../../cassette/timeline.ts'
import { getActionName, getTargets } from '../../core/call.ts'
import { isObject, toCanonicalJson, type JsonObject } from '../../core/json.ts'
import { formatTextChange } from '../../core/text-change.ts'
import { quoteText, truncateText } from '../../core/text.ts'
import type { TimelineStep } from '../../core/timeline.ts'
import { isActionStep } from '../../reporters/step-pairing.ts'
import { createChange, RANK, type Change } from '../change.ts'
import { rankTextChange } from '../rank-text.ts'

export const ANSWER_SUBJECT = "Claude's answer"
const MAX_LIST_LENGTH = 200

/** Describes the lines in which two results differ. `subject` names their source, such as `the result of bash`. */
export function describeResultChange(subject: string, oldResult: string, newResult: string): Change {
  const [oldLines, newLines] = [oldResult.split('\n'), newResult.split('\n')]
  while (oldLines.length > 0 && oldLines[0] === newLines[0])
    for (const lines of [oldLines, newLines]) lines.shift()
  while (oldLines.length > 0 && oldLines.at(-1) === newLines.at(-1))
    for (const lines of [oldLines, newLines]) lines.pop()
  const [oldText, newText] = [oldLines.join('\n'), newLines.join('\n')]
  const textRank = rankTextChange(oldText, newText)
  return createChange('result-changed', [oldText, newText], {
    description: `${subject}: ${formatTextChange({ kind: 'changed', oldText, newText })}`,
    rank: textRank === RANK.versionOrDate ? textRank : Math.max(textRank, RANK.result),
    oldText,
    newText,
  })
}

/** Describes the differences in the call and the result of one step. */
export function describeStepChanges(oldStep: TimelineStep, newStep: TimelineStep): Change[] {
  if (!oldStep.call || !newStep.call) return []
  const changes: Change[] = []
  const [oldResult = '', newResult = ''] = [oldStep, newStep].map(
    ({ outcome }) => `${outcome?.error ? '(error) ' : ''}${outcome?.text ?? ''}`,
  )
  if (oldResult !== newResult)
    changes.push(describeResultChange(`the result of ${getActionName(newStep.call)}`, oldResult, newResult))
  if (!isActionStep(newStep) || toCanonicalJson(oldStep.call) === toCanonicalJson(newStep.call))
    return changes
  const [oldInput, newInput] = [oldStep.call, newStep.call].map(({ input }) =>
    toCanonicalJson({ ...input, coordinate: undefined, start_coordinate: undefined }),
  )
  if (oldInput !== newInput || getTargets(newStep.call).length === 0)
    return [...changes, describeActionChanges([oldStep], [newStep])]
  const description = 'pointer actions target other coordinates'
  return [...changes, createChange('actions-changed', 'targets', { description, rank: RANK.position })]
}

/** Describes consecutive steps that were replaced. One of the lists may be empty. */
export function describeActionChanges(oldSteps: TimelineStep[], newSteps: TimelineStep[]): Change {
  const [oldActions = [], newActions = []] = [oldSteps, newSteps].map((steps) =>
    steps.filter((step) => isActionStep(step) || step.kind === 'screen'),
  )
  if (oldActions.length + newActions.length === 0) {
    const description = 'screenshots or waits were added or removed'
    return createChange('actions-changed', 'passive', { description, rank: RANK.incidental })
  }
  const [oldText, newText] = [oldActions, newActions].map(
    (steps) => steps.map(({ title }) => title).join(', ') || undefined,
  )
  const identity = [oldActions, newActions].map((steps) => steps.map(({ call, title }) => call ?? title))
  const [oldList, newList] = [oldText, newText].map((text) => text && truncateText(text, MAX_LIST_LENGTH))
  const description = !oldList
    ? `steps added: ${newList}`
    : `steps ${newList ? `changed: ${oldList} became ${newList}` : `removed: ${oldList}`}`
  const rank = oldActions.some(({ kind }) => kind === 'screen') ? RANK.mask : RANK.actions
  return createChange('actions-changed', toCanonicalJson(identity), { description, rank, oldText, newText })
}

/** Describes the differences outside the timeline: prompts, answers and top-level fields. */
export function describeDataChanges(oldData: CassetteData, newData: CassetteData): Change[] {
  const [oldRuns, newRuns] = [listRuns(oldData.entries), listRuns(newData.entries)]
  const changes: Change[] = []
  for (const { prompt, answer } of newRuns) {
    const index = oldRuns.findIndex((run) => run.prompt === prompt)
    const [oldRun] = index < 0 ? [] : oldRuns.splice(index, 1)
    if (!oldRun) changes.push(describePrompt('added', prompt))
    else if (oldRun.answer !== answer)
      changes.push(describeResultChange(ANSWER_SUBJECT, oldRun.answer, answer))
  }
  changes.push(...oldRuns.map(({ prompt }) => describePrompt('removed', prompt)))

  const [oldFields, newFields] = [listSettings(oldData), listSettings(newData)]
  for (const name of Object.keys({ ...oldFields, ...newFields })) {
    const [oldText, newText] = [oldFields, newFields].map((fields) => toCanonicalJson(fields[name]) ?? 'none')
    if (oldText === newText) continue
    const description = `the cassette's ${name}: ${formatTextChange({ kind: 'changed', oldText, newText })}`
    const rank = name === 'exits' ? RANK.result : RANK.settings
    changes.push(
      createChange('settings-changed', [name, oldText, newText], { description, rank, oldText, newText }),
    )
  }
  return changes
}

function listSettings({
  entries: _entries,
  recordedAt: _recordedAt,
  desktop,
  ...fields
}: CassetteData): JsonObject {
  return { ...desktop, ...fields }
}

/** Returns each agent call's prompt and, for a check or an extraction, its answer. */
function listRuns(entries: Entry[]): { prompt: string; answer: string }[] {
  const runs: { prompt: string; answer: string }[] = []
  for (const entry of entries) {
    if (entry.type === 'run') {
      const { task, ...options } = entry.prompt
      const suffix = Object.keys(options).length > 0 ? ` ${toCanonicalJson(options)}` : ''
      runs.push({ prompt: `${entry.kind} ${quoteText(task, Infinity)}${suffix}`, answer: '' })
    }
    if (entry.type !== 'completion' || entry.request || runs.length === 0) continue
    for (const { name, input } of getContentBlocks(entry.reply))
      if (name === 'answer' && isObject(input)) runs.at(-1)!.answer = toCanonicalJson(input.value) ?? ''
  }
  return runs
}

function describePrompt(verb: 'added' | 'removed', prompt: string): Change {
  return createChange('actions-changed', [verb, prompt], {
    description: `${verb} the ${truncateText(prompt, MAX_LIST_LENGTH)}`,
    rank: RANK.actions,
    [verb === 'added' ? 'newText' : 'oldText']: prompt,
  })
}
