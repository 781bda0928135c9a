import { useState } from 'preact/hooks'

/** The input for the answer to an `agent.extract`. Text that is not JSON is submitted as a string. */
export function AnswerForm({ schema, onAnswer }: { schema: unknown; onAnswer: (value: unknown) => void }) {
  const [text, setText] = useState('')

  function submitAnswer(): void {
    try {
      onAnswer(JSON.parse(text))
    } catch {
      onAnswer(text)
    }
  }

  return (
    <>
      {schema !== undefined && <code>{JSON.stringify(schema)}</code>}
      <input
        aria-label="The answer, as JSON"
        placeholder="The answer, as JSON"
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={({ key }) => key === 'Enter' && submitAnswer()}
      />
      <button class="primary" onClick={submitAnswer}>
        Answer
      </button>
    </>
  )
}
