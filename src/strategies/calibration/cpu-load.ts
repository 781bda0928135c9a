import { availableParallelism } from 'node:os'
import { Worker } from 'node:worker_threads'

/** Keeps each core busy, as on a shared CI runner, until the returned function is called. */
export function startCpuLoad(): () => Promise<unknown> {
  const workers = Array.from(
    { length: availableParallelism() },
    () => new Worker('for (;;);', { eval: true, execArgv: [] }),
  )
  for (const worker of workers) worker.unref()
  return () => Promise.all(workers.map((worker) => worker.terminate()))
}
