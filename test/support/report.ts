import { readFileSync } from 'node:fs'
import type { ReportData } from '../../src/reporters/report-data.ts'

/** Parses the run and the images that an HTML report embeds. */
export function readReport(file: string): ReportData {
  const html = readFileSync(file, 'utf8')
  const parseScript = (id: string) => JSON.parse(new RegExp(`json" id="${id}">([^<]*)`).exec(html)![1]!)
  return { ...parseScript('run'), images: parseScript('images') }
}
