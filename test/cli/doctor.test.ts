import { chmodSync } from 'node:fs'
import { expect, test } from 'vitest'
import { explainConfinement } from '../../src/cli/doctor/system.ts'
import { makeProject } from '../support/project.ts'

test('doctor starts a desktop, and only warns about missing credentials', async () => {
  const { code, output } = await makeProject().cli(['doctor'])
  expect(output).toMatch(/^ok +Desktop +Started at 1280x800/m)
  expect(output).toMatch(/^warning +Credentials .*\n +export ANTHROPIC_API_KEY=/m)
  expect(code).toBe(0)
})

test('doctor prints the command for each problem, and never prints a key', async () => {
  const project = makeProject()
  project.remove('node_modules/vitest')
  project.write('node_modules/vitest/package.json', '{ "version": "3.2.7" }')
  const env = { PATH: project.root, ANTHROPIC_API_KEY: 'dummy-value' }
  const { code, output } = await project.cli(['doctor'], { env })
  expect(output).toMatch(/^problem +Vitest +3\.2\.7 .*\n +npm install --save-dev vitest@5$/m)
  expect(output).toContain('sudo apt-get install xvfb openbox dbus-daemon')
  expect(output).toContain('sudo apt-get install bubblewrap')
  expect(output).toMatch(/^ok +Credentials +From ANTHROPIC_API_KEY/m)
  expect(output).not.toContain('dummy-value')
  expect(code).toBe(1)
})

test('doctor prints the stderr of an Xvfb that fails to start', async () => {
  const project = makeProject({ 'bin/Xvfb': '#!/bin/sh\necho "no keymap" >&2\nexit 1\n' })
  chmodSync(project.path('bin/Xvfb'), 0o755)
  const { code, output } = await project.cli(['doctor'], {
    env: { PATH: `${project.path('bin')}:/usr/bin:/bin` },
  })
  expect(output).toMatch(/^problem +Desktop +Xvfb did not start.*\n +no keymap/m)
  expect(code).toBe(1)
})

test('doctor names AppArmor when it blocks bubblewrap', () => {
  const finding = explainConfinement('bwrap: setting up uid map: Permission denied', () => '1')
  expect(finding.detail).toContain('AppArmor')
  expect(finding.state).toBe('problem')
  expect(finding.remedy).toMatch(/profile vitest-cua-bwrap \/\S+\/bwrap .*userns.*apparmor_parser -r /)
})
