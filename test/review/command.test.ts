import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { formatMarkdown } from '../../src/review/output/markdown.ts'
import { launchBrowser } from '../reporters/browser.ts'
import { makeProject } from '../support/project.ts'
import { createBashStep, createRepository, getCassettePath } from './repository.ts'
import { drawPage, type PageState } from './screens.ts'

async function createRestyledRepository() {
  const repository = createRepository()
  const writeAll = async (state: PageState) => {
    await repository.writeCassette('lists', [
      { frame: drawPage(state) },
      { frame: drawPage({ ...state, message: 'Saved' }) },
    ])
    await repository.writeCassette('searches', [{ frame: drawPage({ ...state, offset: 30 }) }])
  }
  await writeAll({})
  repository.commitAll()
  await writeAll({ headerColour: 0x5b2a86, total: '$237.00' })
  return repository
}

test('review groups equal changes across screens and tests, and compares with --base', async () => {
  const repository = await createRestyledRepository()
  repository.commitAll()
  expect(await repository.listChanges()).toEqual([])
  const occurrences = { tests: ['lists', 'searches'], screenCount: 3 }
  const { stdout } = await repository.cli(['review', '--json', '--base', 'HEAD~1'])
  expect(JSON.parse(stdout)).toMatchObject([
    { kind: 'text-changed', oldText: '$234.00', newText: '$237.00', ...occurrences },
    { kind: 'restyled', ...occurrences },
  ])
})

test('review names changes of results, actions, masks and whole cassettes', async () => {
  const repository = createRepository()
  const frame = drawPage()
  await repository.writeCassette('result', [createBashStep('order 7\ntotal 108.00\n')])
  for (const name of ['actions', 'mask', 'removed']) await repository.writeCassette(name, [{ frame }])
  repository.commitAll()
  await repository.writeCassette('result', [createBashStep('order 7\ntotal 103.00\n')])
  await repository.writeCassette('actions', [
    { frame },
    { frame: drawPage({ message: 'Payment failed' }), coordinate: [5, 6] },
  ])
  await repository.writeCassette('mask', [{ frame, moving: [{ x: 290, y: 60, width: 90, height: 40 }] }])
  await repository.writeCassette('added', [{ frame }])
  repository.remove(getCassettePath('removed'))
  const descriptions = (await repository.listChanges()).map(({ description }) => description)
  expect(descriptions.slice(0, 3)).toEqual([
    '"Payment failed" appeared',
    'the result of bash: "total 108.00" became "total 103.00"',
    expect.stringContaining('a 90x40 mask was added'),
  ])
  expect(descriptions.slice(3).toSorted()).toEqual([
    'steps added: left_click at (5, 6)',
    'the cassette of "added" was added',
    'the cassette of "removed" was removed',
  ])
})

test('review says what is wrong outside a repository, without a commit and with an unknown ref', async () => {
  expect(await makeProject().cli(['review'])).toMatchObject({
    code: 1,
    output: expect.stringContaining('not in a Git repository'),
  })
  const repository = createRepository()
  expect((await repository.cli(['review'])).output).toContain('has no commit yet')
  repository.commitAll()
  expect(await repository.cli(['review', '--base', 'origin/trunk'])).toMatchObject({
    code: 1,
    output: expect.stringContaining('The Git ref "origin/trunk" is unknown'),
  })
})

test('review resolves a committed LFS pointer once its object has been fetched', async () => {
  const repository = createRepository()
  await repository.writeCassette('lists', [{ frame: drawPage() }])
  const imageName = readdirSync(repository.path(getCassettePath('lists'))).find((name) =>
    name.endsWith('.webp'),
  )
  const imagePath = `${getCassettePath('lists')}/${imageName}`
  const image = readFileSync(repository.path(imagePath))
  const hash = createHash('sha256').update(image).digest('hex')
  repository.write(
    imagePath,
    `version https://git-lfs.github.com/spec/v1\noid sha256:${hash}\nsize ${image.length}\n`,
  )
  repository.commitAll()
  await repository.writeCassette('lists', [{ frame: drawPage({ total: '$237.00' }) }])
  expect(await repository.cli(['review'])).toMatchObject({
    code: 1,
    output: expect.stringMatching(/is a Git LFS pointer[^]*git lfs fetch origin HEAD/),
  })
  repository.write(`.git/lfs/objects/${hash.slice(0, 2)}/${hash.slice(2, 4)}/${hash}`, image)
  expect(await repository.listChanges()).toMatchObject([{ newText: '$237.00' }])
})

test('the Markdown table keeps screen text inside one code span', () => {
  const description = '@team | ``x`` <img>\n# \u001b[2J'
  const change = { id: 'ab12cd34', kind: 'text-added' as const, description, screenCount: 1 }
  expect(formatMarkdown([{ ...change, tests: ['a'], cassettes: ['a'] }])).toContain(
    '| `ab12cd34` | ``` @team \\| ``x`` <img> # \\u001b[2J ``` | 1 | ` a ` |',
  )
})

test('the page of review --open turns keys into a reject command that survives a reload', async () => {
  const repository = await createRestyledRepository()
  const { stdout } = await repository.cli(['review', '--open'])
  await using browser = await launchBrowser()
  const page = await browser.newPage()
  await page.goto(stdout.trim())
  const firstCard = page.locator('.change').first()
  expect(await firstCard.locator('h3').textContent()).toBe('"$234.00" became "$237.00"')
  expect(await firstCard.getByRole('img').count()).toBe(2)
  await page.keyboard.press('r')
  await page.getByText('0 kept, 1 rejected').waitFor()
  await page.keyboard.press('a')
  await page.getByText('1 kept, 1 rejected').waitFor()
  await page.reload()
  expect(await page.locator('.reject-command code').textContent()).toBe(
    `npx vitest-cua review --reject ${await firstCard.locator('code').textContent()}`,
  )
})
