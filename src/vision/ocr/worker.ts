import { parentPort } from 'node:worker_threads'
import { CuaError, getErrorMessage } from '../../core/errors.ts'
import { readImage, type ReadRequest } from './screen-reader.ts'
import type { ScreenText } from './types.ts'

export type WorkerResponse = { id: number } & (
  | { text: ScreenText }
  | { message: string; isUserError: boolean }
)

const sendResponse = (response: WorkerResponse) => parentPort!.postMessage(response, [])

parentPort!.on('message', ({ id, request }: { id: number; request: ReadRequest }) => {
  readImage(request).then(
    (text) => sendResponse({ id, text }),
    (error: unknown) =>
      sendResponse({ id, message: getErrorMessage(error), isUserError: error instanceof CuaError }),
  )
})
