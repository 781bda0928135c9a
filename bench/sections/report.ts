import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Browser } from 'playwright-core'
import { writeReport } from '../../src/reporters/html.ts'
import type { ReportData, ReportTest } from '../../src/reporters/report-data.ts'
import { startStandIn } from '../../src/stand-in/index.ts'
import { launchBrowser } from '../../test/reporters/browser.ts'
import { readReport } from '../../test/support/report.ts'
import { makeProject, REPOSITORY, type Project } from '../../test/support/project.ts'
import { computeMedian, type Bench, type Row } from '../harness/bench.ts'

/** Recording the 200 steps takes five minutes, so it is done once. */
const CACHE_DIRECTORY = join(import.meta.dirname, '../.cache/report')
const STEP_COUNTS = [10, 30, 200]

const FORM = `
import tkinter
root = tkinter.Tk()
root.attributes('-fullscreen', True)
for index in range(100):
    x, y = index // 20 * 250, index % 20 * 38 + 20
    tkinter.Label(root, text=f'Field {index + 1}').place(x=x + 10, y=y)
    tkinter.Entry(root, insertofftime=0).place(x=x + 85, y=y, width=160, height=26)
root.mainloop()
`
const SPEC = `import { cuaTest } from 'vitest-cua'
for (const steps of ${JSON.stringify(STEP_COUNTS)}) {
  cuaTest.concurrent(\`form of \${steps} steps\`, async ({ desktop, agent }) => {
    await desktop.launch('/usr/bin/python3', ['form.py'])
    await agent.run(\`Fill the form in \${steps} steps\`, { maxSteps: 250, maxCost: 100 })
  })
}
`

function createTurn(step: number) {
  const field = step >> 1
  const click = {
    action: 'left_click',
    coordinate: [Math.floor(field / 20) * 250 + 200, (field % 20) * 38 + 33],
  }
  const call = step % 2 ? { action: 'type', text: `Order ${(field + 1) * 7919}` } : click
  return {
    text: `The fields before field ${field + 1} are filled in, so I will go on with that one.`,
    calls: [call],
  }
}

async function run(project: Project, args: string[], env?: Record<string, string>): Promise<number> {
  const start = performance.now()
  const { code, output } = await project.cli(['run', ...args], { env })
  if (code !== 0) throw new Error(output)
  return performance.now() - start
}

/** Loading the writer and writing the last run's report, in a new process, as the reporter does. */
function measureWriteTime(file: string): number {
  const script = `
    const data = JSON.parse(fs.readFileSync(0, 'utf8'))
    const start = performance.now()
    import(process.argv[1]).then((html) => html.writeReport(data, process.argv[2])).then(() => console.log(String(performance.now() - start)))`
  const writer = pathToFileURL(join(REPOSITORY, 'dist/reporters/html.js')).href
  return Number(
    execFileSync(process.execPath, ['-e', script, writer, file], {
      input: JSON.stringify(readReport(file)),
    }),
  )
}

/** One real test 200 times over. Each copy gets images of its own, as if no two tests shared a screen. */
function createLargeReport({ tests, images, ...run }: ReportData): ReportData {
  const json = JSON.stringify([tests.find(({ state }) => state === 'passed'), images])
  const names = new RegExp(`"(${Object.keys(images).join('|')})"`, 'g')
  const copies = Array.from({ length: 200 }, (_, index): [ReportTest, ReportData['images']] =>
    JSON.parse(json.replaceAll(names, `"$1-${index}"`)),
  )
  return {
    ...run,
    tests: copies.map(([test], index) => ({ ...test, id: String(index) })),
    images: Object.fromEntries(copies.flatMap(([, copyImages]) => Object.entries(copyImages))),
  }
}

/** From the start of navigation until a step's screen has been drawn. */
async function measureOpenTime(browser: Browser, file: string, hash = ''): Promise<number> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
  await page.addInitScript(`window.drawn = new Promise((resolve) => new MutationObserver(() => {
    if (document.querySelector('.screen canvas')) requestAnimationFrame(() => resolve(performance.now()))
  }).observe(document, { childList: true, subtree: true }))`)
  await page.goto(`${pathToFileURL(file).href}#${hash}`)
  const ms = await page.evaluate<number>('window.drawn')
  await page.close()
  return ms
}

async function createRecordedProject(): Promise<Project> {
  const project = makeProject({ 'form.py': FORM, 'form.test.ts': SPEC })
  if (!existsSync(CACHE_DIRECTORY)) {
    const scripts = STEP_COUNTS.map((steps) => [
      `in ${steps} steps`,
      Array.from({ length: steps }, (_, step) => createTurn(step)),
    ])
    await using api = await startStandIn({ scripts: Object.fromEntries(scripts) })
    await run(project, ['--record'], api.env)
    cpSync(project.path('__cassettes__'), CACHE_DIRECTORY, { recursive: true })
  }
  cpSync(CACHE_DIRECTORY, project.path('__cassettes__'), { recursive: true })
  return project
}

/** The report's size and speed. */
export async function measureReport({ rounds }: Pick<Bench, 'rounds'>): Promise<Row[]> {
  const project = await createRecordedProject()
  const file = project.path('.cua/report/index.html')
  await using browser = await launchBrowser()
  const getSizeMb = () => statSync(file).size / 1e6
  async function measureMedian(measure: () => Promise<number> | number): Promise<number> {
    const values: number[] = []
    for (let round = 0; round < rounds; round++) values.push(await measure())
    return computeMedian(values)
  }

  const rows: Row[] = []
  for (const steps of STEP_COUNTS) {
    const total = await measureMedian(() => run(project, ['-t', `of ${steps} steps`]))
    const writeMs = await measureMedian(() => measureWriteTime(file))
    const percentage = (100 * writeMs) / total
    rows.push({
      measure: `Writing the report, as a share of a green run of ${steps} steps`,
      target: 'under 5%',
      result: `${percentage.toFixed(1)}% (${writeMs.toFixed(0)} of ${total.toFixed(0)} ms)`,
      met: percentage < 5,
    })
    if (steps === 30) {
      await writeReport(createLargeReport(readReport(file)), file)
      const ms = await measureMedian(() => measureOpenTime(browser, file))
      rows.push({
        measure: 'Opening a report of 200 tests of 30 steps',
        target: 'under 1 s',
        result: `${ms.toFixed(0)} ms (${getSizeMb().toFixed(1)} MB)`,
        met: ms < 1000,
      })
    } else if (steps === 200) {
      const last = `test=${readReport(file).tests.at(-1)?.id}&step=199`
      const ms = await measureMedian(() => measureOpenTime(browser, file, last))
      rows.push(
        {
          measure: 'The report of a 200-step form run',
          target: 'under 2 MB',
          result: `${getSizeMb().toFixed(2)} MB`,
          met: getSizeMb() < 2,
        },
        { measure: 'Opening it at its last step', result: `${ms.toFixed(0)} ms` },
      )
    }
  }
  return rows
}
