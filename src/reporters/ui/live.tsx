import { App } from './app.tsx'
import { ManualCard } from './manual/manual-card.tsx'
import type { RunData } from './model/run-data.ts'
import { PromptCard } from './prompt-card.tsx'
import { useLiveRun } from './use-live-run.ts'

/** The report of a run in progress. It shows one prompt at a time, so that no card moves under the pointer. */
export function LiveApp({ initialRun }: { initialRun: RunData }) {
  const { run, prompts, manual, status } = useLiveRun(initialRun)
  const [prompt] = prompts

  function findLiveImageName(testName: string): string | undefined {
    const owners = run.tests.filter(({ state, name }) => state === 'running' && name === testName)
    return owners.length === 1 ? owners[0]?.trace?.actual : undefined
  }

  return (
    <App run={run} status={status}>
      {prompt && (
        <PromptCard
          key={prompt.id}
          prompt={prompt}
          liveImageName={findLiveImageName(prompt.test)}
          queuedCount={prompts.length - 1}
        />
      )}
      {manual?.turn && (
        <ManualCard
          key={`task-${manual.taskId}`}
          taskId={manual.taskId}
          turn={manual.turn}
          liveImageName={findLiveImageName(manual.turn.test)}
        />
      )}
    </App>
  )
}
