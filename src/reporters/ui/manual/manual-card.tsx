import { useMemo, useState } from 'preact/hooks'
import type { ManualRequest, StepCommand, Turn } from '../../../core/step-source.ts'
import { getImageUrl } from '../screen/render.ts'
import { AnswerForm } from './answer-form.tsx'
import { InputTranslator } from './input-translator.ts'
import { RemoteScreen } from './remote-screen.tsx'

const LABELS = { task: 'Task', check: 'Is this true?', extract: 'Question' }

interface Props {
  taskId: number
  turn: Turn
  /** The test's current screen. It replaces `turn.image`, which was captured after the last action. */
  liveImageName?: string
}

let requestQueue: Promise<unknown> = Promise.resolve()

/** Sends one request at a time, because concurrent ones could arrive out of order. */
function postRequest(request: ManualRequest): void {
  requestQueue = requestQueue
    .then(() => fetch('manual', { method: 'POST', body: JSON.stringify(request) }))
    .catch(() => {})
}

/** The task or question that a person performs. Must be keyed by `taskId`. */
export function ManualCard({ taskId, turn, liveImageName }: Props) {
  const { test, kind, task, instructions, placeholders = {}, schema, size, error, image } = turn
  const [{ differences = [], completedSteps = [] }] = useState(turn)
  const [pendingText, setPendingText] = useState('')
  const translator = useMemo(
    () =>
      new InputTranslator(
        (actions) => postRequest({ taskId, command: { type: 'act', actions } }),
        setPendingText,
      ),
    [],
  )
  const imageUrl =
    kind === 'task' && liveImageName ? getImageUrl(liveImageName) : `data:image/png;base64,${image}`

  function sendCommand(command: StepCommand): void {
    translator.flushAction()
    postRequest({ taskId, command })
  }

  // `detail` is the click count. The second click of a double click could land on the next task's button.
  const renderButton = (label: string, command: StepCommand, className?: string) => (
    <button class={className} onClick={({ detail }) => detail <= 1 && sendCommand(command)}>
      {label}
    </button>
  )

  return (
    <section class="card prompt manual" aria-label="Manual recording">
      <p class="muted">
        {test}: {LABELS[kind]}
      </p>
      <h2>{task}</h2>
      {instructions && <p class="prose">{instructions}</p>}
      {differences.length > 0 && <p class="notice">Differs from the cassette: {differences.join('; ')}</p>}
      {completedSteps.length > 0 && <p class="muted">Already performed: {completedSteps.join('; ')}</p>}
      <div class="toolbar">
        {kind === 'task' &&
          renderButton('Finish the task', { type: 'done', summary: 'Performed by hand.' }, 'primary')}
        {kind === 'check' && renderButton('True', { type: 'answer', value: true }, 'primary')}
        {kind === 'check' && renderButton('False', { type: 'answer', value: false })}
        {kind === 'extract' && (
          <AnswerForm schema={schema} onAnswer={(value) => sendCommand({ type: 'answer', value })} />
        )}
        {kind !== 'check' &&
          renderButton('Fail the test', { type: 'fail', reason: 'It was failed on the live page.' })}
        {renderButton('Restart the test', { type: 'restart' })}
        {Object.entries(placeholders).map(([name, value]) => (
          <button
            key={name}
            title={value ?? 'A secret'}
            // Keeps the keyboard focus on the desktop.
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => sendCommand({ type: 'act', actions: { action: 'type', text: `{{${name}}}` } })}
          >
            {`Type {{${name}}}`}
          </button>
        ))}
      </div>
      {kind === 'task' ? (
        <RemoteScreen imageUrl={imageUrl} size={size} translator={translator} />
      ) : (
        <img src={imageUrl} alt="The screen" />
      )}
      <p class={error ? 'notice' : 'muted'} role="status">
        {pendingText ? `Typing: ${pendingText}` : error}
      </p>
    </section>
  )
}
