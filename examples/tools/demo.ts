import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { styleText } from 'node:util'
import { copyExamples, runTests, recordWithStandIn } from './run.ts'

const SPEC = 'gtk-form.test.ts'
const directory = copyExamples()

async function runDemoStep(title: string, run: () => Promise<boolean>, shouldPass = true): Promise<void> {
  console.log(`\n${styleText('bold', title)}`)
  if ((await run()) === shouldPass) return
  console.error(`\nThe demo stops here, since that should have ${shouldPass ? 'passed' : 'failed'}.`)
  console.error('To check this machine: npx vitest-cua doctor')
  process.exit(1)
}

if (process.argv.includes('--claude')) {
  await runDemoStep(`1/3  Recording examples/${SPEC} with Claude. This is billed.`, () =>
    runTests(directory, ['--record', SPEC]),
  )
} else {
  await runDemoStep(
    `1/3  Recording examples/${SPEC} with the stand-in: a script that answers in place of Claude.\n` +
      '     The desktop and the app are real, and the tokens and cost are made up. For Claude: scripts/demo --claude',
    () => recordWithStandIn(directory, [SPEC]),
  )
}
await runDemoStep('2/3  Replaying it, with no model.', () => runTests(directory, [SPEC]))
await runDemoStep(
  '3/3  Replaying it against a build that shows 103.00 in place of 108.00. This must fail.',
  () => runTests(directory, [SPEC], { INVOICE_BUILD: 'broken' }),
  false,
)
if (!existsSync(join(directory, '.cua/evidence'))) {
  console.error('\nThat failed, but not on a difference of the screen.')
  process.exit(1)
}

// Where `npx vitest-cua report` looks, from the top of the repository.
const report = join(directory, '../.cua/report/index.html')
cpSync(join(directory, '.cua/report/index.html'), report)
console.log(`${styleText('bold', 'The replay caught the wrong digit.')} To see it: npx vitest-cua report`)
console.log(`  ${pathToFileURL(report).href}`)
