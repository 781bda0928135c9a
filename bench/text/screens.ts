import { join } from 'node:path'
import { HELD_OUT_STRINGS, renderPage, TUNING_STRINGS, type FormStrings } from './strings.ts'

/** An app to capture, with strings that it is known to show. */
export interface ScreenSpec {
  name: string
  app: string
  isHeldOut: boolean
  scale: number
  command: string[]
  env: Record<string, string>
  /** Files for the private home, by name. */
  files?: Record<string, string>
  labels: string[]
}

export const APP_DIRECTORY = join(import.meta.dirname, 'apps')
const VARIANTS = ['light', 'dark'].flatMap((theme) => [1, 2].map((scale) => ({ theme, scale })))

const TUNING_CSS = `body { font: 14px sans-serif } a { margin-right: 24px } p, div { margin: 8px 0 }
p:nth-of-type(1) { font: bold 24px serif } p:nth-of-type(3) { color: #d33 } p:nth-of-type(4) { font-style: italic }
p:nth-of-type(7) { color: #888; font-size: 12px } p:nth-of-type(8) { font-family: monospace }
table { border-collapse: collapse } td, th { border: 1px solid #999; padding: 3px 8px }`
const HELD_OUT_CSS = `body { font: 0.95rem/1.4 system-ui } nav { background: #1f3a5f; padding: 10px }
a { color: #fff; text-decoration: none; padding: 0 14px } p, div { margin: 6px 0 } p:nth-of-type(2) { font-size: 1.3em }
p:nth-of-type(3) { background: #fde8e8; color: #9b1c1c; padding: 6px; border-radius: 6px; font-weight: 600 }
button { background: #2563eb; color: #fff; border: 0; border-radius: 16px; padding: 8px 16px; box-shadow: 0 1px 3px #0006 }
td, th { padding: 4px 20px; border-bottom: 1px solid #8884 } tr:nth-child(even) { background: #8882 }`

function listForms(strings: FormStrings, isHeldOut: boolean): ScreenSpec[] {
  const lookAndFeel = isHeldOut ? 'nimbus.NimbusLookAndFeel' : 'metal.MetalLookAndFeel'
  return VARIANTS.flatMap(({ theme, scale }) => {
    const commands = {
      Tk: ['wish', join(APP_DIRECTORY, 'form.tcl')],
      'GTK 3': ['/usr/bin/python3', join(APP_DIRECTORY, 'form.py'), 'gtk'],
      Qt: ['/usr/bin/python3', join(APP_DIRECTORY, 'form.py'), 'qt'],
      Swing: ['java', join(APP_DIRECTORY, 'Form.java'), `javax.swing.plaf.${lookAndFeel}`],
      Chromium: [
        'sh',
        '-c',
        'exec chromium --no-sandbox --test-type --disable-gpu --no-first-run --disable-background-networking ' +
          '--disable-component-update --disable-sync --no-proxy-server --host-resolver-rules="MAP * ~NOTFOUND" ' +
          '--start-maximized --app="file://$HOME/form.html"',
      ],
    }
    const page = renderPage(
      strings,
      `:root { color-scheme: ${theme} } ${isHeldOut ? HELD_OUT_CSS : TUNING_CSS}`,
    )
    return Object.entries(commands).map(([app, command]) => ({
      name: `${isHeldOut ? 'held-out' : 'tuning'} ${app} ${theme} ${scale}x`,
      app,
      isHeldOut,
      scale,
      command,
      env: { STRINGS: strings.map((row) => row.join('\t')).join('\n'), THEME: theme },
      files: { 'form.html': page },
      labels: strings.flat(),
    }))
  })
}

function listThirdPartyApps(): ScreenSpec[] {
  const lines = HELD_OUT_STRINGS.slice(1, 5).flat()
  const notes = { 'notes.txt': `${lines.join('\n')}\n` }
  const fileNames = ['budget.ods', 'IMG_0412', 'todo.md', 'a1.log']
  const apps = [
    {
      app: 'Mousepad',
      script: 'mousepad ~/notes.txt',
      files: notes,
      shown: lines,
      menus: 'File Edit Search View Document Help',
    },
    {
      app: 'FeatherPad',
      script: 'featherpad ~/notes.txt',
      files: notes,
      shown: lines,
      menus: 'File Edit Options Search Help',
    },
    { app: 'xterm', script: 'xterm -e "cat ~/notes.txt; cat"', files: notes, shown: lines, menus: '' },
    {
      app: 'galculator',
      script: 'galculator',
      shown: [...'123456789'.split(''), 'MS', 'MR', 'AC'],
      menus: 'File Edit View Calculator Help',
    },
    {
      app: 'PCManFM',
      script: 'pcmanfm',
      files: Object.fromEntries(fileNames.map((name) => [name, 'text'])),
      shown: [...fileNames, 'Public', 'Home Folder'],
      menus: 'File Edit View Bookmarks Go Tools Help',
    },
  ]
  return apps.map(({ app, script, files, shown, menus }) => ({
    name: `held-out ${app}`,
    app: 'third-party apps',
    isHeldOut: true,
    scale: 1,
    command: ['sh', '-c', `exec ${script}`],
    env: {},
    files,
    labels: [...shown, ...(menus.match(/\S+/g) ?? [])],
  }))
}

export const SCREENS = [
  ...listForms(TUNING_STRINGS, false),
  ...listForms(HELD_OUT_STRINGS, true),
  ...listThirdPartyApps(),
]
