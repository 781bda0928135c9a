import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import axe from 'axe-core'
import { afterAll, afterEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { toRgba } from '../../src/core/image.ts'
import { writeReport } from '../../src/reporters/html.ts'
import { getCloseUpViewport } from '../../src/reporters/ui/model/zoom.ts'
import { launchBrowser } from './browser.ts'
import { MARKUP, createSampleReport, SIZE } from './sample.ts'

const directory = mkdtempSync(join(tmpdir(), 'cua-viewer-'))
const file = join(directory, 'index.html')
const [{ data, expected, wrong: actualFrame, difference }, browser] = await Promise.all([
  createSampleReport(),
  launchBrowser(),
])
await writeReport(data, file)

const page = await browser.newPage({
  viewport: { width: 1440, height: 900 },
  permissions: ['clipboard-read', 'clipboard-write'],
})
const pageProblems = []
page.on('console', (message) => pageProblems.push(message.text()))
page.on('pageerror', (error) => pageProblems.push(error.message))
page.on('request', (request) => /^(file|data):/.test(request.url()) || pageProblems.push(request.url()))
afterEach(() => expect(pageProblems.splice(0)).toEqual([]))
afterAll(async () => {
  await browser.close()
  rmSync(directory, { recursive: true })
})

async function openReport(hash = '', path = file) {
  await page.goto('about:blank')
  await page.goto(`${pathToFileURL(path).href}#${hash}`)
}
const pollValue = (read) => expect.poll(read, { timeout: 20_000 })
const expectText = (selector) => pollValue(() => page.locator(selector).first().textContent())
const expectTexts = (selector) => pollValue(() => page.locator(selector).allTextContents())
const clickButton = (name) => page.getByRole('button', { name, exact: true }).click()
const getImage = (name) => page.getByRole('img', { name, exact: true })
const readPixels = async (name) =>
  Buffer.from(
    await getImage(name).evaluate(
      (canvas) => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data,
    ),
  )

describe('a failure', () => {
  test('opens on its step, with the cause', async () => {
    await openReport()
    await expectText('.failure-summary h3').toBe('The screen differs from the recording before step 4 of 6')
    await expectText('.failure-summary dl').toContain(`${difference.pixels} px in`)
    await expectText('.step h3').toMatch(/^step 4: left_click at \(830, 438\) diverged/)
    await expectText('.details').toMatch(/I will save.*msg_01\w+ diverged/s)
    await expectText('.collapsibles pre').toBe('ready\ndiscount table is stale\n')
    await page.getByText('The whole error').click()
    await expectText('.failure-summary .copyable code').toBe('npx vitest-cua run --heal invoice.test.ts')
  })

  test('shows the exact pixels of both screens, enlarged and without scrolling', async () => {
    await openReport()
    const view = getCloseUpViewport(difference.areas[0], SIZE)
    expect((await readPixels('Expected, close up')).equals(toRgba(expected, view))).toBe(true)
    expect((await readPixels('Actual, close up')).equals(toRgba(actualFrame, view))).toBe(true)
    const box = await getImage('Actual, close up').boundingBox()
    expect(box.width / view.width).toBeGreaterThan(3)
    expect(box.y + box.height).toBeLessThan(720)
  })

  test('has an overlay of just the changed pixels, a blink and a slider', async () => {
    await openReport()
    await clickButton('Overlay')
    const overlay = new Uint32Array(new Uint8Array(await readPixels('Difference')).buffer)
    expect(overlay.filter((colour) => colour === 0xff0000ff)).toHaveLength(difference.pixels)
    await clickButton('Blink')
    for (const label of ['Actual', 'Expected']) await expectText('figcaption b').toBe(label)
    await clickButton('Slider')
    await page.getByRole('slider').fill('20')
    await pollValue(() =>
      page.locator('.slider .screen .screen').evaluate((top) => getComputedStyle(top).clipPath),
    ).toContain('80%')
  })

  test('gives the desktop.ignore for a dragged rectangle', async () => {
    await openReport()
    await expectText('.ignore code').toBe('desktop.ignore({ x: 496, y: 362, width: 150, height: 24 })')
    const view = getCloseUpViewport(difference.areas[0], SIZE)
    const box = await getImage('Actual, close up').boundingBox()
    const moveTo = (x, y) =>
      page.mouse.move(
        box.x + ((x + 0.5) * box.width) / view.width,
        box.y + ((y + 0.5) * box.height) / view.height,
      )
    await moveTo(49, 29)
    await page.mouse.down()
    await moveTo(10, 10)
    await page.mouse.up()
    await clickButton('Copy')
    await pollValue(() => page.evaluate(() => navigator.clipboard.readText())).toBe(
      `desktop.ignore({ x: ${view.x + 10}, y: ${view.y + 10}, width: 40, height: 20 })`,
    )
  })

  test('of text gets a text diff', async () => {
    await openReport('test=output')
    await expectTexts('del, ins').toEqual(['108', '103'])
  })

  test('that is no divergence shows the error, the last screen and the output', async () => {
    await openReport('test=assertion')
    await expectText('.failure-summary').toContain('AssertionError: expected 103 to be 108')
    await expectText('.failure-summary pre').toBe('- 108\n+ 103')
    await getImage('The screen when the test failed').waitFor()
    await expectText('.collapsibles pre').toContain('discount table is stale')
  })
})

test('lists failures first, and finds tests by state, name and step', async () => {
  await openReport()
  await pollValue(() =>
    page.locator('.tests .icon').evaluateAll((icons) => icons.map((icon) => icon.ariaLabel).join()),
  ).toMatch(/^(failed,){4}(passed,){5}skipped$/)
  await expectText('.summary dl').toContain('Cost to record$0.5800Paid now$0.2500Saved$0.4700')
  await clickButton('1 changed')
  await expectTexts('.tests .name').toEqual(['invoice > accepted'])
  await clickButton('10 all')
  await page.keyboard.press('/')
  await page.keyboard.type('LOVELACE masked')
  await expectTexts('.tests .name').toEqual(['invoice > masked'])
  await page.keyboard.press('Enter')
  await expectText('.title h2').toContain('invoice > masked')
})

test('steps by keyboard and by playback, with a link for each step and its action drawn', async () => {
  await openReport('test=passes&step=1')
  await expectText('.step h3').toContain('step 2: type')
  for (const [step, action] of ['scroll', 'left_click', 'left_click_drag'].entries()) {
    await page.keyboard.press('ArrowRight')
    await page.locator(`[data-action=${action}]`).waitFor({ state: 'attached' })
    await pollValue(() => new URL(page.url()).hash).toBe(`#test=passes&step=${step + 2}`)
  }
  await page.keyboard.press('Space')
  await expectText('.step h3').toContain('the last screen')
  await page.getByText('Reply', { exact: true }).click()
  await expectText('.details details pre').toContain('The invoice is saved.')
  await page.keyboard.press('j')
  await expectText('.title h2').toContain('invoice > masked')
})

test('a key that comes right after a click on a link acts on the linked test', async () => {
  await openReport()
  // A busy browser dispatches input events before it runs its queued tasks, such as the one for `hashchange`.
  await page.locator('.tests a', { hasText: 'passes' }).evaluate(async (link) => {
    link.click()
    await Promise.resolve()
    dispatchEvent(new KeyboardEvent('keydown', { key: 'Home' }))
  })
  expect(await page.evaluate(() => location.hash)).toBe('#test=passes&step=0')
  await page.goBack()
  await expectText('.title h2').toContain('invoice > digit')
})

test('playback does not navigate back to a test that the user has left', async () => {
  await openReport('test=passes&step=0')
  const hash = await page.evaluate(async () => {
    const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
    dispatchEvent(new KeyboardEvent('keydown', { key: ' ' }))
    await wait(200)
    // The playback timer expires while the page is busy, and the key is handled first.
    for (const end = Date.now() + 700; Date.now() < end;);
    dispatchEvent(new KeyboardEvent('keydown', { key: 'j' }))
    await wait(100)
    return location.hash
  })
  expect(hash).toBe('#test=masked')
})

test('marks what was not compared, and filters steps', async () => {
  await openReport('test=masked&step=2')
  await expectTexts('.legend').toEqual([
    expect.stringContaining('150×24 at (496, 362), left out by desktop.ignore'),
    expect.stringContaining('in motion'),
    expect.stringContaining('the secret {{password}}'),
  ])
  await pollValue(() => page.locator('figure').first().locator('.masked').count()).toBe(3)
  await clickButton('3 screens not compared in full')
  await expectTexts('.strip .badges').toEqual(['not compared', 'partly compared', 'partly compared'])
  for (const [filter, steps] of [
    ['Action: left_click', ['1', '4']],
    ['Tool: bash', ['6']],
    ['Errors', ['6']],
  ]) {
    await page.getByLabel('Filter steps').selectOption(filter)
    await expectTexts('.strip .step-title b').toEqual(steps)
  }
  await expectText('.details').toContain('No such file')
})

test('shows the old run beside the new, at the first change', async () => {
  await openReport('test=accepted')
  await expectText('.step h3').toMatch(/^step 3.*changed/)
  await expectText('.compare .toolbar').toContain('100×36 at (780, 420)')
  await expectTexts('figcaption b').toEqual(['Old', 'New'])
})

test('after a heal, compares with the step that diverged and marks the dropped steps', async () => {
  const healed = structuredClone(data.tests.find(({ id }) => id === 'passes'))
  const { trace } = healed
  const { steps, frames } = trace.recording
  const healedFrames = [
    ...frames.slice(0, 2),
    { patches: [{ ...SIZE, x: 0, y: 0, image: data.tests[1].trace.actual }] },
  ]
  const endCheck = { ...steps.at(-1), index: 2, before: 2, completion: 'msg_healed' }
  trace.previous = trace.recording
  trace.recording = { ...trace.previous, steps: [...steps.slice(0, 2), endCheck], frames: healedFrames }
  trace.changed = true
  const healedFile = join(directory, 'healed.html')
  await writeReport({ ...data, tests: [healed] }, healedFile)
  await openReport('', healedFile)
  await expectText('.notice').toContain('1 screen check changed, 4 steps dropped')
  await expectText('figcaption').toContain('Oldstep 3: scroll')
  await expectText('.compare .toolbar').toContain(`at (${difference.areas[0].x}, ${difference.areas[0].y})`)
  await expectTexts('.strip .dropped b').toEqual(['3', '4', '5', '6'])
})

test('counts only tool calls as steps', async () => {
  await openReport('test=accepted')
  await expectText('.title dl').toContain('Steps6')
  await expectText('option').toBe('All steps (6 + 1 screen check)')
  await expectText('.notice').toContain('4 steps and 1 screen check changed')
})

test('Back undoes j, and a reload keeps the filters', async () => {
  await openReport()
  await page.keyboard.press('j')
  await expectText('.title h2').toContain('invoice > output')
  await page.goBack()
  await expectText('.title h2').toContain('invoice > digit')
  await clickButton('5 passed')
  await page.getByRole('searchbox').fill('masked')
  await page.keyboard.press('Enter')
  await page.getByLabel('Filter steps').selectOption('Tool: bash')
  await page.reload()
  await expectTexts('.filters [aria-pressed=true]').toEqual(['5 passed'])
  await expectTexts('.tests .name').toEqual(['invoice > masked'])
  await expectTexts('.strip .step-title b').toEqual(['6'])
})

test('removes a filter that would hide the selected step, or that has no button', async () => {
  await openReport('test=digit&step=5&filter=Tool:+bash&tag=flaky')
  await expectTexts('.strip .step-title b').toEqual(['6'])
  await page.keyboard.press('f')
  await expectTexts('.strip [aria-current=true] b').toEqual(['4'])
  await pollValue(() => new URL(page.url()).hash).toBe('#test=digit')
})

describe('shortcuts', () => {
  const focusActions = {
    'the slider': async () => {
      await clickButton('Slider')
      await page.getByRole('slider').click()
    },
    'the step filter': () => page.getByLabel('Filter steps').focus(),
    'a test filter': () => clickButton('10 all'),
    'a thumbnail': () => page.locator('.strip [aria-current=true]').click(),
    'the search box, after Escape': async () => {
      await page.getByRole('searchbox').click()
      await page.keyboard.press('Escape')
    },
  }

  test.for(Object.keys(focusActions))('work with the focus on %s', async (name) => {
    await openReport()
    await focusActions[name]()
    await page.keyboard.press('ArrowLeft')
    await expectText('.step h3').toContain('step 3')
    await page.keyboard.press('j')
    await expectText('.title h2').toContain('invoice > output')
  })

  test('Space starts playback from a thumbnail, and f stops it', async () => {
    await openReport()
    await page.locator('.strip button').first().click()
    await page.keyboard.press('Space')
    await getImage('Pause').waitFor()
    await page.keyboard.press('f')
    await expectText('.step h3').toContain('step 4')
    expect(await getImage('Pause').count()).toBe(0)
  })
})

test.for([
  ['digit', 'Actual, close up'],
  ['accepted', 'New, close up'],
])('at 800x700, the comparison of the test %s is visible without scrolling', async ([id, imageName]) => {
  await page.setViewportSize({ width: 800, height: 700 })
  onTestFinished(() => page.setViewportSize({ width: 1440, height: 900 }))
  await openReport(`test=${id}`)
  const box = await getImage(imageName).boundingBox()
  expect(box.y + box.height).toBeLessThan(700)
})

test('shows drift with both ids, both actions and the agreement', async () => {
  await openReport('test=drift')
  await expectText('.summary dl').toContain('85% (6 of 7)')
  await expectTexts('.answer').toEqual([
    expect.stringMatching(/\(830, 438\)msg_01/),
    expect.stringMatching(/differs.*\(690, 316\)msg_live3/),
  ])
  await pollValue(() => page.locator('.drift [data-action]').count()).toBe(2)
})

test('says when the agent was tested and not the app', async () => {
  await openReport('test=agent')
  await expectText('.notice').toContain('tested the agent, not the app')
})

test('keeps markup as text', async () => {
  await openReport()
  await page.locator('.tests a', { hasText: 'injected' }).click()
  await page.keyboard.press('Home')
  await expectText('.title h2').toContain(MARKUP)
  await expectTexts('.details .prose').toEqual([MARKUP, MARKUP])
  expect(await page.locator('#injected, img').count()).toBe(0)
})

test('copes with a stale link, a missing image and an empty run', async () => {
  await openReport('test=gone&step=99')
  await expectText('.notice').toBe('The linked test is not in this report.')
  const other = join(directory, 'other.html')
  await writeReport({ ...data, images: {} }, other)
  await openReport('test=digit&step=99', other)
  await expectText('.screen').toBe('An image of this screen is missing or damaged.')
  await writeReport({ ...data, tests: [] }, other)
  await openReport('', other)
  await expectText('main').toBe('No cuaTest ran.')
})

test.for([
  ['light', 1440],
  ['dark', 380],
])('has no axe finding and no sideways scroll: %s, %i px wide', async ([colorScheme, width]) => {
  await page.emulateMedia({ colorScheme })
  await page.setViewportSize({ width, height: 900 })
  await openReport()
  await page.evaluate(axe.source)
  for (const id of ['digit', 'output', 'masked&step=1', 'accepted', 'drift']) {
    await page.evaluate((hash) => (location.hash = hash), `test=${id}`)
    await expectText('.title h2').toContain(id.split('&')[0])
    await vi.waitUntil(async () => (await page.locator('.screen.blank').count()) === 0, 20_000)
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }))
    expect(violations.map((found) => `${id} ${found.id}: ${found.nodes[0].html}`)).toEqual([])
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width)
  }
})
