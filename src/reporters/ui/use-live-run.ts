import { useEffect, useState } from 'preact/hooks'
import type { LiveUpdate, ReportTest } from '../report-data.ts'
import type { RunData } from './model/run-data.ts'
import { addImages, removeImage } from './screen/render.ts'

export type OpenPrompt = NonNullable<LiveUpdate['questions']>[number]

export interface LiveRun {
  run: RunData
  prompts: OpenPrompt[]
  manual?: LiveUpdate['manual']
  status: 'connecting' | 'live' | 'idle' | 'the run has ended'
}

function applyUpdate(
  previous: LiveRun,
  { images: _images, dropped: _dropped, questions, manual, testIds, isRunning, ...run }: LiveUpdate,
): LiveRun {
  const testsById = new Map([...previous.run.tests, ...run.tests].map((test) => [test.id, test]))
  return {
    run: { ...run, tests: testIds.flatMap((id) => testsById.get(id) ?? []) },
    prompts: questions ?? previous.prompts,
    manual: manual ?? previous.manual,
    status: isRunning ? 'live' : 'idle',
  }
}

/** The server has exited, so a running test will never report a result. */
function applyDisconnect({ run }: LiveRun): LiveRun {
  const tests = run.tests.map((test): ReportTest =>
    test.state === 'running' ? { ...test, state: 'interrupted' } : test,
  )
  return { run: { ...run, tests }, prompts: [], status: 'the run has ended' }
}

/** Subscribes to the live server. The page's path contains the token, so relative URLs include it. */
export function useLiveRun(initialRun: RunData): LiveRun {
  const [liveRun, setLiveRun] = useState<LiveRun>({ run: initialRun, prompts: [], status: 'connecting' })
  useEffect(() => {
    const events = new EventSource('events')
    events.addEventListener('message', ({ data }) => {
      const update: LiveUpdate = JSON.parse(data)
      for (const name of update.dropped) removeImage(name)
      addImages(update.images)
      setLiveRun((previous) => applyUpdate(previous, update))
    })
    events.addEventListener('error', () => {
      events.close()
      setLiveRun(applyDisconnect)
    })
    return () => events.close()
  }, [])
  return liveRun
}
