import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { encloses, getBounds } from '../../src/core/geometry.ts'
import { renderReport, writeReport } from '../../src/reporters/html.ts'
import { getCloseUpViewport } from '../../src/reporters/ui/model/zoom.ts'

const directory = mkdtempSync(join(tmpdir(), 'cua-html-'))
afterAll(() => rmSync(directory, { recursive: true }))

const createReport = (name) => ({
  startedAt: '2027-01-02T09:30:00Z',
  duration: 1,
  mode: 'replay',
  images: {},
  tests: [{ id: 'a', name, file: 'a.test.ts', state: 'passed', duration: 1, errors: [] }],
})

test('any test name round-trips through the report, and adds no markup to it', async () => {
  const tagCount = renderReport(createReport('')).split('<').length
  const unit = fc.oneof(
    fc.constantFrom('</script>', '<!--', '$&', '\\', '"', '\r', '\0', '\ud800'),
    fc.string({ unit: 'binary' }),
  )
  const property = fc.property(fc.string({ unit }), (name) => {
    const html = Buffer.from(renderReport(createReport(name))).toString()
    expect(html.split('<')).toHaveLength(tagCount)
    expect(JSON.parse(/id="run">([^<]*)/.exec(html)[1]).tests[0].name).toBe(name)
  })
  await fc.assert(property, { seed: 1, numRuns: 100 })
})

test('the page may connect to nothing, and run only its own script', () => {
  const [, policy] = /Content-Security-Policy" content="(.*?)"/.exec(renderReport(createReport('a')))
  expect(policy).toMatch(/^default-src 'none'; script-src 'sha256-[^' ]+';/)
  expect(policy).not.toMatch(/unsafe|connect-src|http/)
})

test('concurrent writeReport calls leave one complete report', async () => {
  const file = join(directory, 'new', 'index.html')
  const reports = ['a', 'b'.repeat(1e6), 'c'].map(createReport)
  await Promise.all(reports.map((report) => writeReport(report, file)))
  expect(reports.map(renderReport).includes(readFileSync(file, 'utf8'))).toBe(true)
  expect(readdirSync(join(directory, 'new'))).toEqual(['index.html'])
})

test('a failed write leaves no temporary file', async () => {
  mkdirSync(join(directory, 'taken', 'index.html'), { recursive: true })
  await expect(writeReport(createReport('a'), join(directory, 'taken', 'index.html'))).rejects.toThrow(
    /EISDIR/,
  )
  expect(readdirSync(join(directory, 'taken'))).toEqual(['index.html'])
})

test('a close-up lies within the screen and encloses its target', async () => {
  const span = fc.tuple(fc.nat(900), fc.integer({ min: 1, max: 900 }), fc.nat(900))
  const property = fc.property(span, span, ([x, width, right], [y, height, below]) => {
    const [target, screen] = [
      { x, y, width, height },
      { width: x + width + right, height: y + height + below },
    ]
    expect(encloses(getCloseUpViewport(target, screen), target)).toBe(true)
    for (const factor of [0.3, 1, 3])
      expect(encloses(getBounds(screen), getCloseUpViewport(target, screen, factor))).toBe(true)
  })
  await fc.assert(property, { seed: 1 })
})
