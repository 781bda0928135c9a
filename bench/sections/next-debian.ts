import * as fs from 'node:fs'
import { join } from 'node:path'
import { createInvoiceFlow, TOOLKITS } from '../corpus/invoice.ts'
import { REAL_APPS } from '../corpus/real-apps.ts'
import { getCaseName, type Bench, type Row } from '../harness/bench.ts'
import type { Result } from '../harness/run.ts'

const ROOT = process.env.BENCH_DEBIAN_13 ?? '/var/tmp/debian-13'

/** The desktop's own files in /etc, mounted over those of the Debian 13 root. */
const PINNED_FILES = ['passwd', 'group', 'hostname', 'hosts'].map((name) => `/etc/${name}`)

/** Runs an app with the other system's programs, libraries and settings, inside the desktop's sandbox. */
const WRAPPER_COMMAND = [
  ['bwrap', '--dev-bind', '/', '/'],
  ...['/usr', '/etc'].map((directory) => ['--ro-bind', join(ROOT, directory), directory]),
  ...PINNED_FILES.map((file) => ['--ro-bind', file, file]),
].flat()

export async function measureNextDebian({ recordings, select, reportFailure }: Bench): Promise<Row[]> {
  const measure = "Cassettes of Debian 12 that replay with Debian 13's"
  if (!fs.existsSync(join(ROOT, 'usr/bin/featherpad')))
    return [{ measure: `${measure} apps`, result: `not run: make ${ROOT} with bench/debian-13.sh` }]
  const flows = [...TOOLKITS.map((toolkit) => createInvoiceFlow(toolkit)), ...REAL_APPS]
  const cases = flows.map((flow) => ({ flow, label: 'Debian 13', wrapperCommand: WRAPPER_COMMAND }))
  const results = await recordings.replay(select(cases, getCaseName), { workers: 2 })
  for (const result of results) if (!result.passed) reportFailure(result, 'differs')
  const formatSummary = (group: Result[]) => {
    const differing = group.filter(({ passed }) => !passed).map(({ flow }) => flow.name)
    const exceptions = differing.length > 0 ? ` (not ${differing.join(', ')})` : ''
    return `${group.length - differing.length} of ${group.length}${exceptions}`
  }
  return [
    {
      measure: `${measure} toolkits`,
      result: formatSummary(results.filter(({ flow }) => !REAL_APPS.includes(flow))),
    },
    {
      measure: `${measure} own apps`,
      result: formatSummary(results.filter(({ flow }) => REAL_APPS.includes(flow))),
    },
  ]
}
