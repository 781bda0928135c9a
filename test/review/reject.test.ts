import { expect, test } from 'vitest'
import { readCassette } from '../../src/cassette/cassette.ts'
import type { Entry } from '../../src/cassette/schema.ts'
import { createBashStep, createRepository, getCassettePath, hashFrame, type Row } from './repository.ts'
import { drawPage, type PageState } from './screens.ts'

const PURPLE = { headerColour: 0x5b2a86 }
const WRONG_TOTAL = { total: '$237.00' }

const drawRows = (state: PageState) => [
  { frame: drawPage(state) },
  { frame: drawPage({ ...state, message: 'Saved' }) },
]
const hashRows = (state: PageState) => drawRows(state).map(({ frame }) => hashFrame(frame))

async function createChangedRepository(oldRows: Row[], newRows: Row[], names = ['lists']) {
  const repository = createRepository()
  for (const name of names) await repository.writeCassette(name, oldRows)
  repository.commitAll()
  for (const name of names) await repository.writeCassette(name, newRows)
  return { ...repository, ids: (await repository.listChanges()).map(({ id }) => id) }
}

test.for<[string, number, PageState]>([
  ['the total', 0, PURPLE],
  ['the restyle', 1, WRONG_TOTAL],
])('rejecting %s leaves exactly the screens of the other change', async ([, index, expectedState]) => {
  const repository = await createChangedRepository(drawRows({}), drawRows({ ...PURPLE, ...WRONG_TOTAL }))
  await repository.rejectChanges(repository.ids[index])
  expect(await repository.listChanges()).toMatchObject([{ id: repository.ids[1 - index] }])
  expect(await repository.hashFrames('lists')).toEqual(hashRows(expectedState))
})

test.for<[string, PageState]>([
  ['lies on a recoloured background', { paperColour: 0xfffbeb }],
  ['has also moved', { offset: 40 }],
])('rejecting a total that %s restores the cassette whole, and says so', async ([, redesign]) => {
  const repository = await createChangedRepository(drawRows({}), drawRows({ ...redesign, ...WRONG_TOTAL }))
  expect(await repository.rejectChanges(repository.ids[0])).toMatchObject([{ obstacle: expect.any(String) }])
  expect(repository.runGit('status', '--porcelain')).toBe('')
})

test("rejecting a tool's result restores the digests that cover it, and keeps the screens", async () => {
  const createRows = (text: string, state: PageState): Row[] => {
    const completion: Entry = {
      type: 'completion',
      id: 'msg',
      previous: null,
      digest: text,
      reply: {},
      cost: 0,
      ms: 1,
    }
    return [createBashStep(text), completion, ...drawRows(state)]
  }
  const repository = await createChangedRepository(createRows('108.00', {}), createRows('103.00', PURPLE))
  await repository.rejectChanges(repository.ids[0])
  const [step, completion] = readCassette(repository.path(getCassettePath('lists'))).data.entries
  expect([step, completion]).toMatchObject([{ text: '108.00' }, { digest: '108.00' }])
  expect(await repository.hashFrames('lists')).toEqual(hashRows(PURPLE))
})

test('an unknown id rejects nothing, not even the valid ids beside it', async () => {
  const repository = await createChangedRepository(drawRows({}), drawRows(WRONG_TOTAL))
  await expect(repository.rejectChanges(repository.ids[0], 'ffffffff')).rejects.toThrow(
    'No change has the id "ffffffff"',
  )
  expect(await repository.hashFrames('lists')).toEqual(hashRows(WRONG_TOTAL))
})

test('a kill during --reject leaves whole cassettes, and a second run completes it', async () => {
  const names = Array.from({ length: 8 }, (_, index) => `case-${index}`)
  const newState = { ...PURPLE, ...WRONG_TOTAL }
  const repository = await createChangedRepository(drawRows({}), drawRows(newState), names)
  const { child, finished } = repository.start(['review', '--reject', repository.ids[0]])
  await expect.poll(() => repository.exists('.cua/backups'), { interval: 1, timeout: 100_000 }).toBe(true)
  child.kill('SIGKILL')
  await finished
  for (const name of names)
    expect([hashRows(newState), hashRows(PURPLE)]).toContainEqual(await repository.hashFrames(name))
  // The process may have finished before the signal.
  if ((await repository.listChanges()).length > 1) await repository.rejectChanges(repository.ids[0])
  for (const name of names) expect(await repository.hashFrames(name)).toEqual(hashRows(PURPLE))
})
