import {
  existsSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs'
import path from 'node:path'
import { CONFINED } from '../process/confinement.ts'
import { buildFontConfig, getFontDirectories } from './fonts.ts'
import { ETC_FILES, HOME_FILES, HOME_DIRECTORIES, PINNED_ENV, PREPARED_AT } from './theme.ts'

/** Where confined apps find the desktop's own files. */
const CONFINED_RUNTIME_DIRECTORY = '/run/cua/desktop'

/** The files of one desktop: the home directory, /tmp, and the settings that apps read. */
export class Workspace {
  readonly home: string
  /** An empty file, which is mounted over hidden files. */
  readonly emptyFile: string
  readonly #directory: string
  /** The creation time by the file system's clock, in ms. */
  readonly #createdAtMs: number
  readonly #fonts = getFontDirectories()
  readonly #pinnedFiles = new Set<string>()

  constructor(directory: string) {
    this.#directory = directory
    this.home = path.join(directory, 'home')
    this.emptyFile = this.writeFile('empty', '')
    this.#createdAtMs = lstatSync(this.emptyFile).ctimeMs
    for (const name of ['tmp', 'run/user', ...HOME_DIRECTORIES.map((inner) => `home/${inner}`)])
      mkdirSync(path.join(directory, name), { recursive: true, mode: 0o700 })
    for (const [name, text] of Object.entries(HOME_FILES)) this.writeFile(`home/${name}`, text)
    for (const [name, text] of Object.entries(ETC_FILES)) this.writeFile(`etc/${name}`, text)
    // Programs that look up their own host name would otherwise wait for DNS.
    const hosts = existsSync('/etc/hosts') ? readFileSync('/etc/hosts', 'utf8') : ''
    this.writeFile('etc/hosts', `${hosts}\n127.0.0.1 ${CONFINED.host}\n`)
    const { fonts, cache } = this.#fonts
    this.writeFile('fonts.conf', buildFontConfig(fonts.real, cache.real))
    this.writeFile('run/fonts.conf', buildFontConfig(fonts.confined, cache.confined))
  }

  resolvePath(name: string): string {
    return path.join(this.#directory, name)
  }

  /** Writes a file, and returns its path. */
  writeFile(name: string, content: string | Buffer): string {
    const file = this.resolvePath(name)
    mkdirSync(path.dirname(file), { recursive: true })
    writeFileSync(file, content)
    return file
  }

  /** Inherits only PATH, so that it contains none of the caller's credentials. */
  buildEnv(display: string, confined: boolean): Record<string, string> {
    const runtime = confined ? CONFINED_RUNTIME_DIRECTORY : this.resolvePath('run')
    return {
      ...PINNED_ENV,
      PATH: process.env.PATH ?? '/usr/bin:/bin',
      DISPLAY: display,
      HOME: confined ? CONFINED.home : this.home,
      TMPDIR: confined ? '/tmp' : this.resolvePath('tmp'),
      XAUTHORITY: `${runtime}/Xauthority`,
      XDG_RUNTIME_DIR: `${runtime}/user`,
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${runtime}/bus`,
      FONTCONFIG_FILE: confined ? `${CONFINED_RUNTIME_DIRECTORY}/fonts.conf` : this.resolvePath('fonts.conf'),
    }
  }

  /** bubblewrap's arguments that put these files at the paths in `buildEnv`. */
  buildMounts(): string[] {
    const { fonts, cache } = this.#fonts
    const etc = [...Object.keys(ETC_FILES), 'hosts'].filter((name) => existsSync(`/etc/${name}`))
    return [
      [
        '--bind',
        this.home,
        CONFINED.home,
        '--bind',
        this.resolvePath('tmp'),
        '/tmp',
        '--bind',
        this.resolvePath('run'),
        CONFINED_RUNTIME_DIRECTORY,
      ],
      ['--ro-bind', fonts.real, fonts.confined, '--bind-try', cache.real, cache.confined],
      ...etc.map((name) => ['--ro-bind', this.resolvePath(`etc/${name}`), `/etc/${name}`]),
    ].flat()
  }

  /**
   * Sets a fixed modification time on the files in the home directory, since apps display it. With `onlyNew`, for use
   * while an app runs, known files are skipped: an editor would report its open file as changed on disk. With
   * `preserveExplicit`, a modification time that was set explicitly, as by `utimes`, is left unchanged.
   */
  pinDates(onlyNew: boolean, preserveExplicit: boolean): void {
    const entries = readdirSync(this.home, { recursive: true, withFileTypes: true })
    for (const file of [this.home, ...entries.map((entry) => path.join(entry.parentPath, entry.name))]) {
      if (onlyNew && this.#pinnedFiles.has(file)) continue
      this.#pinnedFiles.add(file)
      try {
        const { mtimeMs, ctimeMs } = lstatSync(file)
        // A write gives a modification time between the workspace's creation and the file's last status change.
        const isExplicit = mtimeMs < this.#createdAtMs || mtimeMs > ctimeMs
        if (!(preserveExplicit && isExplicit)) lutimesSync(file, PREPARED_AT, PREPARED_AT)
      } catch {
        // A running app has removed it meanwhile.
      }
    }
  }
}
